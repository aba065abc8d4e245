//===- Unchecked.cpp - Raw addresses and syscalls -------------------------===//
//
// The primitives of sbf.unchecked. The rest of that package is written in the
// language itself.
//
//===----------------------------------------------------------------------===//

#include "FunctionBuilder.h"
#include "Platform/Syscalls.h"

using namespace sbf;
using namespace sbf::frontend;

const Type *FunctionBuilder::toStorageType(const Value &Class) {
  if (!Class.is(Type::Static)) {
    refuse(Class,
           "expected a type such as u64, but this is " + describe(Class));
    return Types.getInteger(8, false);
  }
  const Type *Result =
      Types.resolveStorage(*Class.Host, (Blame ? Blame : Class.Origin)->Loc);
  return Result->Storage ? Result : Types.getInteger(8, false);
}

std::optional<Value> FunctionBuilder::callUnchecked(llvm::StringRef Name,
                                                    const Arguments &Given) {
  const Type &Address = *Types.get(Type::Address);
  auto ToAddress = [&](const Value &V) {
    return toIR(check(V, Address, "the address"));
  };

  if (Name == "reserve") {
    mlir::Value Ref = allocate(*toStorageType(bindExactly(Name, Given, 1)[0]));
    mark(Effect::Create, Ref);
    return Value{&Address, create<kernel::AddressOfOp>(Ref)};
  }
  if (Name == "Address") {
    mlir::Value Word = create<kernel::ToMachineOp>(
        Builder.getI64Type(), toIntIR(bindExactly(Name, Given, 1)[0]));
    return Value{&Address,
                 create<mlir::LLVM::IntToPtrOp>(Address.Signature, Word)};
  }
  if (Name == "address_of") {
    Value Target = bindExactly(Name, Given, 1)[0];
    if (!Target.is(Type::Bytes) &&
        !(Target.Ty->isMutable() && Target.Ty->Storage))
      return refuse(Target, "only bytes, a declared Array or a struct has an "
                            "address, and this is " +
                                describe(Target));
    return Value{&Address, create<kernel::AddressOfOp>(toIR(Target))};
  }
  if (Name == "view") {
    Values Pair = bindExactly(Name, Given, 2);
    mlir::Value Start = ToAddress(Pair[0]);
    Value Length = toInt(Pair[1]);
    std::optional<uint64_t> Fixed;
    if (Length.IsConstant)
      Fixed = toCount(Length, "the length", kernel::MaxSize);
    return wrapBytes(create<kernel::BytesAtOp>(Start, toIR(Length)), Fixed);
  }
  if (Name == "size_of") {
    Value Class = bindExactly(Name, Given, 1)[0];
    const Type *Ty = Class.is(Type::Static)
                         ? Types.resolve(*Class.Host, locate().Loc)
                         : nullptr;
    return makeInt(kernel::getSize(
        (Ty && Ty->IsAccount ? Ty : toStorageType(Class))->Storage));
  }
  if (Name == "wrap") {
    Values Pair = bindExactly(Name, Given, 2);
    const Type &Ty = *toStorageType(Pair[0]);
    if (!Ty.is(Type::Int))
      return refuse(Pair[0], "only an integer type can wrap");
    Value Min = makeInt(Ty.getMin());
    Value Mask = makeInt(llvm::APSInt::getMaxValue(Ty.Bits, /*Unsigned=*/true));
    if (!Ty.IsSigned)
      return compute(Arithmetic::And, Pair[1], Mask);
    Value Biased = compute(Arithmetic::Sub, Pair[1], Min);
    return compute(Arithmetic::Add, compute(Arithmetic::And, Biased, Mask),
                   Min);
  }
  if (Name != "load" && Name != "cast" && Name != "store")
    return std::nullopt;

  Values Operands = bindExactly(Name, Given, Name == "store" ? 3 : 2);
  const Type &Ty = *toStorageType(Operands[0]);
  mlir::Value Ref = create<kernel::RefAtOp>(kernel::RefType::get(Ty.Storage),
                                            ToAddress(Operands[1]));
  if (Name == "store") {
    store(Ref, Ty, Operands[2], Effect::Mutate, "the stored value");
    return makeNone();
  }
  Value InPlace = load(Ref, Ty, Sharing::Shared);
  return Name == "cast" ? InPlace : detach(InPlace);
}

Value FunctionBuilder::addressToInt(const Value &Address) {
  mlir::Value Word =
      create<mlir::LLVM::PtrToIntOp>(Builder.getI64Type(), Address.IR);
  return wrap(Type::Int, create<kernel::FromMachineOp>(Word, false));
}

Value FunctionBuilder::applyToAddress(Syntax Operator, const Value &Left,
                                      const Value &Right) {
  if (!Left.is(Type::Address) ||
      (Operator != Syntax::Add && Operator != Syntax::Sub))
    return refuse("an Address has only 'address + n', 'address - n' and "
                  "'address - address'; convert it with int(...)");
  if (Operator == Syntax::Sub && Right.is(Type::Address)) {
    Value End = addressToInt(Left);
    return compute(Arithmetic::Sub, End, addressToInt(Right));
  }
  Value Offset = Operator == Syntax::Add
                     ? Right
                     : compute(Arithmetic::Sub, makeInt(0), Right);
  return {Left.Ty, create<kernel::OffsetOp>(Left.IR, toIntIR(Offset))};
}

Value FunctionBuilder::callSyscall(const Callee &Stub,
                                   llvm::ArrayRef<Value> Checked) {
  llvm::StringRef Name = Stub.Function->Name;
  const Syscall *Known = lookupSyscall(Name);
  auto Agrees = [](Syscall::Usage Use, const Value &Argument) {
    return Argument.is(Use == Syscall::Usage::Word ? Type::Int : Type::Address);
  };
  if (!Known || !llvm::equal(Known->getArguments(), Checked, Agrees))
    return refuse("'" + Name +
                  "' is not a syscall; import one from sbf.unchecked.syscalls");
  if (!Known->Live)
    return refuse("the syscall '" + Name + "' is not available on mainnet");

  mlir::Type Word = Builder.getI64Type();
  llvm::SmallVector<mlir::Value> Operands;
  for (const Value &Argument : Checked)
    Operands.push_back(Argument.is(Type::Address)
                           ? Argument.IR
                           : create<kernel::ToMachineOp>(Word, toIR(Argument)));
  bool Answers = Known->Result == Syscall::Outcome::Answer;
  mlir::Operation *Op = Builder.create(
      locate().Start, Builder.getStringAttr("sbf." + Name), Operands,
      Answers ? mlir::TypeRange(Word) : mlir::TypeRange());
  if (!Answers)
    return makeNone();
  return wrap(Type::Int,
              create<kernel::FromMachineOp>(Op->getResult(0), false));
}
