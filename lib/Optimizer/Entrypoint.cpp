//===- Entrypoint.cpp - The start-up that no loader provides --------------===//

#include "Optimizer/Optimizer.h"
#include "Steps.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// Removes the list of constructors or destructors called `Name`, and gives
/// its functions in order of priority.
static SmallVector<Constant *> takeFunctions(Module &M, StringRef Name) {
  GlobalVariable *List = M.getNamedGlobal(Name);
  if (!List || !List->hasInitializer())
    return {};
  SmallVector<std::pair<uint64_t, Constant *>> Entries;
  for (Value *Operand : List->getInitializer()->operand_values()) {
    auto *Entry = cast<Constant>(Operand);
    if (Constant *Callee = Entry->getAggregateElement(1);
        !Callee->isNullValue())
      Entries.emplace_back(
          Entry->getAggregateElement(0U)->getUniqueInteger().getZExtValue(),
          Callee);
  }
  List->eraseFromParent();
  stable_sort(Entries, less_first());
  return to_vector_of<Constant *>(make_second_range(Entries));
}

void sbf::completeEntrypoint(Module &M) {
  LLVMContext &Context = M.getContext();
  Function *Entry = M.getFunction(EntrySymbol);
  if (!Entry || Entry->isDeclaration()) {
    if (M.getNamedGlobal("llvm.global_ctors") ||
        M.getNamedGlobal("llvm.global_dtors"))
      Context.emitError(
          "constructors and destructors must be compiled together "
          "with 'entrypoint', which runs them");
    return;
  }

  IRBuilder<> Builder(Context);
  Type *Word = Builder.getInt64Ty(), *Result = Entry->getReturnType();
  auto IsWord = [&](Type *Ty) { return Ty == Word || Ty->isPointerTy(); };
  bool IsNarrow = Result->isIntegerTy() && Result->getIntegerBitWidth() < 64;
  if (Entry->arg_size() > 2 ||
      !all_of(Entry->getFunctionType()->params(), IsWord) ||
      Entry->hasStructRetAttr() ||
      !(IsWord(Result) || IsNarrow || Result->isVoidTy())) {
    Context.diagnose(DiagnosticInfoUnsupported(
        *Entry,
        "'entrypoint' takes the address of the input, and optionally that "
        "of the instruction data, and returns an integer of up to 64 bits"));
    return;
  }
  SmallVector<Constant *> Before = takeFunctions(M, "llvm.global_ctors");
  SmallVector<Constant *> After = takeFunctions(M, "llvm.global_dtors");
  if (IsWord(Result) && Before.empty() && After.empty())
    return;

  Function *Start = Function::Create(
      FunctionType::get(IsWord(Result) ? Result : Word,
                        Entry->getFunctionType()->params(), false),
      Function::ExternalLinkage, "", M);
  Entry->setName(EntrySymbol + ".body");
  Entry->setLinkage(Function::InternalLinkage);
  Start->setName(EntrySymbol);
  Builder.SetInsertPoint(BasicBlock::Create(Context, "", Start));
  // Code that is inlined here keeps its locations only under a scope.
  if (DISubprogram *Scope = Entry->getSubprogram()) {
    Start->setSubprogram(MDNode::replaceWithDistinct(Scope->clone()));
    Start->getSubprogram()->replaceRetainedNodes(MDNode::get(Context, {}));
    Builder.SetCurrentDebugLocation(
        DILocation::get(Context, Scope->getLine(), 1, Start->getSubprogram()));
  }

  FunctionType *Procedure = FunctionType::get(Builder.getVoidTy(), false);
  for (Constant *Constructor : Before)
    Builder.CreateCall(Procedure, Constructor);
  CallInst *Code = Builder.CreateCall(
      Entry, to_vector_of<Value *>(make_pointer_range(Start->args())));
  Code->setCallingConv(Entry->getCallingConv());
  for (Constant *Destructor : reverse(After))
    Builder.CreateCall(Procedure, Destructor);
  // A code with stray upper bits would be reported as InvalidError.
  Builder.CreateRet(Result->isVoidTy() ? Builder.getInt64(0)
                    : IsNarrow         ? Builder.CreateZExt(Code, Word)
                                       : Code);
}
