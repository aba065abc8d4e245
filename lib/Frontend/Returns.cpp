//===- Returns.cpp - The references that leave a function -----------------===//

#include "Dialect/Kernel/IR/Exports.h"
#include "FunctionChecker.h"

using namespace sbf;
using namespace sbf::frontend;
using mlir::Value;

static void addPlace(ResultPlaces &Result, const Place &New) {
  if (!llvm::is_contained(Result.Places, New))
    Result.Places.push_back(New);
}

void FunctionChecker::checkReturnedBytes(kernel::ReturnOp Return) {
  size_t NumCopiedOut =
      llvm::count_if(Return.getOperandTypes(), llvm::IsaPred<kernel::RefType>);
  for (mlir::OpOperand &Operand : Return->getOpOperands()) {
    mlir::OpOperand *Bytes = findBytesOperand(Operand);
    if (!Bytes)
      continue;
    // A view cannot outlive its frame. And a parameter may be the caller's
    // storage for another result, which is about to be overwritten.
    bool IsView = Bytes == &Operand;
    auto NeedsCopy = [&](const Place &Source) {
      if (!Source.getParameter())
        return IsView && !Source.Root.getDefiningOp<kernel::TableOp>();
      return NumCopiedOut > (IsView ? 0 : 1) ||
             (IsView && Source.mayBeTemporaryBytes());
    };
    llvm::ArrayRef<Place> Sources = Places.get(Operand.get());
    if (llvm::any_of(Sources, NeedsCopy))
      CopiedUses.insert(Bytes);
    else if (IsView)
      for (const Place &Source : Sources)
        addPlace(Result.Results[Operand.getOperandNumber()], Source);
  }
}

void FunctionChecker::checkReturnedStorage(kernel::ReturnOp Return) {
  llvm::SmallVector<Place> Earlier;
  for (mlir::OpOperand &Operand : Return->getOpOperands()) {
    if (findBytesOperand(Operand))
      continue;
    unsigned Position = Operand.getOperandNumber();
    ResultPlaces &Returned = Result.Results[Position];
    llvm::ArrayRef<Place> Sources = Places.get(Operand.get());
    for (const Place &Source : Sources) {
      if (!Source.isLocal()) {
        Returned.IsReference = true;
        addPlace(Returned, Source);
        continue;
      }
      NewResults.insert(Position);
      if (Use.Undeclared.contains(Source.Root))
        Errors.error(Return.getLoc(),
                     "this returns a list that has no declared "
                     "type; annotate it where it is made");
      if (llvm::any_of(Earlier, [&](const Place &Other) {
            return Other.mayOverlap(Source);
          }))
        Errors.error(Return.getLoc(), "two of these results may overlap; "
                                      "return a copy(...) of one");
    }
    llvm::append_range(Earlier, Sources);
    if (Returned.IsReference && NewResults.contains(Position))
      Errors.error(Return.getLoc(),
                   "this function returns a new value on one path and a "
                   "reference on another; return a copy(...) of the reference");
    // The caller's storage for a new result is about to be overwritten.
    if (llvm::any_of(
            Result.Results,
            [](const ResultPlaces &Each) { return Each.IsReference; }) &&
        !NewResults.empty())
      Errors.error(Return.getLoc(),
                   "one result is a new value and another is a reference; "
                   "return a copy(...) of the reference");
  }
}

/// Fixed bytes that lie in the caller's storage need not be copied out, as with
/// a property that gives a key.
void FunctionChecker::returnBytesInPlace() {
  if (Function.getNumResults() != 1)
    return;
  ResultPlaces InPlace{/*IsReference=*/true, {}};
  for (kernel::ReturnOp Return : Function.getOps<kernel::ReturnOp>()) {
    Value View = getPassedBytes(Return.getOperand(0));
    if (!View || !View.getDefiningOp<kernel::BytesViewOp>() ||
        CopiedViews.contains(View))
      return;
    for (const Place &Source : Places.get(View)) {
      if (Source.isLocal() || Source.mayBeTemporaryBytes())
        return;
      addPlace(InPlace, Source);
    }
  }
  Result.Results.front() = InPlace;
}

void frontend::markChanges(kernel::FuncOp Export, const Summary &Known) {
  mlir::Builder Builder(Export.getContext());
  llvm::SetVector<mlir::Type> Replaced;
  for (const Change &Each : Known.Changes) {
    Export.setArgAttr(*Each.Target.getParameter(), kernel::ChangesAttr,
                      Builder.getUnitAttr());
    mlir::Type Changed = Each.Target.getType();
    if (Each.Kind == Effect::Replace)
      Replaced.insert(Changed);
    else if (auto Vector = llvm::dyn_cast_or_null<kernel::VectorType>(Changed);
             Vector && Each.Kind == Effect::Resize)
      Replaced.insert(Vector.getElementType());
  }
  Replaced.remove(nullptr);
  if (!Replaced.empty())
    Export->setAttr(kernel::ReplacesAttr,
                    Builder.getTypeArrayAttr(Replaced.getArrayRef()));
}

void frontend::returnAddresses(kernel::FuncOp Function, const Summary &Known,
                               llvm::ArrayRef<kernel::CallOp> Calls) {
  mlir::OpBuilder Builder(Function.getContext());
  mlir::Type Address = Builder.getType<mlir::LLVM::LLVMPointerType>();
  for (auto [Position, Returned] : llvm::enumerate(Known.Results)) {
    if (!Returned.IsReference)
      continue;
    auto Results = llvm::to_vector(Function.getResultTypes());
    mlir::Type Reference = std::exchange(Results[Position], Address);
    Function.setFunctionType(
        Builder.getFunctionType(Function.getArgumentTypes(), Results));
    Function.removeSignatureAttr();
    Function.removeParameterNamesAttr();
    for (kernel::ReturnOp Return : Function.getOps<kernel::ReturnOp>()) {
      Builder.setInsertionPoint(Return);
      Return.setOperand(
          Position, kernel::AddressOfOp::create(Builder, Return.getLoc(),
                                                Return.getOperand(Position)));
    }
    for (kernel::CallOp Call : Calls) {
      Builder.setInsertionPointAfter(Call);
      Value Output = Call.getResult(Position);
      Output.setType(Address);
      auto Cast =
          kernel::RefAtOp::create(Builder, Call.getLoc(), Reference, Output);
      Output.replaceAllUsesExcept(Cast, Cast);
    }
  }
}
