//===- Builtins.cpp - The functions that the compiler knows ---------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

static const char *adviseOn(llvm::StringRef Builtin) {
  return llvm::StringSwitch<const char *>(Builtin)
      .Cases({"repr", "format", "hex"}, "use an f-string")
      .Cases({"copy.copy", "copy.deepcopy"}, "use sbf.copy")
      .Case("round", "it takes one number, and gives an integer")
      .Cases(
          {"math.pow", "math.exp", "math.log", "math.log2", "math.log10",
           "math.sin", "math.cos", "math.tan"},
          "its result depends on the maths library, so use a table or a series")
      .Cases({"set", "dict"}, "use a Vec, or make it a module constant")
      .Case("bytearray", "use Array[u8, Literal[N]], and bytes(...) of it")
      .Case("sbf.Array", "an array is made from a list, as in [0] * N")
      .Case("type", "each value's type is already known")
      .Cases({"sorted", "map", "filter"}, "write it as a loop")
      .Default("write it as a @kernel, or call it at module level and use the "
               "result");
}

Value FunctionBuilder::callBuiltin(const Object &Builtin, const Node &Call) {
  llvm::StringRef Name = Builtin.Name;
  if (llvm::is_contained({"sum", "any", "all", "list", "tuple"}, Name))
    return callReduction(Name, Call);
  if (Name == "min" || Name == "max")
    return callExtremum(Name, Call);
  if (Name == "bytes")
    return callBytes(Call);
  if (Name == "print")
    return refuse("'print' is not available in a kernel; use sbf.log");

  Arguments Given = emitArguments(Call);
  if (Current->IsLibrary)
    checkOperands(Name, Given.Positional);
  if (Current->IsLibrary && !hasFailed())
    if (std::optional<Value> Result =
            Name.starts_with("sbf.")
                ? callIntrinsic(Name.drop_front(4), Given.Positional)
                : callReflection(Name, Given.Positional))
      return *Result;
  if (std::optional<Value> Result = callGrid(Name, Given))
    return *Result;
  if (Name == "sbf.encode") {
    Values Pair = bindExactly("encode", Given, 2);
    if (!Pair[0].is(Type::Static))
      return refuse(Pair[0], "expected a type such as u64, but this is " +
                                 describe(Pair[0]));
    return encodeAs(*Types.resolve(*Pair[0].Host, locate().Loc), Pair[1]);
  }
  if (Name == "sbf.usually") {
    Value Truth = toTruth(bindExactly("usually", Given, 1)[0]);
    Builder.create(locate().Start, Builder.getStringAttr(Name), toIR(Truth));
    return Truth;
  }
  if (Name == "isinstance")
    return callIsInstance(Given);
  if (Name == "str")
    return format(bindExactly(Name, Given, 1)[0]);
  if (Name != "bool" && Name != "sbf.copy")
    for (Value &Argument : Given.Positional)
      Argument = unwrap(Argument);
  if (llvm::is_contained({"range", "enumerate", "zip", "reversed"}, Name))
    return callIterator(Builtin, Given);
  if (Name.consume_front("sbf."))
    if (std::optional<Value> Result = callUnchecked(Name, Given)) {
      noteUnchecked("unchecked." + Name);
      return *Result;
    }
  auto Only = [&] { return bindExactly(Name, Given, 1)[0]; };
  if (Name == "len") {
    Value Sequence = Only();
    if (Sequence.is(Type::Static) && Sequence.Host->is(Object::EnumType))
      return makeInt(Sequence.Host->getItems().size());
    return Sequence.is(Type::Iterator)
               ? refuse(Sequence, "an iterator has no length")
               : getLength(Sequence);
  }
  if (Name == "bool")
    return toTruth(Only());
  if (Name == "ord") {
    Value Text = Only();
    if (Text.is(Type::String) && Text.getText().size() == 1)
      return makeInt(Text.getText().front());
    return refuse(Text, "'ord' takes one ASCII character; index bytes instead");
  }
  if (Name == "copy")
    return copy(Only());
  if (Name == "log") {
    if (Given.Positional.size() > 1)
      return refuse("'log' takes one string; write an f-string, as in f\"total "
                    "{amount}\"");
    Value Text = Only();
    if (!Text.isText())
      return refuse(Text,
                    "'log' takes a string, but this is " + describe(Text));
    create<kernel::LogOp>(toIR(Text));
    return makeNone();
  }
  if (Name == "Pubkey") {
    Value Key = Only();
    if (Key.is(Type::String))
      return parseAtBuildTime(Call);
    return check(toBytes(Key), *Types.getPubkey(), "an address");
  }
  return callNumeric(Builtin.Name, Given);
}

