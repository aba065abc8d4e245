//===- Seeds.cpp - Finds roles whose addresses a caller can make equal ----===//
//
// Seeds are joined before they are hashed. So under `b"pool", name` the name
// "_vault" gives the address of `b"pool_vault"`.
//
//===----------------------------------------------------------------------===//

#include "ModuleBuilder.h"

#include <map>

using namespace sbf;
using namespace sbf::frontend;

namespace {
/// The byte strings that an account's seeds can be joined to.
struct Shape {
  /// The constant seeds at its start.
  std::string Role;
  /// Whether the seed after those can have any length.
  bool IsOpen = false;
  uint64_t Shortest = 0, Longest = 0;
  const AccountParameter *Account = nullptr;
};
} // namespace

constexpr uint64_t MaxSeedLength = 32;

/// Null if the path leads to an account, or to anything but a field.
static const Type *findType(const Callee &Instruction, llvm::StringRef Path) {
  const Type *Found = nullptr;
  llvm::StringRef Root = Path.split('.').first;
  if (size_t Position = Instruction.findParameter(Root);
      Position < Instruction.Parameters.size())
    Found = Instruction.Types[Position];
  for (const AccountParameter &Account : Instruction.Accounts)
    if (Account.isRootOf(Path))
      std::tie(Found, Root) =
          std::pair(Account.Ty, llvm::StringRef(Account.Name));
  for (llvm::StringRef Rest = Path.substr(Root.size() + 1);
       Found && !Rest.empty(); Rest = Rest.split('.').second) {
    std::optional<unsigned> Field = Found->findField(Rest.split('.').first);
    Found = Field ? Found->Elements[*Field] : nullptr;
  }
  return Found && !Found->IsAccount ? Found : nullptr;
}

static Shape measure(const Callee &Instruction, const AccountParameter &Account,
                     llvm::ArrayRef<const Object *> Seeds) {
  Shape Result;
  Result.Account = &Account;
  bool IsInRole = true;
  for (const Object *Seed : Seeds) {
    std::optional<uint64_t> Size = Seed->Data.size();
    if (Seed->is(Object::String)) {
      const Type *Ty =
          findType(Instruction, qualifyPath(Instruction, Account, Seed->Data));
      Size = Ty ? Ty->getFixedSize() : MaxSeedLength;
      Result.IsOpen |= std::exchange(IsInRole, false) && !Size;
    } else if (IsInRole) {
      Result.Role += Seed->Data;
    }
    Result.Shortest += Size.value_or(0);
    Result.Longest += Size.value_or(MaxSeedLength);
  }
  return Result;
}

void frontend::checkSeeds(llvm::ArrayRef<const Callee *> Instructions,
                          Reporter &Errors) {
  std::multimap<std::string, Shape> ByRole;
  for (const Callee *Instruction : Instructions)
    for (const AccountParameter &Account : Instruction->Accounts)
      if (const Object *Marker = Account.find("seeds");
          Marker && Marker->getAttribute("program")->is(Object::None)) {
        Shape Own = measure(*Instruction, Account,
                            Marker->getAttribute("seeds")->getItems());
        ByRole.emplace(Own.Role, Own);
      }
  for (const auto &[Role, Open] : ByRole) {
    if (!Open.IsOpen || Open.Account->find("may_collide"))
      continue;
    for (const auto &[Longer, Other] :
         llvm::make_range(ByRole.upper_bound(Role), ByRole.end())) {
      if (!llvm::StringRef(Longer).starts_with(Role))
        break;
      if (Other.Shortest <= Open.Longest && Open.Shortest <= Other.Longest)
        return Errors.error(
            Open.Account->Where->Loc,
            "seeds are joined, so a caller could give '" + Open.Account->Name +
                "' the address of '" + Other.Account->Name +
                "'; change the first seed of one, so that neither starts the "
                "other, or add unchecked.may_collide(\"reason\")");
    }
  }
}
