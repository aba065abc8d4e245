//===- Migrations.cpp - Turns an account into its next version ------------===//
//
// In a migration, calling the next version's class converts the account in
// place. As in any call, each field is given once, unless the old version has
// it: then its bytes are moved, so a large table never passes through the
// stack. This file plans the moves, and sbf/migrations.py makes them.
//
//===----------------------------------------------------------------------===//

#include "FunctionBuilder.h"

using namespace sbf;
using namespace sbf::frontend;

namespace {
/// Where a field of the new version comes from.
struct Source {
  /// The position of the old field whose bytes it takes.
  std::optional<unsigned> Kept;
  /// Otherwise its value, which is encoded already if its size varies.
  Value Given;
};
} // namespace

/// Whether the bytes of any `Old` are a `New` that means the same.
static bool isKeptAs(const Type &Old, const Type &New) {
  return &Old == &New ||
         (Old.Kind == New.Kind && Old.Capacity && New.Capacity &&
          Old.Elements == New.Elements && *Old.Capacity <= *New.Capacity);
}

/// The old field that `V` is, if it is one that is used in place.
static std::optional<unsigned> findOldField(const Value &Old, const Value &V) {
  auto Field = V.IR ? V.IR.getDefiningOp<kernel::FieldOp>() : nullptr;
  if (Field && Field.getBase() == Old.IR)
    return Field.getPosition();
  return std::nullopt;
}

/// Fields that keep their order can be moved in place. Gives the positions of
/// the others, preferring small ones, since those go through the stack.
static llvm::SmallVector<unsigned>
findOutOfOrder(const Type &New, llvm::ArrayRef<Source> Sources) {
  llvm::SmallVector<unsigned> BySize, OutOfOrder;
  for (auto [Position, Each] : llvm::enumerate(Sources))
    if (Each.Kept)
      BySize.push_back(Position);
  llvm::stable_sort(BySize, [&](unsigned A, unsigned B) {
    return kernel::getSize(New.Elements[A]->Storage) >
           kernel::getSize(New.Elements[B]->Storage);
  });
  std::map<unsigned, unsigned> InOrder;
  for (unsigned Position : BySize) {
    unsigned From = *Sources[Position].Kept;
    auto Next = InOrder.upper_bound(Position);
    if ((Next == InOrder.end() || From < Next->second) &&
        (Next == InOrder.begin() || std::prev(Next)->second < From))
      InOrder.emplace(Position, From);
    else
      OutOfOrder.push_back(Position);
  }
  return OutOfOrder;
}

Value FunctionBuilder::runMigration(const Value &Old) {
  const Object &Migration = *Old.Ty->Class->getAttribute("_MIGRATION");
  if (Migration.is(Object::None))
    return refuse("nothing says how to migrate a '" + Old.Ty->Name +
                  "'; write @program.migration above a function from it to '" +
                  Old.Ty->Class->getAttribute("_NEXT")->Name + "'");
  Arguments Given{{Old}, {}};
  for (const Object *Parameter : Migration.getItems().drop_front())
    Given.Positional.push_back(followPath(Parameter->Name, /*IsRead=*/true));
  llvm::SaveAndRestore During(Migrating, &Old);
  return callFunction(Migration, nullptr, Given);
}