Value FunctionBuilder::callNumeric(llvm::StringRef Name,
                                   const Arguments &Given) {
  llvm::StringRef Short = Name;
  Short.consume_front("sbf.");
  if (Given.Positional.size() == 1 && Given.Named.empty()) {
    const Value &Argument = Given.Positional[0];
    if (Name == "abs" && Argument.is(Type::Simd))
      return applyUnaryToLanes(Name, Argument);
    if (Name == "int" && Argument.is(Type::Address))
      return addressToInt(Argument);
    if (std::optional<Value> Result = callSpecial(Name, Argument))
      return *Result;
    if (std::optional<Value> Result = applyToFloat(Name, Argument))
      return *Result;
  }
  if (Name == "int" || Name == "float")
    return refuse("'" + Name + "' takes one number");
  if (Name == "abs" || Name == "math.isqrt") {
    Value Number = toInt(bindExactly(Name, Given, 1)[0]);
    if (Name == "math.isqrt")
      return wrap(Type::Int, create<kernel::IsqrtOp>(toIR(Number)));
    if (Number.IR)
      return wrap(Type::Int, create<kernel::AbsOp>(Number.IR));
    return compute(Arithmetic::Max, Number,
                   compute(Arithmetic::Sub, makeInt(0), Number));
  }
  if (Name == "sbf.ceil_div" || Name == "sbf.trunc_div" || Name == "divmod") {
    Values Pair = bindExactly(Short, Given, 2);
    if (Name == "divmod")
      return makeTuple({compute(Arithmetic::FloorDiv, Pair[0], Pair[1]),
                        compute(Arithmetic::Mod, Pair[0], Pair[1])});
    return compute(Short == "ceil_div" ? Arithmetic::CeilDiv
                                       : Arithmetic::TruncDiv,
                   Pair[0], Pair[1]);
  }
  if (Name == "pow") {
    BoundArguments Bound =
        bind(Name, Given, {{"base"}, {"exp"}, {"mod", true}});
    if (!Bound[2] || Bound[2]->is(Type::None))
      return applyBinary(Syntax::Pow, *Bound[0], *Bound[1]);
    mlir::Value Base = toIntIR(*Bound[0]), Exponent = toIntIR(*Bound[1]);
    return wrap(Type::Int,
                create<kernel::PowModOp>(Base, Exponent, toIntIR(*Bound[2])));
  }
  return refuse("'" + Short + "' is not available in a kernel; " +
                adviseOn(Name));
}

Value FunctionBuilder::callIterator(const Object &Builtin,
                                    const Arguments &Given) {
  llvm::StringRef Name = Builtin.Name;
  size_t Count = Given.Positional.size();
  Values Items;
  if (Name == "range") {
    for (const Value &Bound :
         bindExactly(Name, Given, std::clamp<size_t>(Count, 1, 3)))
      Items.push_back(toInt(Bound));
    if (Items.size() == 1)
      Items.insert(Items.begin(), makeInt(0));
    if (Items.size() == 2)
      Items.push_back(makeInt(1));
    require(compareInts(Predicate::ne, Items[2], makeInt(0)),
            BuiltinError::ValueError);
    return makeItems(Types.get(Type::Range), Items);
  }

  if (Name == "enumerate") {
    BoundArguments Bound = bind(Name, Given, {{"iterable"}, {"start", true}});
    Items = {*Bound[0], toInt(Bound[1].value_or(makeInt(0)))};
  } else if (Name == "reversed") {
    Items = bindExactly(Name, Given, 1);
    if (Items[0].is(Type::Vector))
      Items[0] = slice(Items[0], std::nullopt, std::nullopt);
    if (Items[0].is(Type::Iterator))
      return refuse(Items[0], "an iterator cannot be reversed; loop over "
                              "reversed(range(...)) and index");
  } else {
    Items = Given.Positional;
    std::optional<Value> Strict =
        bind(Name, {{}, Given.Named}, {{"strict", true, false}})[0];
    if (Items.empty())
      return refuse("'zip' needs something to loop over");
    // Python finds unequal lengths only after the loop's effects.
    if (Strict && toTruth(*Strict).Constant != makeBool(false).Constant)
      for (const Value &Other : Items)
        if (Value Length = getLength(Other);
            !Length.IsConstant ||
            Length.Constant != getLength(Items[0]).Constant)
          return refuse(Other, "a strict zip needs one fixed length; assert "
                               "that the lengths are equal, and drop 'strict'");
  }
  Value Iterator = makeItems(Types.get(Type::Iterator), Items);
  Iterator.Host = &Builtin;
  Iterator.IsConstant = false;
  return Iterator;
}

