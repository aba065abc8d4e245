//===- Places.cpp - What each reference and view can point to -------------===//

#include "Places.h"

#include "Types.h"

using namespace sbf;
using namespace sbf::frontend;
using mlir::Value;

bool Place::mayOverlap(const Place &Other) const {
  return Root == Other.Root &&
         llvm::all_of(llvm::zip(Path, Other.Path), [](auto Steps) {
           auto [Mine, Theirs] = Steps;
           return Mine == Theirs || Mine == Any || Theirs == Any;
         });
}

static bool isIndexed(mlir::Type Ty) {
  return llvm::isa<kernel::ArrayType, kernel::VectorType>(Ty);
}

bool Place::follows(const Place &Other, size_t OwnSteps) const {
  if (Root != Other.Root)
    return false;
  for (auto [Depth, Steps] : llvm::enumerate(llvm::zip(Path, Other.Path))) {
    auto [Mine, Theirs] = Steps;
    if (Mine == Any || Theirs == Any) {
      if (Mine != 0 && Path.size() - Depth <= OwnSteps)
        return true;
    } else if (Mine != Theirs) {
      return Mine > Theirs && !llvm::isa<kernel::UnionType>(getType(Depth));
    }
  }
  return false;
}

mlir::Type Place::getType(size_t Depth) const {
  auto Ref = llvm::dyn_cast<kernel::RefType>(Root.getType());
  mlir::Type Ty = Ref ? Ref.getPointee() : Root.getType();
  for (int64_t Step : llvm::ArrayRef(Path).take_front(Depth))
    Ty = kernel::getParts(Ty)[isIndexed(Ty) ? 0 : Step];
  return Ty;
}

Place Place::forgetIndices() const {
  Place Result = *this;
  for (auto [Depth, Step] : llvm::enumerate(Result.Path))
    if (isIndexed(getType(Depth)))
      Step = Any;
  return Result;
}

Value frontend::getContainer(Value Part) {
  mlir::Operation *Op = Part.getDefiningOp();
  return llvm::isa_and_nonnull<kernel::FieldOp, kernel::ElementOp,
                               kernel::PayloadOp>(Op)
             ? Op->getOperand(0)
             : Value();
}

size_t frontend::countOwnSteps(Value Pointer, Value Other) {
  for (size_t Steps = 0; Pointer; Pointer = getContainer(Pointer), ++Steps)
    for (Value Outer = Other; Outer; Outer = getContainer(Outer))
      if (Outer == Pointer)
        return Steps;
  return SIZE_MAX;
}

/// The header is an account's first field; see sbf/accounts.py.
bool Place::isHeaderField(llvm::StringRef Name) const {
  auto Header = Path.size() == 2
                    ? llvm::dyn_cast<kernel::StructType>(getType(1))
                    : nullptr;
  return Header && Header.getName() == "_Header" &&
         Header.getFieldNames()[Path[1]] == Name;
}

bool Place::isAccountData() const {
  return !Path.empty() && Path.front() >= NumHiddenFields;
}

Place Place::descend(llvm::ArrayRef<int64_t> Steps) const {
  Place Result = *this;
  llvm::append_range(Result.Path, Steps);
  return Result;
}

std::optional<unsigned> Place::getParameter() const {
  if (auto Argument = llvm::dyn_cast<mlir::BlockArgument>(Root))
    return Argument.getArgNumber();
  return std::nullopt;
}

bool Place::isLocal() const {
  return llvm::isa_and_nonnull<kernel::AllocOp, kernel::CallOp>(
      Root.getDefiningOp());
}

static bool pointsToFixedBytes(Value Pointer) {
  auto Ref = llvm::dyn_cast<kernel::RefType>(Pointer.getType());
  return Ref && llvm::isa<kernel::FixedBytesType, kernel::PubkeyType>(
                    Ref.getPointee());
}

bool Place::mayBeTemporaryBytes() const {
  return getParameter() && pointsToFixedBytes(Root);
}

