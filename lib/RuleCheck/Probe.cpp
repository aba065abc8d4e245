//===- Probe.cpp - Builds a rule's pattern at drawn types -----------------===//

#include "Probe.h"

#include "Chooser.h"
#include "Dialect/Legalize/Transforms/Match.h"
#include "Dialect/Legalize/Transforms/Pieces.h"
#include "Interfaces/MemoryAccess.h"

using namespace mlir;
using namespace sbf::check;
using namespace sbf::legalize;

/// Room for the longest access that a rule does inline, at several offsets.
constexpr unsigned MemoryBytes = 256;

std::vector<Variant> sbf::check::getVariants(Operation *Pattern,
                                             const Mentions &Hints,
                                             const Samples &Known) {
  SmallString<32> Storage;
  SmallVector<StringRef> Keys;
  std::vector<Variant> Variants;
  auto Any = dyn_cast<AnyOp>(Pattern);
  bool AsksAttributes = Hints.Functions.contains("attribute");
  if (Any) {
    llvm::append_range(Keys, Any.getNames().getAsValueRange<StringAttr>());
  } else {
    Variants.push_back({getRuleKey(Pattern, Storage).str(), Pattern});
    if (AsksAttributes)
      Keys.push_back(getRuleKey(Pattern, Storage));
  }
  for (StringRef Key : Keys) {
    for (const Sample &Found : Known.find(Key))
      if (!Found.IsFlagged || AsksAttributes)
        Variants.push_back({Key.str(), Found.Op, Found.IsElementwise});
    if (Any && Known.find(Key).empty() && !matchesAnyShape(Any))
      Variants.push_back({Key.str()});
  }
  return Variants;
}

namespace {

/// What the types and values of one pattern, or of a sample, have become.
struct Scope {
  explicit Scope(const Rule *Of) : Of(Of) {}

  const Rule *Of;
  llvm::SmallDenseMap<Type, Type> Types;
  llvm::SmallDenseMap<Value, Value> Values;
};

class ProbeBuilder {
public:
  ProbeBuilder(RuleBook &Book, const Samples &Known, const Recipe &From,
               Location Loc)
      : Book(Book), Known(Known), From(From), Build(Loc, Loc.getContext()),
        Draw(Loc.getContext(), *From.Hints, From.Seed), Rival(From.Rival) {}

  std::optional<Probe> run();

private:
  bool isGeneric(const Scope &In, Type T) const {
    return In.Of ? In.Of->Set->Examples.contains(T) : Samples::isGeneric(T);
  }
  Type resolve(Scope &In, Type Example);
  Value constant(const APInt &Number) {
    return LLVM::ConstantOp::create(
        Build, Build.getIntegerType(Number.getBitWidth()), Number);
  }
  Value locate(Value Offset) {
    return LLVM::GEPOp::create(Build, Record.getType(), Build.getI8Type(),
                               Record, Offset);
  }
  Value addField(std::vector<Field> &Fields, Location Loc, Type T);
  Type getStoredType(Type T) { return Build.getIntegerType(getBitCount(T)); }

  Value load(Location Loc, Type T);
  Value loadShaped(Location Loc, IntegerType T);
  Value loadAddress(Location Loc, bool IsArgumentList);
  void store(Value Result);
  Value observe(Value Result);

  Value buildConstant(Scope &In, Operation *Pattern);
  Value buildOperand(Scope &In, OpOperand &Use, const Variant &Made,
                     Value Other);
  Operation *create(const Variant &Made, ValueRange Operands, TypeRange Types);
  Operation *buildOp(Scope &In, Operation *Pattern, const Variant &Made,
                     Operation *Other);

  RuleBook &Book;
  const Samples &Known;
  const Recipe &From;
  ImplicitLocOpBuilder Build;
  Chooser Draw;
  Scope Rival;
  Probe Result;
  Value Record;
  /// The lanes of an elementwise sample, or 0 if it stays scalar.
  unsigned Lanes = 0;
  /// The first word is the status.
  unsigned End = 8;
};

} // namespace

Type ProbeBuilder::resolve(Scope &In, Type Example) {
  if (Type Bound = In.Types.lookup(Example))
    return Bound;
  Type T = Example;
  auto Vector = dyn_cast<VectorType>(Example);
  if (Lanes && (isGeneric(In, Example) || Example.isInteger(1))) {
    T = VectorType::get(
        Lanes, Example.isInteger(1) ? Example : Draw.drawLaneType(Example));
  } else if (Vector && !In.Of) {
    Type &Element = In.Types[Vector.getElementType()];
    if (!Element)
      Element = isGeneric(In, Vector.getElementType())
                    ? Draw.drawLaneType(Vector.getElementType())
                    : Vector.getElementType();
    T = VectorType::get(Draw.drawLanes(), Element);
  } else if (isGeneric(In, Example)) {
    T = Draw.drawType(Example);
  } else if (isa<LLVM::LLVMStructType>(Example)) {
    T = LLVM::LLVMStructType::getLiteral(
        Example.getContext(),
        llvm::map_to_vector(getMembers(Example),
                            [&](Type Member) { return resolve(In, Member); }));
  }
  return In.Types[Example] = T;
}

