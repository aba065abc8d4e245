//===- SBFPrepareCalls.cpp - Reduces calls to words and pointers ----------===//
//
// The caller copies a byval argument. It also stores all variadic arguments in
// 8-byte slots and passes their address as one more argument, which is what a
// va_list then holds.
//
// Functions are put in order, callees first, for SBFRecordClobbers.
//
//===----------------------------------------------------------------------===//

#include "Platform/Syscalls.h"
#include "SBFPasses.h"
#include "Target/SBF/SBF.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"

using namespace llvm;

namespace {

/// Stack memory that a call needs only until it returns, so that all the calls
/// in a function share it.
class Scratch {
public:
  explicit Scratch(Function &F) : F(F) {}

  void startCall() { Used = 0; }
  Value *allocate(IRBuilder<> &B, uint64_t Size, Align Alignment) {
    if (!Area)
      Area = new AllocaInst(B.getInt8Ty(), 0, "arguments", F.front().begin());
    uint64_t Offset = alignTo(Used, Alignment);
    Used = Offset + Size;
    Capacity = std::max(Capacity, Used);
    Area->setAllocatedType(ArrayType::get(B.getInt8Ty(), Capacity));
    Area->setAlignment(std::max(Area->getAlign(), Alignment));
    return B.CreatePtrAdd(Area, B.getInt64(Offset));
  }

private:
  Function &F;
  AllocaInst *Area = nullptr;
  uint64_t Used = 0, Capacity = 0;
};

struct SBFPrepareCalls : ModulePass {
  static inline char ID = 0;
  SBFPrepareCalls() : ModulePass(ID) {}
  bool runOnModule(Module &M) override;
};

} // namespace

static constexpr uint64_t SlotBytes = 8;

static void copyBytes(IRBuilder<> &B, Value *To, Value *From, uint64_t Size) {
  // The syscall takes about 14 units with its set-up.
  constexpr uint64_t InlineLimit = 64;
  if (Size > InlineLimit) {
    FunctionCallee Copy = B.GetInsertBlock()->getModule()->getOrInsertFunction(
        "sol_memcpy_", B.getVoidTy(), B.getPtrTy(), B.getPtrTy(),
        B.getInt64Ty());
    B.CreateCall(Copy, {To, From, B.getInt64(Size)});
    return;
  }
  for (uint64_t Offset = 0; Offset != Size;) {
    uint64_t Bytes = bit_floor(std::min(SlotBytes, Size - Offset));
    Value *Piece =
        B.CreateAlignedLoad(B.getIntNTy(8 * Bytes),
                            B.CreatePtrAdd(From, B.getInt64(Offset)), Align(1));
    B.CreateAlignedStore(Piece, B.CreatePtrAdd(To, B.getInt64(Offset)),
                         Align(1));
    Offset += Bytes;
  }
}

/// The alignment that clang's expansion of va_arg expects. It passes a struct
/// that is aligned to 16 as an array of i128.
static Align getSlotAlignment(Type *Ty) {
  Type *Element = Ty->isArrayTy() ? Ty->getArrayElementType() : Ty;
  bool IsDouble =
      Element->isFP128Ty() ||
      (Element->isVectorTy() && Element->getPrimitiveSizeInBits() == 128) ||
      (Ty->isArrayTy() && Element->isIntegerTy(128));
  return Align(IsDouble ? 2 * SlotBytes : SlotBytes);
}

static uint64_t getSlotSize(Type *Ty, const DataLayout &DL) {
  return alignTo(DL.getTypeAllocSize(Ty), SlotBytes);
}

static void packCall(CallInst &Call, Scratch &Memory) {
  // `nest` marks the address of arguments that are packed already.
  unsigned Fixed = Call.getFunctionType()->getNumParams();
  if (Call.arg_size() == Fixed || Call.paramHasAttr(Fixed, Attribute::Nest))
    return;

  IRBuilder<> B(&Call);
  Memory.startCall();
  Value *Start = Memory.allocate(B, 0, Align(SlotBytes));
  for (unsigned Index = Fixed; Index != Call.arg_size(); ++Index) {
    Value *Argument = Call.getArgOperand(Index);
    if (Type *Ty = Call.getParamByValType(Index)) {
      const DataLayout &DL = Call.getDataLayout();
      bool IsDouble = Call.getParamAlign(Index).valueOrOne() > SlotBytes;
      copyBytes(B,
                Memory.allocate(B, getSlotSize(Ty, DL),
                                Align(IsDouble ? 2 * SlotBytes : SlotBytes)),
                Argument, DL.getTypeAllocSize(Ty));
      continue;
    }
    Type *Ty = Argument->getType();
    Value *Slot = Memory.allocate(B, getSlotSize(Ty, Call.getDataLayout()),
                                  getSlotAlignment(Ty));
    if (Ty->isIntegerTy() && Ty->getIntegerBitWidth() < 64)
      Argument = B.CreateIntCast(Argument, B.getInt64Ty(),
                                 Call.paramHasAttr(Index, Attribute::SExt));
    B.CreateAlignedStore(Argument, Slot, Align(SlotBytes));
  }

  SmallVector<Value *> Arguments(Call.arg_begin(), Call.arg_begin() + Fixed);
  Arguments.push_back(Start);
  SmallVector<AttributeSet> Attributes;
  for (unsigned Index = 0; Index != Fixed; ++Index)
    Attributes.push_back(Call.getParamAttributes(Index));
  CallInst *Packed =
      B.CreateCall(Call.getFunctionType(), Call.getCalledOperand(), Arguments);
  Packed->setCallingConv(Call.getCallingConv());
  Packed->setAttributes(
      AttributeList::get(Call.getContext(), Call.getAttributes().getFnAttrs(),
                         Call.getRetAttributes(), Attributes));
  Packed->addParamAttr(Fixed, Attribute::Nest);
  Call.replaceAllUsesWith(Packed);
  Call.eraseFromParent();
}

