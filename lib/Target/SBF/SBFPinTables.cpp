//===- SBFPinTables.cpp - Makes a table's address an offset ---------------===//
//
// Where constants are mapped at 0, the first 32 KiB of them have addresses that
// fit the offset of a load. No relocation describes that field, so tables go in
// a section whose address the linker promises.
//
//===----------------------------------------------------------------------===//

#include "Platform/VM.h"
#include "SBFPasses.h"
#include "SBFTargetMachine.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {

struct SBFPinTables : ModulePass {
  static inline char ID = 0;
  SBFPinTables() : ModulePass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<TargetPassConfig>();
    Usage.setPreservesCFG();
  }
  bool runOnModule(Module &M) override;
};

} // namespace

/// The addresses in `Table` that have one index, which is not a constant.
static SmallVector<GetElementPtrInst *> findLookups(GlobalVariable &Table) {
  SmallVector<GetElementPtrInst *> Lookups;
  for (User *Use : Table.users())
    if (auto *Address = dyn_cast<GetElementPtrInst>(Use);
        Address && Address->getPointerOperand() == &Table &&
        !Address->hasAllConstantIndices() && !Address->use_empty() &&
        all_of(Address->users(), IsaPred<LoadInst, GetElementPtrInst>))
      Lookups.push_back(Address);
  return Lookups;
}

static void useAddress(GlobalVariable &Table, uint64_t Start) {
  for (GetElementPtrInst *Lookup : findLookups(Table)) {
    IRBuilder<> B(Lookup);
    Value *Offset = emitGEPOffset(&B, Table.getDataLayout(), Lookup,
                                  /*NoAssumptions=*/true);
    Lookup->replaceAllUsesWith(B.CreatePtrAdd(
        B.CreateIntToPtr(Offset, Lookup->getType()), B.getInt64(Start)));
    Lookup->eraseFromParent();
  }
}

bool SBFPinTables::runOnModule(Module &M) {
  // Only one object of a program has the entrypoint.
  auto Entry = find_if(M, [](const Function &F) {
    return SBF::isEntrypoint(F) && !F.isDeclaration() && F.hasExternalLinkage();
  });
  if (Entry == M.end() || !getSBFSubtarget(*this, *Entry).hasLowRodata())
    return false;

  constexpr uint64_t Room = 32'000;
  const Align MaxAlignment(16);
  const DataLayout &Layout = M.getDataLayout();
  SmallVector<std::pair<GlobalVariable *, uint64_t>> Tables;
  uint64_t End = 0;
  Align Start;
  for (GlobalVariable &Table : M.globals()) {
    if (Table.getSection() == sbf::vm::PinnedSection)
      return false;
    if (!Table.isConstant() || !Table.hasLocalLinkage() || Table.hasSection() ||
        Table.hasComdat() || Table.isThreadLocal() ||
        findLookups(Table).empty())
      continue;
    Align Own = Layout.getPreferredAlign(&Table);
    uint64_t Size = Layout.getTypeAllocSize(Table.getValueType());
    if (!Size || Own > MaxAlignment || alignTo(End, Own) + Size > Room)
      continue;
    Tables.emplace_back(&Table, alignTo(End, Own));
    End = Tables.back().second + Size;
    Start = std::max(Start, Own);
  }
  for (auto [Table, Offset] : Tables) {
    Table->setAlignment(Layout.getPreferredAlign(Table));
    Table->setSection(sbf::vm::PinnedSection);
    // A constant that can be merged would get a section of its own.
    Table->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    useAddress(*Table, Start.value() + Offset);
  }
  return !Tables.empty();
}

SBF_DEFINE_PASS(SBFPinTables, "sbf-pin-tables", "SBF pinning of tables")
