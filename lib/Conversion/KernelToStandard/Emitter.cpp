//===- Emitter.cpp - Builds machine arithmetic and control flow -----------===//

#include "Emitter.h"

#include "mlir/IR/Matchers.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

constexpr unsigned WordBytes = WordBits / 8;

LLVM::GlobalOp ModuleState::getData(StringRef Bytes, Location Loc) {
  LLVM::GlobalOp &Global = Data[Bytes];
  if (Global)
    return Global;
  OpBuilder Builder(Module.getContext());
  Global = LLVM::GlobalOp::create(
      Builder, Loc, LLVM::LLVMArrayType::get(Builder.getI8Type(), Bytes.size()),
      /*isConstant=*/true, LLVM::Linkage::Private,
      "kernel.data." + std::to_string(Data.size()),
      Builder.getStringAttr(Bytes),
      /*alignment=*/1);
  Global.setUnnamedAddr(LLVM::UnnamedAddr::Global);
  Symbols.insert(Global);
  return Global;
}

LLVM::LLVMFuncOp ModuleState::getRuntime(StringRef Name, Type Result,
                                         ValueRange Arguments) {
  if (auto Declared = Symbols.lookup<LLVM::LLVMFuncOp>(Name))
    return Declared;
  OpBuilder Builder(Module.getContext());
  auto Declared = LLVM::LLVMFuncOp::create(
      Builder, Module.getLoc(), Name,
      LLVM::LLVMFunctionType::get(Result,
                                  llvm::to_vector(Arguments.getTypes())));
  // A kernel of this name is about to go, so the table must not rename ours.
  if (Operation *Kernel = Symbols.lookup(Name))
    Symbols.remove(Kernel);
  Symbols.insert(Declared);
  return Declared;
}

Emitter::Emitter(ModuleState &Shared, func::FuncOp Function)
    : ImplicitLocOpBuilder(Function.getLoc(), Function.getContext()),
      Shared(Shared), Function(Function) {
  setInsertionPointToEnd(Function.addEntryBlock());
}

//===--- Machine integers -------------------------------------------------===//

Value Emitter::constant(const APInt &Signed, unsigned Width) {
  return arith::ConstantOp::create(
      *this, getIntegerAttr(getIntegerType(Width), Signed.sextOrTrunc(Width)));
}

Value Emitter::constant(int64_t N, unsigned Width) {
  return constant(APInt(64, N, /*isSigned=*/true), Width);
}

Value Emitter::resize(Value V, unsigned Width, bool Signed) {
  Type To = getIntegerType(Width);
  if (Width <= getWidth(V))
    return Width == getWidth(V) ? V : make<arith::TruncIOp>(To, V);
  return Signed ? make<arith::ExtSIOp>(To, V) : make<arith::ExtUIOp>(To, V);
}

Value Emitter::add(Value A, Value B) { return make<arith::AddIOp>(A, B); }
Value Emitter::sub(Value A, Value B) { return make<arith::SubIOp>(A, B); }
Value Emitter::mul(Value A, Value B) { return make<arith::MulIOp>(A, B); }
Value Emitter::udiv(Value A, Value B) { return make<arith::DivUIOp>(A, B); }
Value Emitter::bitAnd(Value A, Value B) { return make<arith::AndIOp>(A, B); }
Value Emitter::bitOr(Value A, Value B) { return make<arith::OrIOp>(A, B); }
Value Emitter::bitXor(Value A, Value B) { return make<arith::XOrIOp>(A, B); }
Value Emitter::invert(Value A) { return bitXor(A, constant(-1, getWidth(A))); }

Value Emitter::shl(Value A, Value Count) {
  return make<arith::ShLIOp>(A, resize(Count, getWidth(A)));
}

Value Emitter::shr(Value A, Value Count, bool Signed) {
  Count = resize(Count, getWidth(A));
  return Signed ? make<arith::ShRSIOp>(A, Count)
                : make<arith::ShRUIOp>(A, Count);
}

Value Emitter::select(Value Condition, Value IfTrue, Value IfFalse) {
  return make<arith::SelectOp>(Condition, IfTrue, IfFalse);
}

Value Emitter::cmp(Comparison How, Value A, Value B) {
  return make<arith::CmpIOp>(How, A, B);
}

Value Emitter::cmp(Comparison How, Value A, int64_t B) {
  return cmp(How, A, constant(B, getWidth(A)));
}

//===--- Numbers ----------------------------------------------------------===//

Number Emitter::number(const Bound &N) {
  Interval Values(N, N);
  return {constant(N, Values.getWidth()), Values};
}

Number Emitter::assume(const Number &N, const Interval &Values) {
  Interval Both = N.Values.meet(Values);
  return {resize(N, Both.getWidth()), Both};
}

Value Emitter::resize(const Number &N, unsigned Width) {
  return resize(N.Bits, Width, N.Values.isSigned());
}

