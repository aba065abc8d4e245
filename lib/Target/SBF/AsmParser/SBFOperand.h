//===- SBFOperand.h - A parsed operand, and the ranges it may have --------===//

#ifndef SBF_LIB_TARGET_SBF_ASMPARSER_SBFOPERAND_H
#define SBF_LIB_TARGET_SBF_ASMPARSER_SBFOPERAND_H

#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCParser/MCParsedAsmOperand.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"

namespace llvm {

/// A token, a register or an expression.
class SBFOperand : public MCParsedAsmOperand {
public:
  SBFOperand(SMLoc Loc, const Twine &Token) : Loc(Loc), Token(Token.str()) {}
  SBFOperand(SMLoc Loc, MCRegister Reg) : Loc(Loc), Reg(Reg) {}
  SBFOperand(SMLoc Loc, const MCExpr *Expr) : Loc(Loc), Expr(Expr) {
    IsNumber = Expr->evaluateAsAbsolute(Number);
  }

  template <typename T>
  static void add(OperandVector &Operands, SMLoc Loc, const T &Value) {
    Operands.push_back(std::make_unique<SBFOperand>(Loc, Value));
  }

  bool isToken() const override { return !Token.empty(); }
  bool isReg() const override { return Reg.isValid(); }
  bool isImm() const override { return Expr; }
  bool isMem() const override { return false; }
  bool isSymbolic() const { return Expr && !IsNumber; }
  StringRef getToken() const { return Token; }
  MCRegister getReg() const override { return Reg; }
  int64_t getNumber() const { return Number; }
  SMLoc getStartLoc() const override { return Loc; }
  SMLoc getEndLoc() const override { return Loc; }
  void print(raw_ostream &OS, const MCAsmInfo &) const override { OS << Token; }

  // The operand classes of SBFInstrFormats.td. A fixup checks a symbolic value.
  bool isSImm32() const { return isSymbolic() || isIn(INT32_MIN, INT32_MAX); }
  bool isImm32() const { return isSymbolic() || isIn(INT32_MIN, UINT32_MAX); }
  bool isImm64() const { return isImm(); }
  bool isSDivisor() const { return isIn(INT32_MIN, INT32_MAX) && Number; }
  bool isDivisor() const { return isIn(INT32_MIN, UINT32_MAX) && Number; }
  bool isShift64() const { return isIn(0, 63); }
  bool isShift32() const { return isIn(0, 31); }
  bool isFrameSize() const {
    return isIn(INT32_MIN, INT32_MAX) && Number % 64 == 0;
  }
  bool isMemOffset() const { return isIn(INT16_MIN, INT16_MAX); }
  bool isJumpTarget() const { return isSymbolic() || isMemOffset(); }
  bool isCallTarget() const { return isSImm32(); }

  void addRegOperands(MCInst &Inst, unsigned) const {
    Inst.addOperand(MCOperand::createReg(Reg));
  }
  void addImmOperands(MCInst &Inst, unsigned) const {
    Inst.addOperand(IsNumber ? MCOperand::createImm(Number)
                             : MCOperand::createExpr(Expr));
  }

private:
  bool isIn(int64_t Low, int64_t High) const {
    return IsNumber && Low <= Number && Number <= High;
  }

  SMLoc Loc;
  std::string Token;
  MCRegister Reg;
  const MCExpr *Expr = nullptr;
  bool IsNumber = false;
  int64_t Number = 0;
};

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_ASMPARSER_SBFOPERAND_H
