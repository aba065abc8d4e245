//===- SBFSyntax.h - The parts of the assembly parser ---------------------===//
//
// As everywhere in MC, a function that returns true has reported an error.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_LIB_TARGET_SBF_ASMPARSER_SBFSYNTAX_H
#define SBF_LIB_TARGET_SBF_ASMPARSER_SBFSYNTAX_H

#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"

namespace llvm::SBF {

/// The register of this name, if any. `w1` is another name for `r1`.
MCRegister matchRegister(StringRef Name);

/// Parses a register or an expression.
bool parseValue(MCAsmParser &Parser, OperandVector &Operands);

/// Parses a base register, any offset and the token `Close`.
bool parseAddress(MCAsmParser &Parser, OperandVector &Operands,
                  AsmToken::TokenKind Close);

/// Whether a statement that starts with `Name` is in LLVM's C-like syntax.
bool isInfix(StringRef Name);

/// Parses such a statement into the operands of its rbpf form.
bool parseInfix(MCAsmParser &Parser, StringRef Name, SMLoc Loc,
                OperandVector &Operands);

/// Parses a whole expression.
bool parseExpression(MCAsmParser &Parser, const MCExpr *&Result, SMLoc &End);

/// Refuses a definition that LLVM would take too long to evaluate.
bool checkDefinition(MCAsmParser &Parser, const MCSymbol &Symbol, SMLoc Loc);

/// Gives up on the rest of the source.
void skipToEnd(MCAsmParser &Parser);

/// Decides which directives exist, and bounds what they make of a small source.
class DirectiveParser {
public:
  DirectiveParser(MCAsmParser &Parser, StringRef Arch);

  /// Gives NoMatch for those that LLVM's own parser is to finish.
  ParseStatus parse(AsmToken Directive);

  /// Gives up on the source if its macros have made too much text.
  void checkExpansion();

private:
  bool parseArch();
  bool parseFill(bool InSlots);
  bool limitArgument(int64_t &Value, int64_t Limit);
  bool limitRepetition(SMLoc Loc);
  bool spend(SMLoc Loc, uint64_t Bytes);

  MCAsmParser &Parser;
  StringRef Arch;
  uint64_t Spent = 0;
  unsigned BuffersSeen = 0;
};

} // namespace llvm::SBF

#endif // SBF_LIB_TARGET_SBF_ASMPARSER_SBFSYNTAX_H
