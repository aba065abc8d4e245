//===- SBFInfix.cpp - Reads LLVM's C-like syntax as rbpf's ----------------===//
//
// Existing programs are also written as `r1 += 8`, `r1 = *(u64 *)(r2 + 8)` and
// `if r1 s> r2 goto done`. Each is only another spelling: it is matched,
// checked and printed as the rbpf instruction.
//
//===----------------------------------------------------------------------===//

#include "AsmParser/SBFOperand.h"
#include "AsmParser/SBFSyntax.h"

using namespace llvm;
using namespace llvm::SBF;

namespace {

/// A symbol and the stem of its mnemonic.
using Spelling = std::pair<StringLiteral, StringLiteral>;

constexpr Spelling Assignments[] = {
    {"=", "mov"},    {"+=", "add"},  {"-=", "sub"},  {"*=", "mul"},
    {"/=", "div"},   {"%=", "mod"},  {"|=", "or"},   {"&=", "and"},
    {"^=", "xor"},   {"<<=", "lsh"}, {">>=", "rsh"}, {"s>>=", "arsh"},
    {"s/=", "sdiv"}, {"s%=", "srem"}};
constexpr Spelling Comparisons[] = {
    {"==", "jeq"},   {"!=", "jne"},  {"&", "jset"},  {">", "jgt"},
    {">=", "jge"},   {"<", "jlt"},   {"<=", "jle"},  {"s>", "jsgt"},
    {"s>=", "jsge"}, {"s<", "jslt"}, {"s<=", "jsle"}};
constexpr Spelling Widths[] = {
    {"u8", "b"}, {"u16", "h"}, {"u32", "w"}, {"u64", "dw"}};

class InfixParser {
public:
  InfixParser(MCAsmParser &Parser, OperandVector &Operands)
      : Parser(Parser), Operands(Operands) {}

  bool parse(StringRef Name, SMLoc Loc);

  std::string Mnemonic;

private:
  bool parseAssignment(StringRef Target);
  bool parseInPlace(StringRef Target);
  bool parseStore();
  bool parseCondition();
  bool parseAccess(StringRef &Width);
  bool parseSource(bool IsNarrow);
  bool parseSymbol(ArrayRef<Spelling> Table, StringRef &Stem);
  bool consume(StringRef Word);
  StringRef peek() const { return Parser.getTok().getString(); }

  MCAsmParser &Parser;
  OperandVector &Operands;
};

} // namespace

bool InfixParser::consume(StringRef Word) {
  if (peek() != Word)
    return false;
  Parser.Lex();
  return true;
}

/// The lexer splits most of these symbols into several tokens.
bool InfixParser::parseSymbol(ArrayRef<Spelling> Table, StringRef &Stem) {
  SMLoc Loc = Parser.getTok().getLoc();
  std::string Read;
  auto Continues = [&](const Spelling &Row) {
    return Row.first.starts_with(Read + peek().str());
  };
  for (; !peek().empty() && any_of(Table, Continues); Parser.Lex())
    Read += peek();
  for (const Spelling &Row : Table)
    if (Row.first == Read) {
      Stem = Row.second;
      return false;
    }
  return Parser.Error(Loc,
                      "expected one of " + join(make_first_range(Table), " "));
}

bool InfixParser::parseSource(bool IsNarrow) {
  if (matchRegister(peek()) && peek().starts_with("w") != IsNarrow)
    return Parser.TokError("both registers must have the same width");
  return parseValue(Parser, Operands);
}

/// `(u64 *)(r2 + 8)`
bool InfixParser::parseAccess(StringRef &Width) {
  return Parser.parseToken(AsmToken::LParen, "expected '('") ||
         parseSymbol(Widths, Width) ||
         Parser.parseToken(AsmToken::Star, "expected '*'") ||
         Parser.parseRParen() ||
         Parser.parseToken(AsmToken::LParen, "expected '('") ||
         parseAddress(Parser, Operands, AsmToken::RParen);
}

bool InfixParser::parseInPlace(StringRef Target) {
  return !consume(Target) &&
         Parser.TokError("expected " + Target + ", since this works in place");
}

bool InfixParser::parseAssignment(StringRef Target) {
  bool IsNarrow = Target.starts_with("w");
  StringRef Stem, Bits = IsNarrow ? "32" : "64";
  if (parseSymbol(Assignments, Stem))
    return true;
  Mnemonic = (Stem + Bits).str();
  if (Stem != "mov")
    return parseSource(IsNarrow);

  if (consume("*")) {
    bool Failed = parseAccess(Stem);
    Mnemonic = ("ldx" + Stem).str();
    return Failed;
  }
  if (peek() == "-" && matchRegister(Parser.getLexer().peekTok().getString())) {
    Mnemonic = ("neg" + Bits).str();
    Parser.Lex();
    return parseInPlace(Target);
  }
  if (is_contained({"be16", "be32", "be64", "le16", "le32", "le64"}, peek())) {
    Mnemonic = peek();
    Parser.Lex();
    return parseInPlace(Target);
  }
  if (parseSource(IsNarrow))
    return true;
  if (!IsNarrow && consume("ll"))
    Mnemonic = "lddw";
  return false;
}

bool InfixParser::parseStore() {
  StringRef Width;
  if (parseAccess(Width) ||
      Parser.parseToken(AsmToken::Equal, "expected '='") ||
      parseValue(Parser, Operands))
    return true;
  Mnemonic = ((Operands.back()->isReg() ? "stx" : "st") + Width).str();
  return false;
}

bool InfixParser::parseCondition() {
  bool IsNarrow = peek().starts_with("w");
  StringRef Stem;
  if (Parser.check(!matchRegister(peek()), "expected a register") ||
      parseValue(Parser, Operands) || parseSymbol(Comparisons, Stem) ||
      parseSource(IsNarrow) ||
      Parser.check(!consume("goto"), "expected 'goto'"))
    return true;
  Mnemonic = (Stem + (IsNarrow ? "32" : "")).str();
  return parseValue(Parser, Operands);
}

bool InfixParser::parse(StringRef Name, SMLoc Loc) {
  if (Name == "*")
    return parseStore();
  if (Name == "if")
    return parseCondition();
  if (Name == "goto") {
    Mnemonic = "ja";
    return parseValue(Parser, Operands);
  }
  SBFOperand::add(Operands, Loc, matchRegister(Name));
  return parseAssignment(Name);
}

bool SBF::isInfix(StringRef Name) {
  return is_contained({"*", "if", "goto"}, Name) || matchRegister(Name);
}

bool SBF::parseInfix(MCAsmParser &Parser, StringRef Name, SMLoc Loc,
                     OperandVector &Operands) {
  InfixParser Statement(Parser, Operands);
  if (Statement.parse(Name, Loc))
    return true;
  Operands.insert(Operands.begin(),
                  std::make_unique<SBFOperand>(Loc, Statement.Mnemonic));
  return Parser.parseEOL();
}
