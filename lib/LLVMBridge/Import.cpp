//===- Import.cpp - LLVM IR to the LLVM dialect and sbf ops ---------------===//

#include "mlir/Target/LLVMIR/Import.h"
#include "Conversion/LLVMToSBF/LLVMToSBF.h"
#include "Dialect/SBF/IR/SBFOps.h"
#include "LLVMBridge/LLVMBridge.h"
#include "LLVMBridge/LoadFacts.h"
#include "LLVMBridge/Switches.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMIRToLLVMTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace mlir;

void sbf::registerLLVMBridge(DialectRegistry &Registry) {
  Registry.insert<DLTIDialect>();
  registerBuiltinDialectTranslation(Registry);
  registerLLVMDialectTranslation(Registry);
  registerLLVMDialectImport(Registry);
  registerLoadFacts(Registry);
}

/// Drops the hints that LLVM allows and MLIR's verifier does not.
static void dropEmptyWeights(llvm::Module &Module) {
  for (llvm::Function &Function : Module)
    for (llvm::Instruction &Step : llvm::instructions(Function))
      if (uint64_t Total; llvm::extractProfTotalWeight(Step, Total) && !Total)
        Step.setMetadata(llvm::LLVMContext::MD_prof, nullptr);
}

/// MLIR keeps these in attributes, so IR that is printed without locations
/// would still name their files, and scopes that no function has any more.
static void dropLoopLocations(llvm::Module &Module) {
  for (llvm::Function &Function : Module)
    for (llvm::BasicBlock &Block : Function)
      llvm::updateLoopMetadataDebugLocations(
          *Block.getTerminator(), [](llvm::Metadata *Operand) {
            return isa<llvm::DILocation>(Operand) ? nullptr : Operand;
          });
}

/// Without `!noundef` a load may really be out of its range, which makes it
/// poison. The rules take a range for the truth.
static void dropSpeculativeRanges(llvm::Module &Module) {
  for (llvm::Function &Function : Module)
    for (llvm::Instruction &Step : llvm::instructions(Function))
      if (!Step.hasMetadata(llvm::LLVMContext::MD_noundef))
        Step.setMetadata(llvm::LLVMContext::MD_range, nullptr);
}

/// MLIR has no atomic update of more than a word. A program has one thread.
static void lowerWideUpdates(llvm::Module &Module) {
  for (llvm::Function &Function : Module)
    for (auto &Step : llvm::make_early_inc_range(llvm::instructions(Function)))
      if (auto *Update = dyn_cast<llvm::AtomicRMWInst>(&Step);
          Update && Update->getType()->getPrimitiveSizeInBits() > 64)
        llvm::lowerAtomicRMWInst(Update);
}

/// MLIR exports a table of pointers or structs by copying all of it for each
/// entry. This gives the same bytes in short rows, so that the copies are
/// small.
static llvm::Constant *splitIntoRows(llvm::Constant *Data) {
  constexpr size_t RowLength = 256;
  if (!isa<llvm::ConstantArray, llvm::ConstantStruct>(Data))
    return Data;
  SmallVector<llvm::Constant *> Members;
  for (llvm::Value *Member : Data->operand_values())
    Members.push_back(cast<llvm::Constant>(Member));
  if (auto *Struct = dyn_cast<llvm::StructType>(Data->getType())) {
    llvm::transform(Members, Members.begin(), splitIntoRows);
    return llvm::equal(Members, Data->operand_values())
               ? Data
               : llvm::ConstantStruct::getAnon(Members, Struct->isPacked());
  }
  if (Members.size() <= RowLength)
    return Data;
  SmallVector<llvm::Constant *> Rows;
  for (size_t Start = 0; Start < Members.size(); Start += RowLength) {
    auto Row = ArrayRef(Members).drop_front(Start).take_front(RowLength);
    Rows.push_back(llvm::ConstantArray::get(
        llvm::ArrayType::get(Row.front()->getType(), Row.size()), Row));
  }
  return llvm::ConstantStruct::getAnon(Rows);
}

/// MLIR takes assembly that is not volatile to touch no memory, and would drop
/// or merge it.
static void markMemoryAccess(LLVM::InlineAsmOp Assembly) {
  StringRef Constraints = Assembly.getConstraints();
  if (Constraints.contains('*') || Constraints.contains("~{memory}"))
    Assembly.setHasSideEffects(true);
}

