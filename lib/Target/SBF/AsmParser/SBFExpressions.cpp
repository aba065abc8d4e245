//===- SBFExpressions.cpp - Parses expressions ----------------------------===//
//
// Operators apply from left to right, as in the `.s` files that people already
// have. Where C would group them otherwise, the author is told. Arithmetic on
// numbers is exact, so that no value comes into range by wrapping.
//
//===----------------------------------------------------------------------===//

#include "AsmParser/SBFSyntax.h"
#include "Target/SBF/Assembler.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCSymbol.h"

using namespace llvm;

namespace {

/// LLVM evaluates by recursion, through every name that stands for more.
constexpr unsigned MaxTerms = 512;
/// Holds any 64-bit number, signed or not, and the product of two.
constexpr unsigned ExactBits = 130;

struct Operator {
  AsmToken::TokenKind Token;
  MCBinaryExpr::Opcode Opcode;
  /// In C.
  unsigned Precedence;
};

constexpr unsigned Additive = 8;
constexpr Operator Operators[] = {
    {AsmToken::Star, MCBinaryExpr::Mul, Additive + 1},
    {AsmToken::Slash, MCBinaryExpr::Div, Additive + 1},
    {AsmToken::Percent, MCBinaryExpr::Mod, Additive + 1},
    {AsmToken::Plus, MCBinaryExpr::Add, Additive},
    {AsmToken::Minus, MCBinaryExpr::Sub, Additive},
    {AsmToken::LessLess, MCBinaryExpr::Shl, 7},
    {AsmToken::GreaterGreater, MCBinaryExpr::AShr, 7},
    {AsmToken::Less, MCBinaryExpr::LT, 6},
    {AsmToken::LessEqual, MCBinaryExpr::LTE, 6},
    {AsmToken::Greater, MCBinaryExpr::GT, 6},
    {AsmToken::GreaterEqual, MCBinaryExpr::GTE, 6},
    {AsmToken::EqualEqual, MCBinaryExpr::EQ, 5},
    {AsmToken::ExclaimEqual, MCBinaryExpr::NE, 5},
    {AsmToken::LessGreater, MCBinaryExpr::NE, 5},
    {AsmToken::Amp, MCBinaryExpr::And, 4},
    {AsmToken::Caret, MCBinaryExpr::Xor, 3},
    {AsmToken::Pipe, MCBinaryExpr::Or, 2},
    {AsmToken::AmpAmp, MCBinaryExpr::LAnd, 1},
    {AsmToken::PipePipe, MCBinaryExpr::LOr, 0}};

/// A number, unless it depends on a symbol.
struct Term {
  APInt Number{ExactBits, 0};
  const MCExpr *Symbolic = nullptr;
};

class ExpressionParser {
public:
  explicit ExpressionParser(MCAsmParser &Parser) : Parser(Parser) {}

  bool parseChain(Term &Result);
  const MCExpr *getExpr(const Term &Parsed) const;

private:
  bool parseTerm(Term &Result);
  bool parseAtom(Term &Result);
  bool apply(MCBinaryExpr::Opcode Opcode, SMLoc Loc, Term &Left,
             const Term &Right);

  MCAsmParser &Parser;
  unsigned Terms = 0;
};

} // namespace

const MCExpr *ExpressionParser::getExpr(const Term &Parsed) const {
  if (Parsed.Symbolic)
    return Parsed.Symbolic;
  return MCConstantExpr::create(Parsed.Number.trunc(64).getSExtValue(),
                                Parser.getContext());
}

static APInt compute(MCBinaryExpr::Opcode Opcode, const APInt &Left,
                     const APInt &Right) {
  auto Truth = [](bool Holds) { return APInt(ExactBits, Holds); };
  switch (Opcode) {
  case MCBinaryExpr::Add:
    return Left + Right;
  case MCBinaryExpr::Sub:
    return Left - Right;
  case MCBinaryExpr::Mul:
    return Left * Right;
  case MCBinaryExpr::Div:
    return Left.sdiv(Right);
  case MCBinaryExpr::Mod:
    return Left.srem(Right);
  case MCBinaryExpr::Shl:
    return Left.shl(Right);
  case MCBinaryExpr::AShr:
    return Left.ashr(Right);
  case MCBinaryExpr::And:
    return Left & Right;
  case MCBinaryExpr::Xor:
    return Left ^ Right;
  case MCBinaryExpr::Or:
    return Left | Right;
  case MCBinaryExpr::LT:
  case MCBinaryExpr::GTE:
    return Truth(Left.slt(Right) == (Opcode == MCBinaryExpr::LT));
  case MCBinaryExpr::GT:
  case MCBinaryExpr::LTE:
    return Truth(Left.sgt(Right) == (Opcode == MCBinaryExpr::GT));
  case MCBinaryExpr::EQ:
  case MCBinaryExpr::NE:
    return Truth((Left == Right) == (Opcode == MCBinaryExpr::EQ));
  case MCBinaryExpr::LAnd:
    return Truth(!Left.isZero() && !Right.isZero());
  default:
    return Truth(!Left.isZero() || !Right.isZero());
  }
}

