//===- SBFAsmParser.cpp - Parses assembly in rbpf syntax ------------------===//
//
// Refuses every operand that the VM's verifier would refuse at load time.
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "TargetInfo/SBFTargetInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCParser/AsmLexer.h"
#include "llvm/MC/MCParser/MCParsedAsmOperand.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace {

/// A token, a register or an expression.
class SBFOperand : public MCParsedAsmOperand {
public:
  SBFOperand(SMLoc Loc, StringRef Token) : Loc(Loc), Token(Token) {}
  SBFOperand(SMLoc Loc, MCRegister Reg) : Loc(Loc), Reg(Reg) {}
  SBFOperand(SMLoc Loc, const MCExpr *Expr) : Loc(Loc), Expr(Expr) {
    IsNumber = Expr->evaluateAsAbsolute(Number);
  }

  bool isToken() const override { return !Token.empty(); }
  bool isReg() const override { return Reg.isValid(); }
  bool isImm() const override { return Expr; }
  bool isMem() const override { return false; }
  StringRef getToken() const { return Token; }
  MCRegister getReg() const override { return Reg; }
  SMLoc getStartLoc() const override { return Loc; }
  SMLoc getEndLoc() const override { return Loc; }
  void print(raw_ostream &OS, const MCAsmInfo &) const override { OS << Token; }

  // The operand classes of SBFInstrFormats.td.
  bool isSImm32() const {
    return isSymbolic() || isBetween(INT32_MIN, INT32_MAX);
  }
  bool isImm32() const {
    return isSymbolic() || isBetween(INT32_MIN, UINT32_MAX);
  }
  bool isImm64() const { return isImm(); }
  bool isSDivisor() const { return isSImm32() && IsNumber && Number != 0; }
  bool isDivisor() const { return isImm32() && IsNumber && Number != 0; }
  bool isShift64() const { return isBetween(0, 63); }
  bool isShift32() const { return isBetween(0, 31); }
  bool isFrameSize() const {
    return isSImm32() && IsNumber && Number % 64 == 0;
  }
  bool isMemOffset() const { return isBetween(INT16_MIN, INT16_MAX); }
  bool isJumpTarget() const { return isSymbolic() || isMemOffset(); }
  bool isCallTarget() const { return isImm32(); }

  void addRegOperands(MCInst &Inst, unsigned) const {
    Inst.addOperand(MCOperand::createReg(Reg));
  }
  void addImmOperands(MCInst &Inst, unsigned) const {
    Inst.addOperand(IsNumber ? MCOperand::createImm(Number)
                             : MCOperand::createExpr(Expr));
  }

private:
  bool isSymbolic() const { return Expr && !IsNumber; }
  bool isBetween(int64_t Low, int64_t High) const {
    return IsNumber && Low <= Number && Number <= High;
  }

  SMLoc Loc;
  StringRef Token;
  MCRegister Reg;
  const MCExpr *Expr = nullptr;
  bool IsNumber = false;
  int64_t Number = 0;
};

class SBFAsmParser : public MCTargetAsmParser {
public:
  enum SBFMatchResultTy {
    FirstSBFMatchResult = FIRST_TARGET_MATCH_RESULT_TY,
#define GET_OPERAND_DIAGNOSTIC_TYPES
#include "SBFGenAsmMatcher.inc"
  };

  SBFAsmParser(const MCSubtargetInfo &STI, MCAsmParser &Parser,
               const MCInstrInfo &MII, const MCTargetOptions &Options)
      : MCTargetAsmParser(Options, STI, MII) {
    setAvailableFeatures(ComputeAvailableFeatures(STI.getFeatureBits()));
    Parser.addAliasForDirective(".half", ".short");
    Parser.addAliasForDirective(".word", ".short");
  }

  bool parseRegister(MCRegister &Reg, SMLoc &Start, SMLoc &End) override {
    return !tryParseRegister(Reg, Start, End).isSuccess() &&
           Error(Start, "expected a register");
  }
  ParseStatus tryParseRegister(MCRegister &Reg, SMLoc &Start,
                               SMLoc &End) override;
  bool parseInstruction(ParseInstructionInfo &, StringRef Name, SMLoc NameLoc,
                        OperandVector &Operands) override;
  bool matchAndEmitInstruction(SMLoc Loc, unsigned &Opcode,
                               OperandVector &Operands, MCStreamer &Out,
                               uint64_t &ErrorInfo, bool IsInline) override;

private:
#define GET_ASSEMBLER_HEADER
#include "SBFGenAsmMatcher.inc"