//===--- The record -------------------------------------------------------===//

Value ProbeBuilder::addField(std::vector<Field> &Fields, Location Loc, Type T) {
  Fields.push_back({Loc, T, End});
  End += llvm::alignTo(getBitCount(T), 64) / 8;
  return locate(constant(APInt(64, Fields.back().Offset)));
}

Value ProbeBuilder::load(Location Loc, Type T) {
  if (isAggregate(T)) {
    Value Whole = LLVM::PoisonOp::create(Build, T);
    for (auto [Index, Member] : llvm::enumerate(getMembers(T)))
      Whole = LLVM::InsertValueOp::create(Build, Whole, load(Loc, Member),
                                          int64_t(Index));
    return Whole;
  }
  Value Bits = LLVM::LoadOp::create(Build, getStoredType(T),
                                    addField(Result.Inputs, Loc, T), 1);
  if (isa<LLVM::LLVMPointerType>(T))
    return LLVM::IntToPtrOp::create(Build, T, Bits);
  return isa<IntegerType>(T) ? Bits : LLVM::BitcastOp::create(Build, T, Bits);
}

Value ProbeBuilder::loadShaped(Location Loc, IntegerType T) {
  Shape Known = Draw.drawShape(T.getWidth());
  bool IsExtension =
      Known.Is == Shape::ZeroExtended || Known.Is == Shape::SignExtended;
  Value Raw = load(
      Loc, IsExtension ? Build.getIntegerType(Known.Number.getZExtValue()) : T);
  Result.Inputs.back().Known = Known;
  switch (Known.Is) {
  case Shape::Any:
    return Raw;
  case Shape::Constant:
    return constant(Known.Number);
  case Shape::ZeroExtended:
    return LLVM::ZExtOp::create(Build, T, Raw);
  case Shape::SignExtended:
    return LLVM::SExtOp::create(Build, T, Raw);
  case Shape::AtMost:
    return LLVM::UMinOp::create(Build, Raw, constant(Known.Number));
  case Shape::AtLeast:
    return LLVM::UMaxOp::create(Build, Raw, constant(Known.Number));
  case Shape::Masked:
    return LLVM::AndOp::create(Build, Raw, constant(Known.Number));
  case Shape::WithBits:
    return LLVM::OrOp::create(Build, Raw, constant(Known.Number));
  }
  llvm_unreachable("every shape is handled");
}

Value ProbeBuilder::loadAddress(Location Loc, bool IsArgumentList) {
  Value Address = locate(load(Loc, Build.getI64Type()));
  Result.Inputs.back().IsAddress = true;
  Result.MemorySize = MemoryBytes;
  if (!IsArgumentList)
    return Address;
  Value List = LLVM::AllocaOp::create(Build, Record.getType(), Record.getType(),
                                      constant(APInt(64, 1)), 8);
  LLVM::StoreOp::create(Build, Address, List);
  return List;
}

void ProbeBuilder::store(Value V) {
  Type T = V.getType();
  if (isAggregate(T)) {
    for (int64_t Index : llvm::seq<int64_t>(getMembers(T).size()))
      store(LLVM::ExtractValueOp::create(Build, V, Index));
    return;
  }
  if (isa<LLVM::LLVMPointerType>(T))
    V = LLVM::PtrToIntOp::create(Build, getStoredType(T), V);
  else if (!isa<IntegerType>(T))
    V = LLVM::BitcastOp::create(Build, getStoredType(T), V);
  LLVM::StoreOp::create(Build, V, addField(Result.Outputs, Build.getLoc(), T),
                        1);
}

/// As much of a result as a program may rely on, or does in this probe.
Value ProbeBuilder::observe(Value V) {
  auto T = dyn_cast<IntegerType>(V.getType());
  if (!T)
    return V;
  auto Compare = [&](LLVM::ICmpPredicate P) -> Value {
    return LLVM::ICmpOp::create(Build, P, V, constant(APInt(T.getWidth(), 0)));
  };
  if (From.Root->Key == "@bcmp" ||
      (From.Hints->Functions.contains("only_tested") && Draw.oneIn(2)))
    return Compare(LLVM::ICmpPredicate::ne);
  if (From.Root->Key != "@memcmp")
    return V;
  store(Compare(LLVM::ICmpPredicate::slt));
  return Compare(LLVM::ICmpPredicate::sgt);
}

