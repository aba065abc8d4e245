//===- SBFAsmParser.cpp - Parses instructions in rbpf syntax --------------===//
//
// Refuses every operand that the VM's verifier would refuse at load time, and
// every value that its field would change.
//
//===----------------------------------------------------------------------===//

#include "AsmParser/SBFOperand.h"
#include "AsmParser/SBFSyntax.h"
#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "Target/SBF/Assembler.h"
#include "TargetInfo/SBFTargetInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCParser/MCAsmParserUtils.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSymbol.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace {

class SBFAsmParser : public MCTargetAsmParser {
public:
  enum SBFMatchResultTy : uint8_t {
    FirstSBFMatchResult = FIRST_TARGET_MATCH_RESULT_TY,
#define GET_OPERAND_DIAGNOSTIC_TYPES
#include "SBFGenAsmMatcher.inc"
  };

  SBFAsmParser(const MCSubtargetInfo &STI, MCAsmParser &Parser,
               const MCInstrInfo &MII, const MCTargetOptions &Options)
      : MCTargetAsmParser(Options, STI, MII), Directives(Parser, STI.getCPU()) {
    setAvailableFeatures(ComputeAvailableFeatures(STI.getFeatureBits()));
  }

  // Only directives for unwinding ask for these, and there are none.
  bool parseRegister(MCRegister &, SMLoc &, SMLoc &) override { return true; }
  ParseStatus tryParseRegister(MCRegister &, SMLoc &, SMLoc &) override {
    return ParseStatus::NoMatch;
  }

  // Taking the whole expression leaves LLVM no operators to apply its way.
  bool parsePrimaryExpr(const MCExpr *&Result, SMLoc &End) override {
    return SBF::parseExpression(getParser(), Result, End);
  }
  ParseStatus parseDirective(AsmToken Directive) override {
    return Directives.parse(Directive);
  }
  // The one call that LLVM makes at every statement, uses of macros included.
  bool tokenIsStartOfStatement(AsmToken::TokenKind Kind) override {
    Directives.checkExpansion();
    return Kind == AsmToken::Star;
  }
  // `r1 = 5` is an instruction.
  bool equalIsAsmAssignment() override { return false; }
  void onEndOfFile() override;

  bool parseInstruction(ParseInstructionInfo &, StringRef Name, SMLoc Loc,
                        OperandVector &Operands) override;
  bool parseInstruction(ParseInstructionInfo &Info, StringRef Name,
                        AsmToken Token, OperandVector &Operands) override;
  bool matchAndEmitInstruction(SMLoc Loc, unsigned &Opcode,
                               OperandVector &Operands, MCStreamer &Out,
                               uint64_t &ErrorInfo, bool IsInline) override;

private:
#define GET_ASSEMBLER_HEADER
#include "SBFGenAsmMatcher.inc"

  bool reportMissing(SMLoc Loc, StringRef Name);
  bool reportOperand(const SBFOperand &Culprit, unsigned Result);

  SBF::DirectiveParser Directives;
};

} // namespace

#define GET_REGISTER_MATCHER
#define GET_MATCHER_IMPLEMENTATION
#define GET_MNEMONIC_SPELL_CHECKER
#include "SBFGenAsmMatcher.inc"

MCRegister SBF::matchRegister(StringRef Name) {
  if (Name.starts_with("w"))
    return MatchRegisterName(("r" + Name.drop_front()).str());
  return MatchRegisterName(Name);
}

bool SBF::parseValue(MCAsmParser &Parser, OperandVector &Operands) {
  SMLoc Loc = Parser.getTok().getLoc();
  if (MCRegister Reg = matchRegister(Parser.getTok().getString())) {
    SBFOperand::add(Operands, Loc, Reg);
    Parser.Lex();
    return false;
  }
  const MCExpr *Value;
  if (Parser.parseExpression(Value))
    return true;
  SBFOperand::add(Operands, Loc, Value);
  return false;
}

// `r1`, `r1+8` or `r1 + FIELD - 8`. The sign belongs to the offset.
bool SBF::parseAddress(MCAsmParser &Parser, OperandVector &Operands,
                       AsmToken::TokenKind Close) {
  auto Here = [&] { return Parser.getTok().getLoc(); };
  SBFOperand::add(Operands, Here(), "[");
  if (Parser.check(!matchRegister(Parser.getTok().getString()),
                   "expected a register") ||
      parseValue(Parser, Operands))
    return true;
  if (Parser.getTok().isNot(AsmToken::Plus) &&
      Parser.getTok().isNot(AsmToken::Minus))
    SBFOperand::add<const MCExpr *>(
        Operands, Here(), MCConstantExpr::create(0, Parser.getContext()));
  else if (parseValue(Parser, Operands))
    return true;
  SBFOperand::add(Operands, Here(), "]");
  return Parser.parseToken(Close, "expected an offset or a closing bracket");
}