static Emitter::Comparison getComparison(unsigned Order, bool Signed) {
  using Comparison = Emitter::Comparison;
  switch (Order) {
  case Less:
    return Signed ? Comparison::slt : Comparison::ult;
  case Less | Equal:
    return Signed ? Comparison::sle : Comparison::ule;
  case Greater:
    return Signed ? Comparison::sgt : Comparison::ugt;
  case Greater | Equal:
    return Signed ? Comparison::sge : Comparison::uge;
  default:
    return Order == Equal ? Comparison::eq : Comparison::ne;
  }
}

Value Emitter::compare(const Number &A, unsigned Order, const Number &B) {
  unsigned Possible = getOrder(A.Values, B.Values);
  if (!(Possible & Order) || !(Possible & ~Order))
    return constant(Possible & Order ? -1 : 0, 1);
  Interval Both = A.Values.join(B.Values);
  unsigned Width = std::max(getWidth(A.Bits), getWidth(B.Bits));
  Value X = resize(A, Width);
  Value Y = resize(B, Width);
  if (Both.getWidth() <= Width)
    return cmp(getComparison(Order, Both.isSigned()), X, Y);
  // One is signed and the other fills its words: a negative one is the lesser.
  bool FirstIsSigned = A.Values.isSigned();
  Value Negative = isNegative(FirstIsSigned ? A : B);
  Value Otherwise = cmp(getComparison(Order, /*Signed=*/false), X, Y);
  if (Order & (FirstIsSigned ? Less : Greater))
    return bitOr(Negative, Otherwise);
  return bitAnd(invert(Negative), Otherwise);
}

Value Emitter::isWithin(const Number &N, const Interval &Allowed) {
  Value AboveLo = compare(N, Greater | Equal, number(Allowed.Lo));
  return bitAnd(AboveLo, compare(N, Less | Equal, number(Allowed.Hi)));
}

//===--- Memory -----------------------------------------------------------===//

Type Emitter::getAddressType() { return getType<LLVM::LLVMPointerType>(); }

Value Emitter::offset(Value Address, Value Bytes) {
  if (matchPattern(Bytes, m_Zero()))
    return Address;
  return LLVM::GEPOp::create(*this, getAddressType(), getI8Type(), Address,
                             ValueRange(toSize(Bytes)));
}

Value Emitter::allocate(uint64_t Size) {
  InsertionGuard Guard(*this);
  setInsertionPointToStart(&Function.front());
  return LLVM::AllocaOp::create(*this, getAddressType(),
                                LLVM::LLVMArrayType::get(getI8Type(), Size),
                                constant(1), WordBytes);
}

Value Emitter::addressOfData(StringRef Bytes) {
  return LLVM::AddressOfOp::create(*this, Shared.getData(Bytes, getLoc()));
}

Value Emitter::load(Value Address, unsigned Width) {
  return LLVM::LoadOp::create(*this, getIntegerType(Width), Address,
                              /*alignment=*/1);
}

void Emitter::store(Value Address, Value Data) {
  LLVM::StoreOp::create(*this, Data, Address, /*alignment=*/1);
}

bool Emitter::forEachPiece(Value Size,
                           function_ref<void(Value, unsigned)> Visit) {
  constexpr uint64_t Largest = 4 * WordBytes;
  APInt Known;
  if (!matchPattern(Size, m_ConstantInt(&Known)) || Known.ugt(Largest))
    return false;
  for (uint64_t Done = 0, End = Known.getZExtValue(); Done < End;) {
    uint64_t Piece = llvm::bit_floor(std::min<uint64_t>(End - Done, WordBytes));
    Visit(constant(Done), 8 * Piece);
    Done += Piece;
  }
  return true;
}

void Emitter::copy(Value To, Value From, Value Size, bool MayOverlap) {
  // LLVM turns loads of constants into immediates, but not copies of them.
  if (From.getDefiningOp<LLVM::AddressOfOp>() &&
      forEachPiece(Size, [&](Value At, unsigned Width) {
        Value Piece = load(offset(From, At), Width);
        store(offset(To, At), Piece);
      }))
    return;
  if (MayOverlap)
    LLVM::MemmoveOp::create(*this, To, From, toSize(Size), false);
  else
    LLVM::MemcpyOp::create(*this, To, From, toSize(Size), false);
}

Value Emitter::callRuntime(StringRef Name, Type Result, ValueRange Arguments) {
  return LLVM::CallOp::create(*this, Shared.getRuntime(Name, Result, Arguments),
                              Arguments)
      .getResult();
}

//===--- Control flow -----------------------------------------------------===//

Block *Emitter::addBlock(TypeRange Arguments) {
  InsertionGuard Guard(*this);
  return createBlock(&Function.getBody(),
                     std::next(getInsertionBlock()->getIterator()), Arguments,
                     SmallVector<Location>(Arguments.size(), getLoc()));
}

