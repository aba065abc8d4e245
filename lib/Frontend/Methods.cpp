//===- Methods.cpp - The methods of Python's own types --------------------===//

#include "Advice.h"
#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

constexpr uint64_t MaxEncodedBytes = 1024;

std::pair<bool, bool>
FunctionBuilder::getEncoding(const BoundArguments &Bound) {
  Value Order = Bound[1].value_or(makeText(Type::String, "big"));
  if (!Order.is(Type::String) ||
      (Order.getText() != "big" && Order.getText() != "little")) {
    refuse(Order, "the byte order must be \"little\" or \"big\"");
    return {};
  }
  Value Signed = Bound[2].value_or(makeBool(false));
  std::optional<llvm::APSInt> IsSigned = toTruth(Signed).getNumber();
  if (!IsSigned)
    refuse(Signed, "'signed' must be True or False");
  return {Order.getText() == "big", IsSigned && *IsSigned != 0};
}

Value FunctionBuilder::callFromBytes(const Arguments &Given) {
  BoundArguments Bound =
      bind("from_bytes", Given,
           {{"bytes"}, {"byteorder", true}, {"signed", true, false}});
  auto [IsBig, IsSigned] = getEncoding(Bound);
  mlir::Value View =
      toIR(toBytes(viewByteArray(*Bound[0]).value_or(*Bound[0])));
  return wrap(Type::Int, create<kernel::FromBytesOp>(View, IsBig, IsSigned));
}

Value FunctionBuilder::callIntMethod(const Value &Number, llvm::StringRef Name,
                                     const Arguments &Given) {
  if (Name == "to_bytes") {
    BoundArguments Bound =
        bind(Name, Given,
             {{"length", true}, {"byteorder", true}, {"signed", true, false}});
    uint64_t Length =
        toCount(Bound[0].value_or(makeInt(1)), "the length", MaxEncodedBytes);
    auto [IsBig, IsSigned] = getEncoding(Bound);
    return wrapBytes(
        create<kernel::ToBytesOp>(toIR(Number), Length, IsBig, IsSigned),
        Length);
  }
  if (Name != "bit_length" && Name != "bit_count")
    return refuse("an integer has no method '" + Name + "'" +
                  advise(Module, "advice.on_member", Name,
                         "; it has to_bytes, bit_length and bit_count"));
  bindExactly(Name, Given, 0);
  if (auto Known = Number.getNumber())
    return makeInt(Name == "bit_length" ? Known->abs().getActiveBits()
                                        : Known->abs().popcount());
  if (Name == "bit_length")
    return wrap(Type::Int, create<kernel::BitLengthOp>(Number.IR));
  return wrap(Type::Int, create<kernel::BitCountOp>(Number.IR));
}

Value FunctionBuilder::callBytesMethod(const Value &Bytes, llvm::StringRef Name,
                                       const Arguments &Given) {
  if (Bytes.isText()) {
    if (Name != "encode")
      return refuse(
          "a string's only method here is encode()" +
          advise(Module, "advice.on_member", Name,
                 "; work on those bytes, or have the client pass the parts"));
    bindExactly(Name, Given, 0);
    return encodeText(Bytes);
  }
  if (Name == "join") {
    Values Parts;
    for (const Value &Part : getItems(bindExactly(Name, Given, 1)[0])) {
      if (!Parts.empty() && Bytes.Ty->Length != 0U)
        Parts.push_back(Bytes);
      Parts.push_back(Part);
    }
    return joinBytes(Parts);
  }
  if (Name != "startswith" && Name != "endswith")
    return refuse("bytes have no method '" + Name + "' here" +
                  advise(Module, "advice.on_member", Name,
                         "; they have join, startswith and endswith"));
  Value Affix = toBytes(bindExactly(Name, Given, 1)[0]);
  Value Length = getLength(Affix);
  if (Name == "startswith")
    return compare(Predicate::eq, slice(Bytes, std::nullopt, Length), Affix);
  Value Start = compute(Arithmetic::Sub, getLength(Bytes), Length);
  return compare(Predicate::eq, slice(Bytes, Start, std::nullopt), Affix);
}