//===--- The pattern ------------------------------------------------------===//

Value ProbeBuilder::buildConstant(Scope &In, Operation *Pattern) {
  Type T = resolve(In, Pattern->getResult(0).getType());
  std::optional<APInt> Number = getConstant(Pattern->getResult(0));
  if (auto Const = dyn_cast<ConstOp>(Pattern)) {
    Surroundings Nothing;
    Match Evaluator(Book, *In.Of, Pattern, Nothing);
    for (auto [Example, Actual] : In.Types)
      Evaluator.bind(Example, Actual);
    for (auto [Example, Actual] : In.Values)
      Evaluator.bind(Example, Actual);
    Number = Evaluator.evaluate(Const, Const.getValue(), Const.getInputs());
  }
  if (!Number)
    return Build.clone(*Pattern)->getResult(0);
  return isa<IntegerType>(T) ? constant(Number->sextOrTrunc(getBitCount(T)))
                             : nullptr;
}

static bool isAddress(OpOperand &Use, const Variant &Made) {
  Operation *Model = Made.Model;
  if (!Model)
    return isa<LLVM::LLVMPointerType>(Use.get().getType());
  if (isa<LLVM::StoreOp>(Model))
    return Use.getOperandNumber() == 1;
  if (isa<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(Model))
    return Use.getOperandNumber() == 0;
  return !isMemoryEffectFree(Model);
}

/// `Other` is the value in the same place of the rival's pattern, if any.
Value ProbeBuilder::buildOperand(Scope &In, OpOperand &Use, const Variant &Made,
                                 Value Other) {
  Value Pattern = Use.get();
  if (Value Earlier = In.Values.lookup(Pattern))
    return Earlier;
  auto BuildInner = [&](Scope &Where, Value V, Operation *Twin) -> Value {
    Operation *Op = V.getDefiningOp();
    if (isa<ConstOp, LLVM::ConstantOp>(Op))
      return buildConstant(Where, Op);
    std::vector<Variant> Ways = getVariants(Op, *From.Hints, Known);
    Operation *New =
        Ways.empty() ? nullptr
                     : buildOp(Where, Op, Ways[Draw.below(Ways.size())], Twin);
    return New ? New->getResult(cast<OpResult>(V).getResultNumber()) : nullptr;
  };
  Operation *Twin = Other ? Other.getDefiningOp() : nullptr;
  Value New;
  if (Pattern.getDefiningOp()) {
    New = BuildInner(In, Pattern, Twin);
    return In.Values[Pattern] = New;
  }

  Type T = resolve(In, Pattern.getType());
  Value Sampled = Made.Model && Made.Model != Use.getOwner()
                      ? Made.Model->getOperand(Use.getOperandNumber())
                      : nullptr;
  if (Sampled && Sampled.getDefiningOp<LLVM::ConstantOp>()) {
    New = Build.clone(*Sampled.getDefiningOp())->getResult(0);
  } else if (Twin) {
    if (isGeneric(Rival, Other.getType()))
      Rival.Types.try_emplace(Other.getType(), T);
    New = BuildInner(Rival, Other, nullptr);
  } else if (Value Shared = Other ? Rival.Values.lookup(Other) : nullptr) {
    New = Shared;
  } else if (isa<LLVM::LLVMPointerType>(T) && isAddress(Use, Made)) {
    New = loadAddress(Pattern.getLoc(), Made.Key == "llvm.va_arg");
  } else if (auto Integer = dyn_cast<IntegerType>(T)) {
    New = loadShaped(Pattern.getLoc(), Integer);
  } else {
    New = load(Pattern.getLoc(), T);
  }
  if (!New || New.getType() != T)
    return nullptr;
  if (Other)
    Rival.Values.try_emplace(Other, New);
  return In.Values[Pattern] = New;
}