  bool parseValue(OperandVector &Operands);
  bool parseAddress(OperandVector &Operands);
};

} // namespace

#define GET_REGISTER_MATCHER
#define GET_MATCHER_IMPLEMENTATION
#include "SBFGenAsmMatcher.inc"

ParseStatus SBFAsmParser::tryParseRegister(MCRegister &Reg, SMLoc &Start,
                                           SMLoc &End) {
  Start = getTok().getLoc();
  End = getTok().getEndLoc();
  if (!getTok().is(AsmToken::Identifier))
    return ParseStatus::NoMatch;
  Reg = MatchRegisterName(getTok().getIdentifier());
  if (!Reg)
    return ParseStatus::NoMatch;
  Lex();
  return ParseStatus::Success;
}

bool SBFAsmParser::parseValue(OperandVector &Operands) {
  MCRegister Reg;
  SMLoc Start, End;
  if (tryParseRegister(Reg, Start, End).isSuccess()) {
    Operands.push_back(std::make_unique<SBFOperand>(Start, Reg));
    return false;
  }
  const MCExpr *Expr;
  if (getParser().parseExpression(Expr))
    return true;
  Operands.push_back(std::make_unique<SBFOperand>(Start, Expr));
  return false;
}

// `[r1]`, `[r1+8]` or `[r1 + FIELD - 8]`. The sign belongs to the offset.
bool SBFAsmParser::parseAddress(OperandVector &Operands) {
  Operands.push_back(std::make_unique<SBFOperand>(getTok().getLoc(), "["));
  Lex();
  MCRegister Base;
  SMLoc Start, End;
  if (parseRegister(Base, Start, End))
    return true;
  Operands.push_back(std::make_unique<SBFOperand>(Start, Base));

  const MCExpr *Offset = MCConstantExpr::create(0, getContext());
  Start = getTok().getLoc();
  if ((getTok().is(AsmToken::Plus) || getTok().is(AsmToken::Minus)) &&
      getParser().parseExpression(Offset))
    return true;
  Operands.push_back(std::make_unique<SBFOperand>(Start, Offset));
  Operands.push_back(std::make_unique<SBFOperand>(getTok().getLoc(), "]"));
  return parseToken(AsmToken::RBrac, "expected ']'");
}

bool SBFAsmParser::parseInstruction(ParseInstructionInfo &, StringRef Name,
                                    SMLoc NameLoc, OperandVector &Operands) {
  Operands.push_back(std::make_unique<SBFOperand>(NameLoc, Name));
  return parseMany([&] {
    return getTok().is(AsmToken::LBrac) ? parseAddress(Operands)
                                        : parseValue(Operands);
  });
}

bool SBFAsmParser::matchAndEmitInstruction(SMLoc Loc, unsigned &,
                                           OperandVector &Operands,
                                           MCStreamer &Out, uint64_t &ErrorInfo,
                                           bool IsInline) {
  MCInst Inst;
  StringRef Name = static_cast<SBFOperand &>(*Operands[0]).getToken();
  unsigned Result = MatchInstructionImpl(Operands, Inst, ErrorInfo, IsInline);
  switch (Result) {
  case Match_Success:
    Inst.setLoc(Loc);
    Out.emitInstruction(Inst, getSTI());
    return false;
  case Match_MnemonicFail:
    return Error(Loc, "unknown instruction '" + Name + "'");
  case Match_MissingFeature:
    return Error(Loc, "SBPF " + getSTI().getCPU() + " has no such form of '" +
                          Name + "'");
  }
  if (ErrorInfo >= Operands.size())
    return Error(Loc, "too few operands for '" + Name + "'");
  const MCParsedAsmOperand &Culprit = *Operands[ErrorInfo];
  const char *Message = getMatchKindDiag(SBFMatchResultTy(Result));
  if (Culprit.isReg() && Culprit.getReg() == SBF::R10)
    Message = "r10 can only be a source or the base of an address";
  return Error(Culprit.getStartLoc(), Message ? Message : "invalid operand");
}

void llvm::registerSBFAsmParser() {
  RegisterMCAsmParser<SBFAsmParser> Parser(getTheSBFTarget());
}
