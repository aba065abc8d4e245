//===- Operators.cpp - The special methods of the library's classes -------===//
//
// A class of the standard library gives meaning to an operator, `len` or a loop
// as it would in Python, by a special method, which it marks @inline. Authors'
// classes may have none (sbf/reflect.py).
//
//===----------------------------------------------------------------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

const Object *ValueBuilder::findSpecial(const Object *Class,
                                        llvm::StringRef Name) {
  const Object *Method =
      Class ? Class->getAttribute(("__" + Name + "__").str()) : nullptr;
  return Method && Method->is(Object::Function) && Method->Data == "inline"
             ? Method
             : nullptr;
}

std::optional<Value>
FunctionBuilder::callSpecial(llvm::StringRef Name,
                             llvm::ArrayRef<Value> Operands) {
  const Object *Class = Operands.front().Ty->Class;
  if (const Object *Method = findSpecial(Class, Name))
    return callFunction(*Method, Class, {Values(Operands), {}});
  return std::nullopt;
}

std::optional<Value> FunctionBuilder::applySpecial(Syntax Operator,
                                                   const Value &Left,
                                                   const Value &Right) {
  static constexpr std::pair<Syntax, llvm::StringLiteral> Names[] = {
      {Syntax::Add, "add"},           {Syntax::Sub, "sub"},
      {Syntax::Mult, "mul"},          {Syntax::Div, "truediv"},
      {Syntax::FloorDiv, "floordiv"}, {Syntax::Pow, "pow"}};
  for (auto [Written, Name] : Names) {
    if (Written != Operator)
      continue;
    if (std::optional<Value> Result = callSpecial(Name, {Left, Right}))
      return Result;
    return callSpecial(("r" + Name).str(), {Right, Left});
  }
  return std::nullopt;
}

static Predicate mirror(Predicate Relation) {
  switch (Relation) {
  case Predicate::lt:
    return Predicate::gt;
  case Predicate::le:
    return Predicate::ge;
  case Predicate::gt:
    return Predicate::lt;
  case Predicate::ge:
    return Predicate::le;
  default:
    return Relation;
  }
}

std::optional<Value> FunctionBuilder::compareSpecial(Predicate Relation,
                                                     const Value &Left,
                                                     const Value &Right) {
  std::optional<Value> Result =
      callSpecial(stringifyPredicate(Relation), {Left, Right});
  if (!Result)
    Result = callSpecial(stringifyPredicate(mirror(Relation)), {Right, Left});
  return Result && hasFailed() ? makeBool(false) : Result;
}

/// `__new__` itself is plain Python, and can parse text. `__convert__` is what
/// it does with any other value.
std::optional<Value> FunctionBuilder::constructSpecial(const Object &Class,
                                                       const Node &Call) {
  const Object *Convert = findSpecial(&Class, "convert");
  if (!Convert)
    return std::nullopt;
  Values Given = bindExactly(Class.Name, emitArguments(Call), 1);
  return Given[0].isText() ? parseAtBuildTime(Call)
                           : callFunction(*Convert, &Class, {Given, {}});
}
