//===- Expression.cpp - Parses and prints build-time expressions ----------===//
//
// The operators are those that MLIR's lexer can spell. A value is written with
// its type, `%x : i64`, because a parser cannot look the type up.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Legalize/IR/Expression.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace sbf::legalize;

namespace {

enum Level { Or, And, Not, Comparison, Sum, Product, Primary };

constexpr unsigned MaxNodes = 500;

class ExpressionParser {
public:
  ExpressionParser(OpAsmParser &Parser,
                   SmallVectorImpl<OpAsmParser::UnresolvedOperand> &Inputs,
                   SmallVectorImpl<Type> &Types)
      : Parser(Parser), Build(Parser.getBuilder()), Inputs(Inputs),
        Types(Types) {}

  /// Like the others here, returns null after reporting an error.
  ArrayAttr parseParenthesized() {
    return Parser.parseLParen() ? nullptr : parseToParenthesis();
  }

private:
  ArrayAttr makeNode(StringRef Name, ArrayRef<Attribute> Arguments) {
    if (llvm::is_contained(Arguments, nullptr))
      return nullptr;
    SmallVector<Attribute> Node{Build.getStringAttr(Name)};
    llvm::append_range(Node, Arguments);
    return Build.getArrayAttr(Node);
  }

  ArrayAttr parseToParenthesis() {
    ArrayAttr Inner = parse(Or);
    return !Inner || Parser.parseRParen() ? nullptr : Inner;
  }

  StringRef parseKeyword(StringRef Word) {
    return succeeded(Parser.parseOptionalKeyword(Word)) ? Word : "";
  }

  StringRef parseComparison() {
    auto Equal = [&] { return succeeded(Parser.parseOptionalEqual()); };
    auto Greater = [&] { return succeeded(Parser.parseOptionalGreater()); };
    if (succeeded(Parser.parseOptionalLess()))
      return Equal() ? "<=" : Greater() ? "<>" : "<";
    if (Greater())
      return Equal() ? ">=" : ">";
    return !Equal() ? "" : Equal() ? "==" : "=";
  }

  StringRef parseOperator(Level At) {
    switch (At) {
    case Or:
      return parseKeyword("or");
    case And:
      return parseKeyword("and");
    case Comparison:
      return parseComparison();
    case Sum:
      if (succeeded(Parser.parseOptionalPlus()))
        return "+";
      return succeeded(Parser.parseOptionalMinus()) ? "-" : "";
    case Product:
      if (succeeded(Parser.parseOptionalStar()))
        return "*";
      return succeeded(Parser.parseOptionalSlash()) ? "/" : parseKeyword("mod");
    default:
      return "";
    }
  }

  ArrayAttr fail(const Twine &Message) {
    Parser.emitError(Parser.getCurrentLocation(), Message);
    return nullptr;
  }

  ArrayAttr parse(Level At) {
    if ((At == Not || At == Primary) && ++Nodes > MaxNodes)
      return fail("this expression is too long");
    if (At == Primary)
      return parsePrimary();
    if (At == Not && !parseKeyword("not").empty())
      return makeNode("not", {parse(Not)});
    ArrayAttr Left = parse(Level(At + 1));
    while (Left) {
      StringRef Operator = parseOperator(At);
      if (Operator.empty())
        break;
      if (Operator == "=")
        return fail("expected '=='");
      Left = makeNode(Operator, {Left, parse(Level(At + 1))});
      if (At == Comparison)
        break;
    }
    return Left;
  }

  ArrayAttr makeNumber(const APInt &Number) {
    unsigned Width = std::max(64U, Number.getSignificantBits());
    return makeNode(LiteralNode,
                    {Build.getIntegerAttr(Build.getIntegerType(Width),
                                          Number.sextOrTrunc(Width))});
  }

  ArrayAttr parseCall(StringRef Name) {
    SmallVector<Attribute> Arguments;
    if (Parser.parseCommaSeparatedList(
            AsmParser::Delimiter::OptionalParen, [&] {
              return success(Arguments.emplace_back(parse(Or)) != nullptr);
            }))
      return nullptr;
    return makeNode(Name, Arguments);
  }

