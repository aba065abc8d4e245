//===- SBFPasses.h - The back end's own passes ----------------------------===//

#ifndef SBF_LIB_TARGET_SBF_SBFPASSES_H
#define SBF_LIB_TARGET_SBF_SBFPASSES_H

#include "llvm/ADT/Twine.h"
#include "llvm/IR/DebugLoc.h"

namespace llvm {

class BasicBlock;
class Function;
class InstructionSelector;
class MachineFunction;
class Pass;
class PassRegistry;
class SBFSubtarget;

// INITIALIZE_PASS defines the second function of each pair.
#define SBF_PASSES(X)                                                          \
  X(SBFNumberLabels)                                                           \
  X(SBFSimplifyAssembly)                                                       \
  X(SBFCheckInput)                                                             \
  X(SBFPrepareCalls)                                                           \
  X(SBFLowerAllocas)                                                           \
  X(SBFPinTables)                                                              \
  X(SBFShapeComparisons)                                                       \
  X(SBFShapeArithmetic)                                                        \
  X(SBFLowerSwitches)                                                          \
  X(SBFExpandConditions)                                                       \
  X(SBFSplitReturns)                                                           \
  X(SBFSplitEdges)                                                             \
  X(SBFPreLegalizerCombiner)                                                   \
  X(SBFPostLegalizerCombiner)                                                  \
  X(SBFAssignBank)                                                             \
  X(SBFSimplifyBits)                                                           \
  X(SBFHoistExtensions)                                                        \
  X(SBFFoldAddresses)                                                          \
  X(SBFSinkCheapValues)                                                        \
  X(SBFSchedule)                                                               \
  X(SBFThreadJumps)                                                            \
  X(SBFKnownValues)                                                            \
  X(SBFHoistMoves)                                                             \
  X(SBFBlockLayout)                                                            \
  X(SBFRecordClobbers)                                                         \
  X(SBFBranchRelaxation)

#define SBF_DECLARE_PASS(Name)                                                 \
  Pass *create##Name##Pass();                                                  \
  void initialize##Name##Pass(PassRegistry &);
SBF_PASSES(SBF_DECLARE_PASS)
#undef SBF_DECLARE_PASS

/// Registers the pass class `Name` under the option `Flag`.
#define SBF_DEFINE_PASS(Name, Flag, Description)                               \
  INITIALIZE_PASS(Name, Flag, Description, false, false)                       \
  Pass *llvm::create##Name##Pass() { return new Name(); }

/// Function attributes and names by which passes inform call lowering.
namespace SBF {
/// Every call of the function is a direct one, in this module.
constexpr StringLiteral ClosedAttribute = "sbf-closed";
/// The bit set of the registers that its finished code changes.
constexpr StringLiteral ClobbersAttribute = "sbf-clobbers";
/// Calling this gives the address of the function's variadic arguments.
constexpr StringLiteral VariadicBuiltin = "sbf.variadic_arguments";
/// Moves fixed objects to the start of the first block, so that splitting the
/// block leaves them fixed.
void gatherStaticAllocas(Function &F);
/// Removes a test with one block on both sides, as is a case that leads to the
/// default. LLVM's translator would list that successor twice.
void dropIdleBranch(BasicBlock &Block);
/// Removes moves by letting their neighbours write to other registers.
void renameRegisters(MachineFunction &MF);
} // namespace SBF

InstructionSelector *createSBFInstructionSelector(const SBFSubtarget &STI);

/// Reports what cannot be compiled, at `Loc` or else at the function.
void reportUnsupported(const Function &F, const Twine &Message,
                       const DebugLoc &Loc = {});

} // namespace llvm

#endif // SBF_LIB_TARGET_SBF_SBFPASSES_H
