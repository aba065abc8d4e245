//===- Optimize.cpp - LLVM's optimiser, for code that runs off chain ------===//

#include "Native/Native.h"
#include "Optimizer/Pipeline.h"
#include "Platform/Syscalls.h"
#include "PrepareBatch.h"
#include "Support/Resources.h"
#include "Support/Verification.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "llvm/Transforms/Utils/IntegerDivision.h"

using namespace llvm;
using namespace sbf;

/// The runtime's bitcode holds nothing that depends on the width of pointers.
static Error linkRuntime(Module &M) {
  bool HasLibC = !M.getTargetTriple().isWasm();
  if (none_of(M, [&](const Function &F) {
        return F.isDeclaration() && (lookupSyscall(F.getName()) ||
                                     (!HasLibC && F.getName() == "memcmp"));
      }))
    return Error::success();

  SMDiagnostic Problem;
  std::string Path = getResourcePath("runtime/native.bc");
  std::unique_ptr<Module> Runtime = parseIRFile(Path, Problem, M.getContext());
  if (!Runtime)
    return createFileError(Path, createStringError(Problem.getMessage()));
  Runtime->setDataLayout(M.getDataLayout());
  Runtime->setTargetTriple(M.getTargetTriple());
  Runtime->eraseNamedMetadata(Runtime->getOrInsertModuleFlagsMetadata());
  for (Function &F : *Runtime) {
    F.removeFnAttr("target-cpu");
    F.removeFnAttr("target-features");
  }
  if (HasLibC) {
    Runtime->getFunction("memcmp")->eraseFromParent();
  } else {
    Function *Log = Runtime->getFunction(LogSymbol);
    Log->setLinkage(Function::ExternalLinkage);
    Log->addFnAttr("wasm-import-name", LogSymbol);
  }

  auto Hide = [](Module &Whole, const StringSet<> &Added) {
    internalizeModule(Whole, [&](const GlobalValue &Global) {
      return !Added.contains(Global.getName());
    });
  };
  if (Linker::linkModules(M, std::move(Runtime), Linker::LinkOnlyNeeded, Hide))
    return createStringError("cannot link the runtime");
  return Error::success();
}

/// A call in an export that leads to `Call`, which may lie in the library.
static const CallInst &findOutermost(const CallInst &Call) {
  SmallPtrSet<const Function *, 8> Seen;
  const CallInst *Outer = &Call;
  while (Outer->getFunction()->getName().starts_with("kernel.") &&
         Seen.insert(Outer->getFunction()).second)
    for (const User *Each : Outer->getFunction()->users())
      if (isa<CallInst>(Each))
        Outer = cast<CallInst>(Each);
  return *Outer;
}

static void refuseOtherSyscalls(Module &M) {
  using namespace PatternMatch;
  for (Function &F : M)
    for (Instruction &Step : instructions(F)) {
      auto *Call = dyn_cast<CallInst>(&Step);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || !lookupSyscall(Callee->getName()))
        continue;
      bool IsOtherCurve = Callee->getName() == "sol_curve_validate_point" &&
                          Call->arg_size() &&
                          !match(Call->getArgOperand(0), m_Zero());
      if (IsOtherCurve ||
          (Callee->isDeclaration() && Callee->getName().starts_with("sol_")))
        M.getContext().diagnose(DiagnosticInfoUnsupported(
            F,
            "this needs the syscall '" + Callee->getName() +
                "', which exists only on chain; pass what it gives as an "
                "argument",
            findOutermost(*Call).getDebugLoc()));
    }
}

/// gdb finds the end of a prologue by its frame pointer, and by its line, which
/// only an instruction with no position at all inherits.
static void markPrologue(Function &F) {
  F.addFnAttr("frame-pointer", "all");
  for (Instruction &Step : instructions(F))
    if (Step.getDebugLoc() && !Step.getDebugLoc().getLine() &&
        !isa<CallBase>(Step))
      Step.setDebugLoc({});
}

static void setAttributes(Function &F, const TargetMachine &Machine,
                          OptLevel Level) {
  // A large frame must not step over the page that guards the stack.
  if (Machine.getTargetTriple().isOSBinFormatELF())
    F.addFnAttr("probe-stack", "inline-asm");
  // As clang does: the plainest instructions, arranged for today's processors.
  if (is_contained({"x86-64", "pentium4"}, Machine.getTargetCPU()))
    F.addFnAttr("tune-cpu", "generic");
  if (Level == OptLevel::None)
    markPrologue(F);
}

Error sbf::optimizeNative(Module &M, TargetMachine &Machine, OptLevel Level) {
  dropHints(M);
  // The C library's `abort` is not the syscall of that name.
  Function *Abort = M.getFunction("abort");
  if (Abort)
    Abort->setName("");
  canonicalizeSyscalls(M);
  if (Abort)
    Abort->setName("abort");
  if (Error Failure = linkRuntime(M))
    return Failure;
  refuseOtherSyscalls(M);
  if (M.getContext().getDiagHandlerPtr()->HasErrors)
    return Error::success();

  // A kernel may have the name of any other function of the C library.
  const Triple &For = Machine.getTargetTriple();
  TargetLibraryInfoImpl Library(For);
  Library.disableAllFunctions();
  for (LibFunc Known : {LibFunc_memcpy, LibFunc_memmove, LibFunc_memset})
    Library.setAvailable(Known);
  if (!For.isWasm())
    Library.setAvailable(LibFunc_memcmp);

  for (Function &F : M)
    if (!F.isDeclaration())
      setAttributes(F, Machine, Level);

  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = true;
  Tuning.CallGraphProfile = false;
  runPipeline(M, Machine, Level, Tuning, Library, [](PassBuilder &Builder) {
    Builder.registerVectorizerStartEPCallback(
        [](FunctionPassManager &Passes, OptimizationLevel) {
          Passes.addPass(PrepareBatchPass());
        });
  });
  return shouldVerify() ? verify(M) : Error::success();
}

void sbf::expandLibraryCalls(Module &M) {
  if (M.getTargetTriple().getArch() != Triple::x86)
    return;
  SmallVector<BinaryOperator *> Divisions;
  for (Function &F : M)
    for (Instruction &Step : instructions(F))
      if (Step.isIntDivRem() && Step.getType()->isIntegerTy() &&
          Step.getType()->getIntegerBitWidth() > 32)
        Divisions.push_back(cast<BinaryOperator>(&Step));
  for (BinaryOperator *Step : Divisions)
    if (is_contained({Instruction::UDiv, Instruction::SDiv}, Step->getOpcode()))
      expandDivisionUpTo64Bits(Step);
    else
      expandRemainderUpTo64Bits(Step);
}