/// The importer gives assembly without outputs a result of the type void.
static void dropVoidResult(LLVM::InlineAsmOp Assembly) {
  if (!Assembly.getRes() ||
      !isa<LLVM::LLVMVoidType>(Assembly.getRes().getType()))
    return;
  OpBuilder Builder(Assembly);
  LLVM::InlineAsmOp::create(Builder, Assembly.getLoc(), TypeRange(),
                            Assembly->getOperands(), Assembly->getAttrs());
  Assembly.erase();
}

/// The importer moves a debug record up to the definition of its value, which
/// may be long before the variable is assigned it, and drops a record that
/// combines values, which leaves the one before in force. So each record gets
/// a `freeze` where it stands, to be its value until the import is done.
static void pinDebugRecords(llvm::Function &Function) {
  using namespace llvm;
  std::optional<DominatorTree> Dominance;
  // Unlike an instruction, a record may name a value that does not dominate it.
  auto IsAvailable = [&](llvm::Value *Held, Instruction &At) {
    if (!Dominance)
      Dominance.emplace(Function);
    return Dominance->dominates(Held, &At);
  };
  for (Instruction &Next : instructions(Function)) {
    SmallVector<DbgVariableRecord *> Records =
        map_to_vector(filterDbgVars(Next.getDbgRecordRange()),
                      [](DbgVariableRecord &Record) { return &Record; });
    for (DbgVariableRecord *Record : Records) {
      llvm::Value *Held;
      if (Record->hasArgList() || Record->isKillLocation() ||
          !IsAvailable(Record->getVariableLocationOp(0), Next)) {
        Held = PoisonValue::get(llvm::Type::getInt64Ty(Next.getContext()));
        if (Record->isDbgDeclare())
          Held = PoisonValue::get(PointerType::get(Next.getContext(), 0));
        Record->setExpression(const_cast<DIExpression *>(
            DIExpression::convertToUndefExpression(Record->getExpression())));
      } else {
        Held = Record->getVariableLocationOp(0);
      }
      Record->setRawLocation(
          ValueAsMetadata::get(new FreezeInst(Held, "", Next.getIterator())));
    }
  }
}

static void unpinDebugRecords(ModuleOp Module) {
  SmallVector<LLVM::FreezeOp> Pins;
  Module.walk([&](Operation *Op) {
    if (isa<LLVM::DbgValueOp, LLVM::DbgDeclareOp>(Op))
      Pins.push_back(Op->getOperand(0).getDefiningOp<LLVM::FreezeOp>());
  });
  for (LLVM::FreezeOp Pin : Pins) {
    Pin.replaceAllUsesWith(Pin.getVal());
    Pin.erase();
  }
}

OwningOpRef<ModuleOp> sbf::importFromLLVM(std::unique_ptr<llvm::Module> Module,
                                          MLIRContext &Context) {
  Context.loadDialect<DLTIDialect, LLVM::LLVMDialect, SBFDialect>();
  dropEmptyWeights(*Module);
  dropLoopLocations(*Module);
  dropSpeculativeRanges(*Module);
  lowerWideUpdates(*Module);
  for (llvm::GlobalVariable &Global : Module->globals())
    if (Global.hasInitializer() && !Global.hasAppendingLinkage())
      Global.replaceInitializer(splitIntoRows(Global.getInitializer()));
  // Its warnings are about how MLIR spells the IR, which no user can change.
  ScopedDiagnosticHandler Quiet(&Context, [](Diagnostic &Report) {
    return success(Report.getSeverity() != DiagnosticSeverity::Error);
  });
  auto Layout = StringAttr::get(&Context, Module->getDataLayoutStr());
  bool HasVariables = llvm::any_of(
      Module->debug_compile_units(), [](llvm::DICompileUnit *Unit) {
        return Unit->getEmissionKind() == llvm::DICompileUnit::FullDebug;
      });
  for (llvm::Function &Function : *Module)
    pinDebugRecords(Function);
  // Named structs would be shared by name with earlier imports in this context.
  OwningOpRef<ModuleOp> Imported = translateLLVMIRToModule(
      std::move(Module), &Context, /*emitExpensiveWarnings=*/false,
      /*dropDICompositeTypeElements=*/!HasVariables, /*loadAllDialects=*/false,
      /*preferUnregisteredIntrinsics=*/false, /*importStructsAsLiterals=*/true);
  if (!Imported)
    return nullptr;
  (*Imported)->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(), Layout);
  Imported->walk(markMemoryAccess);
  Imported->walk(dropVoidResult);
  expandWideSwitches(*Imported);
  unpinDebugRecords(*Imported);
  raiseSBFOps(*Imported);
  return Imported;
}