Value frontend::getPassedBytes(Value Ref) {
  auto At = Ref.getDefiningOp<kernel::RefAtOp>();
  if (!At || !pointsToFixedBytes(Ref))
    return nullptr;
  auto Address = At.getAddress().getDefiningOp<kernel::AddressOfOp>();
  return Address && llvm::isa<kernel::BytesType>(Address.getInput().getType())
             ? Address.getInput()
             : Value();
}

PlaceAnalysis::PlaceAnalysis(kernel::FuncOp Function, ResultLookup GetResult) {
  for (Value Argument : Function.getArguments())
    if (llvm::isa<kernel::RefType, kernel::BytesType>(Argument.getType()))
      add(Argument, {{Argument, {}}});
  for (mlir::Operation &Op : Function.getOps())
    visit(&Op, GetResult);
  while (!Pending.empty())
    visit(Pending.pop_back_val(), GetResult);
}

llvm::ArrayRef<Place> PlaceAnalysis::get(Value Pointer) const {
  if (Value View = getPassedBytes(Pointer))
    Pointer = View;
  auto Found = Places.find(Pointer);
  return Found == Places.end() ? llvm::ArrayRef<Place>() : Found->second;
}

llvm::SmallVector<Place> PlaceAnalysis::translate(const Place &InCallee,
                                                  kernel::CallOp Call) const {
  if (!InCallee.getParameter())
    return {InCallee};
  llvm::SmallVector<Place> Result;
  for (const Place &Passed : get(Call.getOperand(*InCallee.getParameter())))
    Result.push_back(Passed.descend(InCallee.Path));
  return Result;
}

void PlaceAnalysis::add(Value Pointer, llvm::SmallVector<Place> New) {
  for (const Place &Each : New)
    if (auto &Known = Places[Pointer]; !llvm::is_contained(Known, Each)) {
      Known.push_back(Each);
      Pending.insert(Pointer.user_begin(), Pointer.user_end());
    }
}

void PlaceAnalysis::visit(mlir::Operation *Op, ResultLookup GetResult) {
  auto Derive = [&](Value Result, Value From,
                    llvm::ArrayRef<int64_t> Steps = {}) {
    llvm::SmallVector<Place> New;
    for (const Place &Each : get(From))
      New.push_back(Each.descend(Steps));
    add(Result, std::move(New));
  };
  llvm::TypeSwitch<mlir::Operation *>(Op)
      .Case<kernel::AllocOp, kernel::TableOp, kernel::RefAtOp>([&](auto Root) {
        if (!getPassedBytes(Root))
          add(Root, {{Root, {}}});
      })
      .Case<kernel::FieldOp, kernel::PayloadOp>(
          [&](auto Part) { Derive(Part, Part.getBase(), Part.getPosition()); })
      .Case([&](kernel::ElementOp Element) {
        auto Index = Element.getIndex().getDefiningOp<kernel::ConstantOp>();
        bool IsKnown = Index && Index.getValue().isIntN(32);
        Derive(Element, Element.getBase(),
               IsKnown ? int64_t(Index.getValue().getZExtValue()) : Place::Any);
      })
      .Case<kernel::BytesViewOp, kernel::BytesSliceOp, kernel::ContentsOp>(
          [&](auto View) { Derive(View, Op->getOperand(0)); })
      .Case([&](mlir::arith::SelectOp Select) {
        Derive(Select, Select.getTrueValue());
        Derive(Select, Select.getFalseValue());
      })
      .Case([&](mlir::cf::BranchOp Branch) {
        for (auto [Argument, Passed] :
             llvm::zip(Branch.getDest()->getArguments(), Branch.getOperands()))
          Derive(Argument, Passed);
      })
      .Case([&](kernel::CallOp Call) {
        for (mlir::OpResult Result : Call.getResults()) {
          const ResultPlaces &Returned = GetResult(Result);
          if (llvm::isa<kernel::RefType>(Result.getType()) &&
              !Returned.IsReference)
            add(Result, {{Result, {}}});
          for (const Place &Viewed : Returned.Places)
            add(Result, translate(Viewed, Call));
        }
      });
}