Value FunctionBuilder::callReduction(llvm::StringRef Name, const Node &Call) {
  llvm::ArrayRef<const Node *> Operands = Call.children("args");
  bool IsSum = Name == "sum";
  const Node *Start = Operands.size() == 2 ? Operands[1] : nullptr;
  size_t Count = Operands.size() + Call.children("keywords").size();
  if (const Node *Keyword = Call.optional("keywords");
      Keyword && Keyword->text("arg") == "start")
    Start = &Keyword->child("value");
  if (Operands.empty() || Count != (IsSum && Start ? 2 : 1))
    return refuse("'" + Name + "' takes one iterable" +
                  (IsSum ? ", and perhaps a start" : ""));
  Stream Source = emitStream(*Operands[0], /*IsLazy=*/IsSum && !Start);

  if (Name == "any")
    return search(Source, [&](const Value &Item) { return toTruth(Item); });
  if (Name == "all")
    return negate(search(
        Source, [&](const Value &Item) { return negate(toTruth(Item)); }));
  if (Name == "list" && !Source.Generator && Source.Iterable.is(Type::Array))
    return slice(Source.Iterable, std::nullopt, std::nullopt);
  if (!IsSum)
    return makeItems(Types.get(Name == "list" ? Type::List : Type::Tuple),
                     collect(Source));
  Value First = Start ? emit(*Start) : makeInt(0);
  bool IsSpecial = findSpecial(First.Ty->Class, "add");
  unsigned Total = addTemporary(IsSpecial ? First : toInt(First));
  consume(Source, Total, [&](const Value &Item) {
    if (Item.is(Type::Float))
      refuse("the sum of floats differs between versions of Python; add them "
             "in a loop");
    if (!IsSpecial && findSpecial(Item.Ty->Class, "add"))
      refuse("this sum starts at the integer 0; write sum(..., " +
             Item.Ty->Name + "(0))");
    setLocal(Total, IsSpecial
                        ? applyBinary(Syntax::Add, getLocal(Total), Item)
                        : compute(Arithmetic::Add, getLocal(Total), Item));
  });
  return dropLocal();
}

Value FunctionBuilder::callExtremum(llvm::StringRef Name, const Node &Call) {
  Arithmetic Operator = Name == "min" ? Arithmetic::Min : Arithmetic::Max;
  llvm::ArrayRef<const Node *> Operands = Call.children("args");
  if (const Node *Keyword = Call.optional("keywords"))
    return refuse(*Keyword,
                  "'" + Name + "' takes no keywords here; write it as a loop");
  if (Operands.empty())
    return refuse("'" + Name + "' needs an iterable, or several values");
  // Of equal items the first wins, and it keeps its type.
  auto Better = [&](const Value &Best, const Value &Item) {
    if (Best.is(Type::Int) || Item.is(Type::Int))
      return compute(Operator, Best, Item);
    if (std::optional<Value> Result = callSpecial(Name, {Best, Item}))
      return *Result;
    return choose(
        compare(Name == "min" ? Predicate::lt : Predicate::gt, Item, Best),
        Item, Best);
  };
  if (Operands.size() > 1) {
    Values All = emitArguments(Call).Positional;
    if (All.size() < 2)
      return refuse("'" + Name + "' needs an iterable, or several values");
    Value Best = All.front();
    for (const Value &Item : llvm::drop_begin(All))
      Best = Better(Best, Item);
    return Best;
  }

  Stream Source = emitStream(*Operands[0], /*IsLazy=*/true);
  if (!Source.Generator) {
    require(toTruth(getLength(Source.Iterable)), BuiltinError::ValueError);
    unsigned Best = addTemporary(getItem(Source.Iterable, makeInt(0)));
    consume(Source, Best, [&](const Value &Item) {
      setLocal(Best, Better(getLocal(Best), Item));
    });
    return dropLocal();
  }
  unsigned Best = addTemporary(makeInt(0));
  unsigned HasBest = addTemporary(makeBool(false));
  consume(Source, {Best, HasBest}, [&](const Value &Item) {
    Value Number = toInt(Item);
    Value Rival = choose(getLocal(HasBest), getLocal(Best), Number);
    setLocal(Best, compute(Operator, Rival, Item));
    setLocal(HasBest, makeBool(true));
  });
  require(dropLocal(), BuiltinError::ValueError);
  return dropLocal();
}

Value FunctionBuilder::callBytes(const Node &Call) {
  llvm::ArrayRef<const Node *> Operands = Call.children("args");
  if (Operands.size() > 1 || Call.optional("keywords"))
    return refuse("'bytes' takes one argument; for text write b\"...\"");
  if (Operands.empty())
    return makeText(Type::Bytes, "");
  Stream Source = emitStream(*Operands[0], /*IsLazy=*/false);
  if (const Value &Argument = Source.Iterable; !Source.Generator) {
    if (Argument.is(Type::Bytes) || Argument.is(Type::String))
      return toBytes(Argument);
    if (Argument.Ty->isInteger()) {
      toCount(Argument, "the length", kernel::MaxSize);
      return repeat(makeText(Type::Bytes, llvm::StringRef("", 1)), Argument);
    }
    if (std::optional<Value> View = viewByteArray(Argument))
      return joinBytes(*View);
  }
  Values Parts;
  auto AddByte = [&](const Value &Item) {
    Value Number = toInt(Item);
    if (auto Known = Number.getNumber(); Known && Known->ule(UINT8_MAX))
      return Parts.push_back(
          makeText(Type::Bytes, llvm::Twine(char(Known->getZExtValue()))));
    require(compareInts(Predicate::ge, Number, makeInt(0)),
            BuiltinError::ValueError);
    require(compareInts(Predicate::le, Number, makeInt(UINT8_MAX)),
            BuiltinError::ValueError);
    Parts.push_back(
        wrapBytes(create<kernel::ToBytesOp>(toIR(Number), 1, false, false), 1));
  };
  consume(Source, {}, AddByte, /*Unroll=*/true);
  return joinBytes(Parts);
}
