//===- Text.cpp - F-strings -----------------------------------------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

Value FunctionBuilder::joinTexts(llvm::ArrayRef<Value> Parts) {
  Values Encoded;
  for (const Value &Part : Parts)
    Encoded.push_back(encodeText(Part));
  Value Joined = Encoded.size() == 1 ? Encoded.front() : joinBytes(Encoded);
  return Joined.IsConstant && !hasFailed()
             ? makeText(Type::String, Joined.getText())
             : wrap(Type::Text, toIR(Joined));
}

Value FunctionBuilder::getEnumName(const Value &Member,
                                   llvm::StringRef Prefix) {
  Values Names;
  for (const Object *Each : Member.Ty->Class->getItems())
    Names.push_back(makeText(Type::String, Prefix + Each->Name));
  Value Position = Member;
  Position.Ty = Types.get(Type::Int);
  return getItem(makeTuple(Names), Position);
}

Value FunctionBuilder::format(const Value &V) {
  auto AsText = [&](const Value &Bytes) {
    return hasFailed() ? makeText(Type::String, "")
                       : wrap(Type::Text, toIR(Bytes));
  };
  if (V.isText())
    return V;
  if (V.is(Type::Bool))
    return choose(V, makeText(Type::String, "True"),
                  makeText(Type::String, "False"));
  if (V.WasBool)
    refuse(V, "this can be a bool or an integer, which print differently; "
              "write int(...) around it");
  if (V.Ty->isInteger()) {
    Value Number = toInt(V);
    if (auto Known = Number.getNumber())
      return makeText(Type::String, llvm::toString(*Known, 10));
    return AsText(callLibrary("text.format_int", Number));
  }
  if (V.is(Type::Enum))
    return getEnumName(V, V.Ty->Name + ".");
  if (std::optional<Value> Own = callSpecial("text", V))
    return AsText(*Own);
  if (V.Ty == Types.getPubkey())
    return AsText(callLibrary("text.format_key", V));
  if (V.is(Type::None) || V.is(Type::Optional))
    return chooseLazily(
        isPresent(V), [&] { return format(getPayload(V)); },
        [&] { return makeText(Type::String, "None"); });
  refuse(V, describe(V) + " has no text here; use integers, fixed-point "
                          "numbers, bools, keys, enums and strings");
  return makeText(Type::String, "");
}

Value FunctionBuilder::emitFString(const Node &FString) {
  Values Parts;
  for (const Node *Part : FString.children("values")) {
    if (!Part->is(Syntax::FormattedValue)) {
      Parts.push_back(emit(*Part));
      continue;
    }
    Value V = emit(Part->child("value"));
    // `{x=}` asks for repr, which for a number is the same text.
    bool IsConverted =
        Part->Number >= 0 && !V.is(Type::Int) && !V.is(Type::Bool);
    if (Part->optional("format_spec") || IsConverted)
      return refuse(
          V, "a format or a conversion is not supported; write '{value}'");
    Parts.push_back(format(V));
  }
  return hasFailed() ? makeNone() : joinTexts(Parts);
}