Value FunctionBuilder::constructAccount(const Type &New, const Node &Call) {
  if (!Migrating || Migrating->Ty->Class->getAttribute("_NEXT") != New.Class)
    return refuse(
        "an account is made by the constraint init(...) on a parameter, or by "
        "the @program.migration from the version before it");
  const Value &Old = *Migrating;
  Arguments Given = emitArguments(Call, &New);
  if (!Given.Positional.empty())
    return refuse(Given.Positional.front(),
                  "give each new field by name, as in 'limit=100'");

  llvm::SmallVector<Source> Sources(New.Elements.size());
  llvm::SmallVector<Parameter> Fields;
  for (auto [Position, Field] : llvm::enumerate(New.Class->getItems())) {
    if (Position < NumHiddenFields)
      continue;
    std::optional<unsigned> Same = Old.Ty->findField(Field->Name);
    if (Same && isKeptAs(*Old.Ty->Elements[*Same], *New.Elements[Position]))
      Sources[Position].Kept = Same;
    Fields.push_back({Field->Name, Sources[Position].Kept.has_value(),
                      /*ByPosition=*/false});
  }
  for (auto [Index, Argument] :
       llvm::enumerate(bind(New.Name, Given, Fields))) {
    if (!Argument)
      continue;
    unsigned Position = NumHiddenFields + Index;
    std::optional<unsigned> Renamed = findOldField(Old, *Argument);
    if (Renamed &&
        !isKeptAs(*Old.Ty->Elements[*Renamed], *New.Elements[Position]))
      Renamed.reset();
    Sources[Position] = {Renamed, *Argument};
  }
  if (hasFailed())
    return makeNone();
  for (unsigned Position : findOutOfOrder(New, Sources))
    Sources[Position] = {std::nullopt,
                         detach(getField(Old, *Sources[Position].Kept))};

  // Where the next field starts in the data, if those so far have these sizes.
  auto Locate = [&](const Type &Account, const Values &Starts,
                    const Values &Sizes) {
    auto Offset = [&](unsigned Position) {
      return kernel::getFieldOffset(Account.Storage, Position);
    };
    unsigned Position = Starts.size();
    if (Position <= NumHiddenFields)
      return makeInt(Position ? Offset(Position) - Offset(1) : 0);
    uint64_t Padding = Offset(Position) - Offset(Position - 1) -
                       kernel::getSize(Account.Elements[Position - 1]->Storage);
    return compute(Arithmetic::Add, Starts.back(),
                   compute(Arithmetic::Add, Sizes.back(), makeInt(Padding)));
  };
  Values OldStarts, OldSizes;
  for (auto [Position, Field] : llvm::enumerate(Old.Ty->Elements)) {
    OldStarts.push_back(Locate(*Old.Ty, OldStarts, OldSizes));
    OldSizes.push_back(Field->getFixedSize()
                           ? makeInt(*Field->getFixedSize())
                           : getLength(wrapBytes(
                                 create<kernel::BytesViewOp>(
                                     create<kernel::FieldOp>(Old.IR, Position)),
                                 std::nullopt)));
  }

  Values Starts, Sizes, Moves, Writes;
  for (auto [Field, From] : llvm::zip(New.Elements, Sources)) {
    Value Start = Starts.emplace_back(Locate(New, Starts, Sizes));
    if (From.Kept) {
      Sizes.push_back(OldSizes[*From.Kept]);
      Moves.push_back(makeTuple({Start, OldStarts[*From.Kept], Sizes.back()}));
    } else if (Field->getFixedSize()) {
      Sizes.push_back(makeInt(*Field->getFixedSize()));
    } else {
      // An empty list may have more room than the stack.
      bool IsEmpty = Field->is(Type::Vector) && From.Given.is(Type::List) &&
                     From.Given.countItems() == 0;
      Value Bytes = IsEmpty ? encodeAs(*Types.getInteger(32, false), makeInt(0))
                            : encodeAs(*Field, From.Given);
      Sizes.push_back(getLength(Bytes));
      Writes.push_back(makeTuple({Start, Bytes}));
    }
  }
  if (hasFailed())
    return makeNone();

  Value Account = viewAccount(New, create<kernel::AddressOfOp>(Old.IR));
  mark(Effect::Close, Old.IR);
  callLibrary("migrations.rearrange", {Account, import(*Old.Ty->Class),
                                       makeTuple(Moves), makeTuple(Writes)});
  for (auto [Position, From] : llvm::enumerate(Sources))
    if (Position >= NumHiddenFields && !From.Kept && !hasFailed() &&
        New.Elements[Position]->getFixedSize())
      store(create<kernel::FieldOp>(Account.IR, Position),
            *New.Elements[Position], From.Given, Effect::Initialise,
            "'" + New.Name + "." + New.Class->getItems()[Position]->Name + "'");
  return Account;
}