static void expandVAArg(VAArgInst &Next) {
  IRBuilder<> B(&Next);
  Type *Ty = Next.getType();
  Value *List = Next.getPointerOperand();
  Value *Slot = B.CreateLoad(B.getPtrTy(), List);
  if (Align Alignment = getSlotAlignment(Ty); Alignment > SlotBytes)
    Slot = B.CreatePtrAdd(
        Slot, B.CreateAnd(B.CreateNeg(B.CreatePtrToInt(Slot, B.getInt64Ty())),
                          Alignment.value() - 1));
  B.CreateStore(
      B.CreatePtrAdd(Slot, B.getInt64(getSlotSize(Ty, Next.getDataLayout()))),
      List);
  Next.replaceAllUsesWith(B.CreateAlignedLoad(Ty, Slot, Align(SlotBytes)));
  Next.eraseFromParent();
}

void sbf::packVariadicArguments(Module &M) {
  for (Function &F : M) {
    Scratch Memory(F);
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (auto *Next = dyn_cast<VAArgInst>(&I)) {
        expandVAArg(*Next);
      } else if (auto *Copy = dyn_cast<VACopyInst>(&I)) {
        IRBuilder<> B(Copy);
        B.CreateStore(B.CreateLoad(B.getPtrTy(), Copy->getSrc()),
                      Copy->getDest());
        Copy->eraseFromParent();
      } else if (isa<CallInst>(I) && !isa<IntrinsicInst>(I)) {
        packCall(cast<CallInst>(I), Memory);
      }
    }
  }
}

static void copyByValArguments(Function &F) {
  Scratch Memory(F);
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call)
      continue;
    IRBuilder<> B(Call);
    Memory.startCall();
    for (Use &Argument : Call->args()) {
      unsigned Index = Argument.getOperandNo();
      Type *Ty = Call->getParamByValType(Index);
      if (!Ty)
        continue;
      const DataLayout &DL = F.getDataLayout();
      uint64_t Size = DL.getTypeAllocSize(Ty);
      Value *Copy = Memory.allocate(
          B, Size,
          DL.getValueOrABITypeAlignment(Call->getParamAlign(Index), Ty));
      copyBytes(B, Copy, Argument, Size);
      Argument = Copy;
    }
  }
}

static void expandVAStart(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Start = dyn_cast<VAStartInst>(&I)) {
      IRBuilder<> B(Start);
      FunctionCallee Builtin = F.getParent()->getOrInsertFunction(
          SBF::VariadicBuiltin, B.getPtrTy());
      B.CreateStore(B.CreateCall(Builtin), Start->getArgList());
      Start->eraseFromParent();
    }
  }
}

static void putCalleesFirst(Module &M) {
  SmallPtrSet<Function *, 32> Seen;
  SmallVector<Function *> Order;
  SmallVector<inst_iterator> Next;
  SmallVector<Function *> Path;
  auto Enter = [&](Function *F) {
    if (F && !F->isDeclaration() && Seen.insert(F).second) {
      Path.push_back(F);
      Next.push_back(inst_begin(F));
    }
  };
  for (Function &Root : M) {
    Enter(&Root);
    while (!Path.empty()) {
      if (Next.back() == inst_end(Path.back())) {
        Order.push_back(Path.pop_back_val());
        Next.pop_back();
      } else if (auto *Call = dyn_cast<CallInst>(&*Next.back()++)) {
        Enter(Call->getCalledFunction());
      }
    }
  }
  for (Function *F : Order)
    M.getFunctionList().splice(M.end(), M.getFunctionList(), F);
}

/// No trap follows a `noreturn` call, so the promise stands only if it is true.
static void checkNoReturn(Module &M) {
  for (Function &F : M) {
    if (F.isIntrinsic())
      continue;
    const sbf::Syscall *Syscall = sbf::lookupSyscall(F.getName());
    bool MayReturn =
        F.isDeclaration()
            ? !Syscall || Syscall->Result != sbf::Syscall::Outcome::Stops
            : any_of(instructions(F),
                     [](const Instruction &I) { return isa<ReturnInst>(I); });
    if (MayReturn)
      F.removeFnAttr(Attribute::NoReturn);
    else
      F.setDoesNotReturn();
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I))
        Call->removeFnAttr(Attribute::NoReturn);
  }
}

bool SBFPrepareCalls::runOnModule(Module &M) {
  checkNoReturn(M);
  sbf::packVariadicArguments(M);
  for (Function &F : M) {
    copyByValArguments(F);
    expandVAStart(F);
    // The level of the target machine decides, and frames need slot sharing.
    F.removeFnAttr(Attribute::OptimizeNone);
    // The platform has no canary to compare, and one stack.
    for (Attribute::AttrKind Kind :
         {Attribute::StackProtect, Attribute::StackProtectReq,
          Attribute::StackProtectStrong})
      F.removeFnAttr(Kind);
    F.removeFnAttr("split-stack");
    F.removeFnAttr(SBF::ClobbersAttribute);
    F.removeFnAttr(SBF::ClosedAttribute);
    if (F.hasLocalLinkage() && !F.hasAddressTaken())
      F.addFnAttr(SBF::ClosedAttribute);
  }
  putCalleesFirst(M);
  return true;
}

SBF_DEFINE_PASS(SBFPrepareCalls, "sbf-prepare-calls", "SBF call preparation")