Emitter::Values Emitter::attempt(function_ref<Values(Block *)> Fast,
                                 function_ref<Values()> General) {
  Block *GiveUp = addBlock();
  Values Results = Fast(GiveUp);
  if (GiveUp->use_empty()) {
    GiveUp->erase();
    return Results;
  }
  Block *After = addBlock(ValueRange(Results).getTypes());
  cf::BranchOp::create(*this, After, Results);
  setInsertionPointToEnd(GiveUp);
  cf::BranchOp::create(*this, After, General());
  After->moveBefore(&Function.getBody(),
                    std::next(getInsertionBlock()->getIterator()));
  setInsertionPointToEnd(After);
  return Values(After->getArguments());
}

Value Emitter::choose(Value Condition, function_ref<Value()> Likely,
                      function_ref<Value()> Unlikely) {
  if (matchPattern(Condition, m_Zero()))
    return Unlikely();
  return attempt(
      [&](Block *Otherwise) -> Values {
        continueIf(Condition, Otherwise);
        return {Likely()};
      },
      [&]() -> Values { return {Unlikely()}; })[0];
}

Emitter::Values Emitter::loop(const Values &Initial,
                              function_ref<Value(const Values &)> Continues,
                              function_ref<Values(const Values &)> Body) {
  Block *After = addBlock();
  Block *Trip = addBlock();
  Block *Header = addBlock(ValueRange(Initial).getTypes());
  Values Variables(Header->getArguments());
  cf::BranchOp::create(*this, Header, Initial);
  setInsertionPointToEnd(Header);
  cf::CondBranchOp::create(*this, Continues(Variables), Trip, After);
  setInsertionPointToEnd(Trip);
  cf::BranchOp::create(*this, Header, Body(Variables));
  setInsertionPointToEnd(After);
  return Variables;
}

// With several returns, LLVM would merge them into a phi of structs, through
// which it cannot thread an inlined call's test of the error code.
void Emitter::leave(ValueRange Results) {
  if (!Exit) {
    InsertionGuard Guard(*this);
    Exit = createBlock(
        &Function.getBody(), Function.getBody().end(), Results.getTypes(),
        SmallVector<Location>(Results.size(), Function.getLoc()));
    func::ReturnOp::create(*this, Function.getLoc(), Exit->getArguments());
  }
  cf::BranchOp::create(*this, Exit, Results);
}

void Emitter::log(Value Text, Value Length) {
  OperationState Syscall(getLoc(), "sbf.sol_log_");
  Syscall.addOperands({Text, Length});
  OpBuilder::create(Syscall);
}

/// A name for `File` that says nothing of where the program's folder is.
static StringRef hideFolder(StringRef File, Location Program) {
  auto Main = dyn_cast<FileLineColRange>(Program);
  StringRef Folder = Main ? Main.getFilename().getValue() : "";
  bool IsBelow = File.consume_front(Folder.take_front(Folder.rfind('/') + 1));
  return IsBelow && !File.starts_with("/") && !File.starts_with("../")
             ? File
             : llvm::sys::path::filename(File);
}

void Emitter::returnError(Value Code) {
  if (Shared.Options.LogErrors)
    getLoc()->walk([&](Location Part) {
      if (auto Place = dyn_cast<FileLineColRange>(Part)) {
        StringRef File =
            hideFolder(Place.getFilename(), Function->getParentOp()->getLoc());
        std::string Text =
            ("error at " + File + ":" + Twine(Place.getStartLine())).str();
        log(addressOfData(Text), constant(static_cast<int64_t>(Text.size())));
      }
      return WalkResult::advance();
    });
  Values Results = {Code};
  for (Type T : Function.getResultTypes().drop_front())
    Results.push_back(LLVM::PoisonOp::create(*this, T));
  leave(Results);
}

Block *Emitter::getFailure(ErrorAttr Error) {
  uint64_t Code = Error.getCode();
  Shared.Errors.emplace(Code, Error);
  Block *&Failure = Failures[Code];
  if (!Failure || Shared.Options.LogErrors) {
    InsertionGuard Guard(*this);
    Failure = Exit ? createBlock(Exit)
                   : createBlock(&Function.getBody(), Function.getBody().end());
    returnError(constant(static_cast<int64_t>(Code)));
  }
  return Failure;
}

void Emitter::continueIf(Value Condition, Block *Otherwise, int32_t Odds) {
  if (matchPattern(Condition, m_One()))
    return;
  Block *Next = addBlock();
  cf::CondBranchOp::create(*this, Condition, Next, Otherwise, ValueRange(),
                           ArrayRef<int32_t>{Odds, 1});
  setInsertionPointToEnd(Next);
}

void Emitter::require(Value Condition, ErrorAttr Error) {
  if (!matchPattern(Condition, m_One()))
    continueIf(Condition, getFailure(Error), OddsOfSuccess);
}