  ArrayAttr parsePrimary() {
    if (succeeded(Parser.parseOptionalLParen()))
      return parseToParenthesis();
    if (succeeded(Parser.parseOptionalMinus()))
      return makeNode("-", {makeNumber(APInt(64, 0)), parse(Primary)});
    APInt Number;
    if (OptionalParseResult Found = Parser.parseOptionalInteger(Number);
        Found.has_value())
      return *Found ? nullptr : makeNumber(Number);
    OpAsmParser::UnresolvedOperand Input;
    if (OptionalParseResult Found = Parser.parseOptionalOperand(Input);
        Found.has_value()) {
      if (*Found || Parser.parseColonType(Types.emplace_back()))
        return nullptr;
      Inputs.push_back(Input);
      return makeNode(InputNode, {Build.getI64IntegerAttr(Inputs.size() - 1)});
    }
    std::string Text;
    if (succeeded(Parser.parseOptionalString(&Text)))
      return makeNode(LiteralNode, {Build.getStringAttr(Text)});
    Type Literal;
    if (OptionalParseResult Found = Parser.parseOptionalType(Literal);
        Found.has_value())
      return *Found ? nullptr : makeNode(LiteralNode, {TypeAttr::get(Literal)});
    StringRef Name;
    if (succeeded(Parser.parseOptionalKeyword(&Name)))
      return parseCall(Name);
    return fail("expected a number, a type, a value or a function");
  }

  OpAsmParser &Parser;
  Builder &Build;
  SmallVectorImpl<OpAsmParser::UnresolvedOperand> &Inputs;
  SmallVectorImpl<Type> &Types;
  unsigned Nodes = 0;
};

} // namespace

static Level getLevel(ArrayAttr Node) {
  if (Node.size() != 3)
    return getNodeName(Node) == "not" ? Not : Primary;
  return llvm::StringSwitch<Level>(getNodeName(Node))
      .Case("or", Or)
      .Case("and", And)
      .Cases({"==", "<>", "<", "<=", ">", ">="}, Comparison)
      .Cases({"+", "-"}, Sum)
      .Cases({"*", "/", "mod"}, Product)
      .Default(Primary);
}

static void printNode(OpAsmPrinter &Printer, Attribute Attr, ValueRange Inputs,
                      int Needed) {
  auto Node = cast<ArrayAttr>(Attr);
  StringRef Name = getNodeName(Node);
  Level At = getLevel(Node);
  if (At < Needed) {
    printExpression(Printer, nullptr, Node, Inputs);
  } else if (Name == LiteralNode) {
    Printer.printAttributeWithoutType(Node[1]);
  } else if (Name == InputNode) {
    size_t Index = cast<IntegerAttr>(Node[1]).getInt();
    if (Index < Inputs.size())
      Printer << Inputs[Index] << " : " << Inputs[Index].getType();
  } else if (At == Not || At == Primary) {
    Printer << Name;
    if (Node.size() == 1)
      return;
    Printer << (At == Not ? " " : "(");
    llvm::interleaveComma(
        Node.getValue().drop_front(), Printer, [&](Attribute Argument) {
          printNode(Printer, Argument, Inputs, At == Not ? Not : Or);
        });
    Printer << (At == Not ? "" : ")");
  } else {
    printNode(Printer, Node[1], Inputs, At == Comparison ? At + 1 : At);
    Printer << ' ' << Name << ' ';
    printNode(Printer, Node[2], Inputs, At + 1);
  }
}

bool sbf::legalize::isExpression(Attribute Attr) {
  auto Node = dyn_cast<ArrayAttr>(Attr);
  if (!Node || Node.empty() || !isa<StringAttr>(Node[0]))
    return false;
  if (getNodeName(Node) == LiteralNode)
    return Node.size() == 2 && isa<IntegerAttr, StringAttr, TypeAttr>(Node[1]);
  if (getNodeName(Node) == InputNode)
    return Node.size() == 2 && isa<IntegerAttr>(Node[1]) &&
           cast<IntegerAttr>(Node[1]).getType().isSignlessInteger(64);
  return llvm::all_of(Node.getValue().drop_front(), isExpression);
}

ParseResult sbf::legalize::parseExpression(
    OpAsmParser &Parser, ArrayAttr &Root,
    SmallVectorImpl<OpAsmParser::UnresolvedOperand> &Inputs,
    SmallVectorImpl<Type> &Types) {
  Root = ExpressionParser(Parser, Inputs, Types).parseParenthesized();
  return success(Root != nullptr);
}

ParseResult sbf::legalize::parseExpression(OpAsmParser &Parser,
                                           ArrayAttr &Root) {
  SmallVector<OpAsmParser::UnresolvedOperand> Inputs;
  SmallVector<Type> Types;
  if (parseExpression(Parser, Root, Inputs, Types))
    return failure();
  if (!Inputs.empty())
    return Parser.emitError(Inputs[0].location, "there are no values here");
  return success();
}

void sbf::legalize::printExpression(OpAsmPrinter &Printer, Operation *,
                                    ArrayAttr Root, ValueRange Inputs,
                                    TypeRange) {
  Printer << '(';
  printNode(Printer, Root, Inputs, Or);
  Printer << ')';
}