bool ExpressionParser::apply(MCBinaryExpr::Opcode Opcode, SMLoc Loc, Term &Left,
                             const Term &Right) {
  bool Divides = Opcode == MCBinaryExpr::Div || Opcode == MCBinaryExpr::Mod;
  bool Shifts = Opcode == MCBinaryExpr::Shl || Opcode == MCBinaryExpr::AShr;
  if ((Divides || Shifts) && Right.Symbolic)
    return Parser.Error(Loc, "the right operand must be a number, or a name "
                             "that '.equ' defines above");
  if (Divides && Right.Number.isZero())
    return Parser.Error(Loc, "division by zero");
  if (Shifts && Right.Number.uge(64))
    return Parser.Error(Loc, "expected a shift count from 0 to 63");
  if (Left.Symbolic || Right.Symbolic) {
    if (Divides && Right.Number.trunc(64).isNegative())
      return Parser.Error(Loc, "expected a positive divisor");
    Left.Symbolic = MCBinaryExpr::create(Opcode, getExpr(Left), getExpr(Right),
                                         Parser.getContext(), Loc);
    return false;
  }
  Left.Number = compute(Opcode, Left.Number, Right.Number);
  return Parser.check(!Left.Number.isIntN(64) && !Left.Number.isSignedIntN(64),
                      Loc, "the result does not fit 64 bits");
}

bool ExpressionParser::parseAtom(Term &Result) {
  AsmToken Token = Parser.getTok();
  if (Token.is(AsmToken::BigNum))
    return Parser.TokError("the number does not fit 64 bits");
  if (Token.is(AsmToken::Identifier) &&
      sbf::looksLikeRegister(Token.getString()))
    return Parser.TokError(SBF::matchRegister(Token.getString())
                               ? "a register cannot be part of an expression"
                               : "the registers are r0 to r10");
  // The lexer has its own word for what it could not read.
  if (Token.is(AsmToken::Error))
    return Parser.TokError(Parser.getLexer().getErr());
  if (!is_contained({AsmToken::Integer, AsmToken::Identifier, AsmToken::String,
                     AsmToken::Dot},
                    Token.getKind()))
    return Parser.TokError("expected a number or a name");

  const MCExpr *Atom;
  SMLoc End;
  if (Parser.parsePrimaryExpr(Atom, End))
    return true;
  if (const auto *Constant = dyn_cast<MCConstantExpr>(Atom)) {
    Result.Number = APInt(ExactBits, Constant->getValue(),
                          /*isSigned=*/Token.isNot(AsmToken::Integer));
    return false;
  }
  Result.Symbolic = Atom;
  const auto *Name = dyn_cast<MCSymbolRefExpr>(Atom);
  return Name &&
         SBF::checkDefinition(Parser, Name->getSymbol(), Token.getLoc());
}

bool ExpressionParser::parseTerm(Term &Result) {
  if (++Terms > MaxTerms)
    return Parser.TokError("the expression is too long");
  SMLoc Loc = Parser.getTok().getLoc();
  if (Parser.parseOptionalToken(AsmToken::LParen))
    return parseChain(Result) || Parser.parseRParen();
  if (Parser.parseOptionalToken(AsmToken::Plus))
    return parseTerm(Result);

  Term Operand;
  if (Parser.parseOptionalToken(AsmToken::Minus))
    return parseTerm(Operand) || apply(MCBinaryExpr::Sub, Loc, Result, Operand);
  if (Parser.parseOptionalToken(AsmToken::Exclaim))
    return parseTerm(Operand) || apply(MCBinaryExpr::EQ, Loc, Result, Operand);
  if (!Parser.parseOptionalToken(AsmToken::Tilde))
    return parseAtom(Result);
  if (parseTerm(Operand))
    return true;
  Operand.Number = Operand.Number.trunc(64).sext(ExactBits);
  Result.Number.setAllBits();
  return apply(MCBinaryExpr::Xor, Loc, Result, Operand);
}

bool ExpressionParser::parseChain(Term &Result) {
  if (parseTerm(Result))
    return true;
  for (unsigned Loosest = UINT_MAX;;) {
    AsmToken Token = Parser.getTok();
    const Operator *Next = find_if(
        Operators, [&](const Operator &Op) { return Token.is(Op.Token); });
    if (Next == std::end(Operators))
      return false;
    if (Next->Precedence > Loosest) {
      std::string Message = "operators apply from left to right, so '" +
                            Token.getString().str() +
                            "' takes all that is before it; add parentheses";
      // Existing programs count on this for + - * / alone.
      if (Loosest < Additive)
        return Parser.TokError(Message);
      Parser.Warning(Token.getLoc(), Message);
    }
    Loosest = std::min(Loosest, Next->Precedence);
    Parser.Lex();
    Term Right;
    if (parseTerm(Right) || apply(Next->Opcode, Token.getLoc(), Result, Right))
      return true;
  }
}

bool SBF::parseExpression(MCAsmParser &Parser, const MCExpr *&Result,
                          SMLoc &End) {
  ExpressionParser Expression(Parser);
  Term Parsed;
  if (Expression.parseChain(Parsed))
    return true;
  Result = Expression.getExpr(Parsed);
  End = Parser.getTok().getLoc();
  return false;
}

bool SBF::checkDefinition(MCAsmParser &Parser, const MCSymbol &Symbol,
                          SMLoc Loc) {
  SmallVector<const MCExpr *> Pending;
  if (Symbol.isVariable())
    Pending.push_back(Symbol.getVariableValue());
  for (unsigned Steps = 0; !Pending.empty(); ++Steps) {
    if (Steps == 2 * MaxTerms)
      return Parser.Error(Loc, "the definition of '" + Symbol.getName() +
                                   "' is circular or too long");
    const MCExpr *Next = Pending.pop_back_val();
    if (const auto *Binary = dyn_cast<MCBinaryExpr>(Next))
      append_values(Pending, Binary->getLHS(), Binary->getRHS());
    else if (const auto *Name = dyn_cast<MCSymbolRefExpr>(Next);
             Name && Name->getSymbol().isVariable())
      Pending.push_back(Name->getSymbol().getVariableValue());
  }
  return false;
}