bool SBFAsmParser::parseInstruction(ParseInstructionInfo &, StringRef Name,
                                    SMLoc Loc, OperandVector &Operands) {
  if (SBF::isInfix(Name))
    return SBF::parseInfix(getParser(), Name, Loc, Operands);
  if (Name.empty())
    return Error(Loc, "expected an instruction");
  SBFOperand::add(Operands, Loc, Name);
  return parseMany([&] {
    return parseOptionalToken(AsmToken::LBrac)
               ? SBF::parseAddress(getParser(), Operands, AsmToken::RBrac)
               : SBF::parseValue(getParser(), Operands);
  });
}

/// Leaves no operands for `name = value`.
bool SBFAsmParser::parseInstruction(ParseInstructionInfo &Info, StringRef Name,
                                    AsmToken Token, OperandVector &Operands) {
  if (Token.is(AsmToken::Identifier) && sbf::looksLikeRegister(Name) &&
      !SBF::matchRegister(Name))
    return Error(Token.getLoc(), "the registers are r0 to r10");
  if (Name.empty() || (Token.isNot(AsmToken::String) && SBF::isInfix(Name)) ||
      !parseOptionalToken(AsmToken::Equal))
    return parseInstruction(Info, Name, Token.getLoc(), Operands);
  MCSymbol *Symbol;
  const MCExpr *Value;
  if (MCParserUtils::parseAssignmentExpression(Token.getIdentifier(),
                                               /*allow_redef=*/true,
                                               getParser(), Symbol, Value))
    return true;
  getStreamer().emitAssignment(Symbol, Value);
  return false;
}

void SBFAsmParser::onEndOfFile() {
  for (const auto &Entry : getContext().getSymbols())
    if (const MCSymbol *Symbol = Entry.getValue().Symbol;
        Symbol && Symbol->isVariable() &&
        SBF::checkDefinition(getParser(), *Symbol,
                             Symbol->getVariableValue()->getLoc()))
      return;
}

bool SBFAsmParser::reportMissing(SMLoc Loc, StringRef Name) {
  StringRef Advice = StringSwitch<StringRef>(Name)
                         .Case("lddw", "; write 'movdw'")
                         .Case("movdw", "; write 'lddw'")
                         .StartsWith("neg", "; there 'sub rd, 0' negates")
                         .StartsWith("add", " with r10; frames are fixed there")
                         .Default("");
  return Error(Loc,
               "SBPF " + getSTI().getCPU() + " has no '" + Name + "'" + Advice);
}

bool SBFAsmParser::reportOperand(const SBFOperand &Culprit, unsigned Result) {
  SMLoc Loc = Culprit.getStartLoc();
  if (Culprit.isReg() && Culprit.getReg() == SBF::R10)
    return Error(Loc, "r10 can only be a source or the base of an address");
  const char *Expected = getMatchKindDiag(SBFMatchResultTy(Result));
  if (!Expected)
    return Error(Loc, "invalid operand");
  if (Culprit.isSymbolic())
    return Error(Loc, Expected + Twine("; a name here needs an '.equ' above"));
  if (Culprit.isImm())
    return Error(Loc, Expected + (", not " + Twine(Culprit.getNumber())));
  return Error(Loc, Expected);
}

bool SBFAsmParser::matchAndEmitInstruction(SMLoc Loc, unsigned &,
                                           OperandVector &Operands,
                                           MCStreamer &Out, uint64_t &ErrorInfo,
                                           bool IsInline) {
  if (Operands.empty())
    return false;
  MCInst Inst;
  StringRef Name = static_cast<SBFOperand &>(*Operands[0]).getToken();
  unsigned Result = MatchInstructionImpl(Operands, Inst, ErrorInfo, IsInline);
  if (Result == Match_MnemonicFail)
    return Error(Loc,
                 "unknown instruction '" + Name + "'" +
                     SBFMnemonicSpellCheck(Name, getAvailableFeatures(), 0));
  if (Result == Match_MissingFeature)
    return reportMissing(Loc, Name);
  if (Result != Match_Success && ErrorInfo >= Operands.size())
    return Error(Loc, "too few operands for '" + Name + "'");
  if (Result != Match_Success)
    return reportOperand(static_cast<SBFOperand &>(*Operands[ErrorInfo]),
                         Result);

  // The loader would take the hash for the distance to a function.
  if (Inst.getOpcode() == SBF::SYSCALL && Inst.getOperand(0).isImm() &&
      !getSTI().hasFeature(SBF::FeatureStaticSyscalls))
    return Error(Operands[1]->getStartLoc(),
                 "SBPF " + getSTI().getCPU() + " knows a syscall by name only");
  // The field holds such a value, and the VM drops part of it.
  if (unsigned Bits = Name == "stb"   ? 8
                      : Name == "sth" ? 16
                                      : 0;
      Bits && Inst.getOperand(0).isImm())
    if (int64_t Value = Inst.getOperand(0).getImm();
        !isIntN(Bits, Value) && !isUIntN(Bits, Value))
      Warning(Operands.back()->getStartLoc(),
              "'" + Name + "' stores only the low " + Twine(Bits) +
                  " bits of " + Twine(Value));
  Inst.setLoc(Loc);
  Out.emitInstruction(Inst, getSTI());
  return false;
}

void llvm::registerSBFAsmParser() {
  RegisterMCAsmParser<SBFAsmParser> Parser(getTheSBFTarget());
}