Value FunctionBuilder::callSequenceMethod(const Value &Sequence,
                                          llvm::StringRef Name,
                                          const Arguments &Given) {
  if (Sequence.is(Type::Vector) && Name != "index" && Name != "count")
    return callVectorMethod(Sequence, Name, Given);
  if (Name == "copy" && Sequence.Ty->isMutable()) {
    bindExactly(Name, Given, 0);
    return slice(Sequence, std::nullopt, std::nullopt);
  }
  if ((Name != "index" && Name != "count") || Sequence.is(Type::Iterator))
    return refuse("a sequence has a fixed length and no method '" + Name + "'" +
                  advise(Module, "advice.on_member", Name,
                         "; declare it as a Vec[T, Literal[N]]"));
  Value Wanted = bindExactly(Name, Given, 1)[0];
  if (Name == "index") {
    Value Position = findItem(Sequence, Wanted);
    require(compareInts(Predicate::ge, Position, makeInt(0)),
            BuiltinError::ValueError);
    return Position;
  }
  unsigned Count = addTemporary(makeInt(0));
  consume({nullptr, Sequence}, Count, [&](const Value &Item) {
    Value IsEqual = areEqualItems(Wanted, Item);
    setLocal(Count, compute(Arithmetic::Add, getLocal(Count), IsEqual));
  });
  return dropLocal();
}

Value FunctionBuilder::callDictMethod(const Value &Dict, llvm::StringRef Name,
                                      const Arguments &Given) {
  if (Name == "get") {
    Values Pair = bindExactly(Name, Given, 2);
    return lookUp(Dict, Pair[0], Pair[1]);
  }
  if (Name != "keys" && Name != "values" && Name != "items")
    return refuse("a dict is a read-only module constant here, with get, keys, "
                  "values and items");
  bindExactly(Name, Given, 0);
  if (Name != "items")
    return Dict.getItem(Name == "values");
  Values Pairs;
  for (uint64_t Each = 0; Each < Dict.Items[0].countItems(); ++Each)
    Pairs.push_back(makeTuple(
        {Dict.getItem(0).getItem(Each), Dict.getItem(1).getItem(Each)}));
  return makeTuple(Pairs);
}

Value FunctionBuilder::callVectorMethod(const Value &Vector,
                                        llvm::StringRef Name,
                                        const Arguments &Given) {
  auto Remove = [&](const Value &Start, const Value &Count) {
    splice(Vector.IR, Start, Count, makeInt(0), Effect::Mutate, true);
  };
  if (Name == "append") {
    insertItem(Vector, std::nullopt, bindExactly(Name, Given, 1)[0]);
  } else if (Name == "insert") {
    Values Pair = bindExactly(Name, Given, 2);
    insertItem(Vector, clampBound(toInt(Pair[0]), getLength(Vector)), Pair[1]);
  } else if (Name == "clear") {
    bindExactly(Name, Given, 0);
    Remove(makeInt(0), getLength(Vector));
  } else if (Name == "remove") {
    Remove(callSequenceMethod(Vector, "index", Given), makeInt(1));
  } else if (Name == "pop") {
    Value Position =
        toInt(bind(Name, Given, {{"index", true, true, false}})[0].value_or(
            makeInt(-1)));
    if (Position.IsConstant && Position.getNumber()->isNegative())
      Position = compute(Arithmetic::Add, getLength(Vector), Position);
    Value Item = copy(getItem(Vector, Position));
    Remove(Position, makeInt(1));
    return Item;
  } else {
    refuse(
        "a Vec has no method '" + Name + "'" +
        advise(Module, "advice.on_member", Name,
               "; it has append, insert, pop, remove, clear, index and count"));
  }
  return makeNone();
}