Operation *ProbeBuilder::create(const Variant &Made, ValueRange Operands,
                                TypeRange Types) {
  StringRef Key = Made.Key;
  if (Key.starts_with("@")) {
    auto Callee = FlatSymbolRefAttr::get(Build.getContext(), Key.drop_front());
    if (Book.lookup(Key).Definition)
      return UseOp::create(Build, Types, Callee, Operands, ArrayAttr());
    Result.Callee = Callee.getAttr();
    return Types.size() > 1
               ? nullptr
               : LLVM::CallOp::create(Build, Types, Callee, Operands);
  }
  if (Operation *Model = Made.Model)
    return Build.insert(Operation::create(
        Build.getLoc(), Model->getName(), Types, Operands,
        Model->getRawDictionaryAttrs(), Model->getPropertiesStorage(), {}, 0));
  if (!Build.getContext()->isOperationRegistered(Key))
    return LLVM::CallIntrinsicOp::create(Build, Types, Build.getStringAttr(Key),
                                         Operands, LLVM::FastmathFlagsAttr());
  OperationState Bare(Build.getLoc(), Key, Operands, Types);
  if (Bare.name.hasInterface<sbf::MemoryAccessOpInterface>())
    Bare.addAttribute("offset", Build.getI64IntegerAttr(Draw.below(16)));
  return Build.OpBuilder::create(Bare);
}

Operation *ProbeBuilder::buildOp(Scope &In, Operation *Pattern,
                                 const Variant &Made, Operation *Other) {
  unsigned Count = Pattern->getNumOperands();
  if (Made.Model && Made.Model->getNumOperands() != Count)
    return nullptr;
  if (Other && Other->getNumOperands() != Count)
    Other = nullptr;
  // The rival may match with the operands the other way round.
  bool Swap = Other && Count == 2 && Draw.oneIn(3);
  SmallVector<Value> Operands;
  for (OpOperand &Use : Pattern->getOpOperands())
    if (!Operands.emplace_back(buildOperand(
            In, Use, Made,
            Other ? Other->getOperand(Use.getOperandNumber() ^ Swap)
                  : nullptr)))
      return nullptr;
  Operation *Op =
      create(Made, Operands,
             llvm::map_to_vector(Pattern->getResultTypes(),
                                 [&](Type T) { return resolve(In, T); }));
  if (!Op || failed(Op->getName().verifyInvariants(Op)))
    return nullptr;
  // Neither verifier sees these, which the translation between them drops.
  if (isa<LLVM::FPExtOp, LLVM::FPTruncOp>(Op) &&
      Operands[0].getType() == Op->getResult(0).getType())
    return nullptr;
  for (auto [Example, Actual] :
       llvm::zip(Pattern->getResults(), Op->getResults()))
    In.Values[Example] = Actual;
  return Op;
}

std::optional<Probe> ProbeBuilder::run() {
  MLIRContext *Context = Build.getContext();
  Result.Function = LLVM::LLVMFuncOp::create(
      Build, "probe",
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(Context),
                                  {LLVM::LLVMPointerType::get(Context)}));
  Build.setInsertionPointToStart(Result.Function->addEntryBlock(Build));
  Record = Result.Function->getArgument(0);

  const Variant &Made = *From.Root;
  bool IsSample = !From.Pattern || matchesAnyShape(From.Pattern->Root);
  if (IsSample && Made.IsElementwise && From.Seed >= Chooser::UsualWidthCount &&
      (!From.Pattern || Draw.oneIn(2)))
    Lanes = Draw.drawLanes();
  Scope Own(IsSample ? nullptr : From.Pattern);
  Operation *Root = buildOp(Own, IsSample ? Made.Model : From.Pattern->Root,
                            Made, From.Rival ? From.Rival->Root : nullptr);
  if (!Root || Book.hasFailed())
    return std::nullopt;
  for (Value V : Root->getResults())
    store(observe(V));
  LLVM::ReturnOp::create(Build, ValueRange());

  Result.Root = Root;
  Result.Name = Made.Key;
  if (auto Compare = dyn_cast<LLVM::ICmpOp>(Root))
    Result.Name += " " + stringifyEnum(Compare.getPredicate()).str();
  else if (auto Compare = dyn_cast<LLVM::FCmpOp>(Root))
    Result.Name += " " + stringifyEnum(Compare.getPredicate()).str();
  else if (auto Update = dyn_cast<LLVM::AtomicRMWOp>(Root))
    Result.Name += " " + stringifyEnum(Update.getBinOp()).str();
  Result.Signature =
      Build.getFunctionType(Root->getOperandTypes(), Root->getResultTypes());
  Result.MemoryOffset = End;
  return std::move(Result);
}

std::optional<Probe> Probe::build(RuleBook &Book, const Samples &Known,
                                  const Recipe &From) {
  Location Loc = From.Pattern ? From.Pattern->Op->getLoc()
                              : UnknownLoc::get(From.Root->Model->getContext());
  // A draw that makes no sense is no one's error.
  ScopedDiagnosticHandler Quiet(Loc.getContext(), [](Diagnostic &) {});
  std::optional<Probe> Built = ProbeBuilder(Book, Known, From, Loc).run();
  Book.forgetFailure();
  return Built;
}
