//===- AdoptTarget.cpp - Make any module a module for SBF -----------------===//
//
// Front ends borrow other targets' triples. Their layouts differ from ours (an
// i128 is often aligned to 16), so every offset and size that depends on the
// layout is spelled out in bytes before the layout is replaced.
//
//===----------------------------------------------------------------------===//

#include "Optimizer/Optimizer.h"
#include "Steps.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace {

class LayoutFreezer {
public:
  LayoutFreezer(Module &M, const DataLayout &Theirs, const DataLayout &Ours)
      : M(M), Theirs(Theirs), Ours(Ours), Builder(M.getContext()) {}

  Error run();

private:
  bool differs(Type *Ty);
  Type *getBytes(uint64_t Size) {
    return ArrayType::get(Builder.getInt8Ty(), Size);
  }
  Type *freezeType(Type *Ty) {
    return differs(Ty) ? getBytes(Theirs.getTypeAllocSize(Ty)) : Ty;
  }
  Constant *freezeAddresses(Constant *Value);
  Constant *freezeData(Constant *Data);
  AttributeList freezeAttributes(AttributeList Attributes,
                                 unsigned NumArguments);
  Error freeze(Instruction &I);

  Module &M;
  const DataLayout &Theirs, &Ours;
  IRBuilder<> Builder;
  DenseMap<Type *, bool> Differs;
  DenseMap<Constant *, Constant *> Frozen;
};

} // namespace

bool LayoutFreezer::differs(Type *Ty) {
  if (!Ty->isSized())
    return false;
  if (auto Found = Differs.find(Ty); Found != Differs.end())
    return Found->second;
  bool Result = Theirs.getTypeAllocSize(Ty) != Ours.getTypeAllocSize(Ty);
  if (auto *Struct = dyn_cast<StructType>(Ty))
    Result |= Theirs.getStructLayout(Struct)->getMemberOffsets() !=
              Ours.getStructLayout(Struct)->getMemberOffsets();
  if (Ty->isAggregateType())
    Result |= any_of(Ty->subtypes(), [&](Type *Part) { return differs(Part); });
  return Differs[Ty] = Result;
}

/// Rewrites the address computations inside `Value` as byte offsets.
Constant *LayoutFreezer::freezeAddresses(Constant *Value) {
  if (!isa<ConstantExpr, ConstantAggregate>(Value))
    return Value;
  if (Constant *Known = Frozen.lookup(Value))
    return Known;
  SmallVector<Constant *> Parts;
  for (llvm::Value *Part : Value->operand_values())
    Parts.push_back(freezeAddresses(cast<Constant>(Part)));

  Constant *Result;
  APInt Offset(64, 0);
  if (auto *GEP = dyn_cast<GEPOperator>(Value);
      GEP && differs(GEP->getSourceElementType()) &&
      GEP->accumulateConstantOffset(Theirs, Offset))
    Result = ConstantExpr::getGetElementPtr(Builder.getInt8Ty(), Parts.front(),
                                            Builder.getInt(Offset));
  else if (auto *Expression = dyn_cast<ConstantExpr>(Value))
    Result = Expression->getWithOperands(Parts);
  else if (auto *Struct = dyn_cast<StructType>(Value->getType()))
    Result = ConstantStruct::get(Struct, Parts);
  else if (auto *Array = dyn_cast<ArrayType>(Value->getType()))
    Result = ConstantArray::get(Array, Parts);
  else
    Result = ConstantVector::get(Parts);
  return Frozen[Value] = Result;
}

/// Rewrites `Data` as a packed struct with its padding written out.
Constant *LayoutFreezer::freezeData(Constant *Data) {
  Type *Ty = Data->getType();
  if (!differs(Ty))
    return Data;
  if (Data->isNullValue() || isa<UndefValue>(Data))
    return Constant::getNullValue(freezeType(Ty));

  SmallVector<Constant *> Parts;
  uint64_t End = 0;
  auto PadTo = [&](uint64_t Offset) {
    if (Offset > End)
      Parts.push_back(Constant::getNullValue(getBytes(Offset - End)));
    End = Offset;
  };
  auto Append = [&](Constant *Part) {
    Parts.push_back(Part);
    End += Ours.getTypeAllocSize(Part->getType());
  };
  if (!Ty->isAggregateType())
    Append(Data);
  else
    for (unsigned Index = 0; Constant *Part = Data->getAggregateElement(Index);
         ++Index) {
      if (auto *Struct = dyn_cast<StructType>(Ty))
        PadTo(Theirs.getStructLayout(Struct)->getElementOffset(Index));
      Append(freezeData(Part));
    }
  PadTo(Theirs.getTypeAllocSize(Ty));
  return ConstantStruct::getAnon(M.getContext(), Parts, /*Packed=*/true);
}

AttributeList LayoutFreezer::freezeAttributes(AttributeList Attributes,
                                              unsigned NumArguments) {
  for (unsigned Index = 0; Index != NumArguments; ++Index)
    for (Attribute::AttrKind Kind : {Attribute::ByVal, Attribute::StructRet})
      if (Attribute Typed = Attributes.getParamAttr(Index, Kind);
          Typed.isValid())
        Attributes = Attributes.replaceAttributeTypeAtIndex(
            M.getContext(), AttributeList::FirstArgIndex + Index, Kind,
            freezeType(Typed.getValueAsType()));
  return Attributes;
}

Error LayoutFreezer::freeze(Instruction &I) {
  for (Use &Operand : I.operands())
    if (auto *Value = dyn_cast<Constant>(Operand))
      Operand = freezeAddresses(Value);

  if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
    Slot->setAllocatedType(freezeType(Slot->getAllocatedType()));
  } else if (auto *Call = dyn_cast<CallBase>(&I)) {
    Call->setAttributes(
        freezeAttributes(Call->getAttributes(), Call->arg_size()));
  } else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
    if (!differs(GEP->getSourceElementType()))
      return Error::success();
    Builder.SetInsertPoint(GEP);
    GEP->replaceAllUsesWith(Builder.CreatePtrAdd(
        GEP->getPointerOperand(), emitGEPOffset(&Builder, Theirs, GEP), "",
        GEP->getNoWrapFlags()));
    GEP->eraseFromParent();
  } else if (isa<LoadInst, StoreInst>(I)) {
    Type *Data = getLoadStoreType(&I);
    if (Data->isAggregateType() && differs(Data))
      return createStringError(
          "'" + I.getFunction()->getName() +
          "' loads or stores a whole aggregate that its module lays out "
          "differently from SBF; access the fields one by one");
  }
  return Error::success();
}

Error LayoutFreezer::run() {
  for (GlobalVariable &Global : M.globals()) {
    if (!Global.hasInitializer())
      continue;
    Global.setAlignment(Theirs.getPreferredAlign(&Global));
    Global.replaceInitializer(
        freezeData(freezeAddresses(Global.getInitializer())));
  }
  for (GlobalAlias &Alias : M.aliases())
    Alias.setAliasee(freezeAddresses(Alias.getAliasee()));
  for (Function &F : M) {
    F.setAttributes(freezeAttributes(F.getAttributes(), F.arg_size()));
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (Error Failure = freeze(I))
        return Failure;
  }
  return Error::success();
}

/// Drops what only the borrowed target could use.
static void dropTargetDetails(Module &M) {
  for (Function &F : M) {
    for (StringRef Name : {"target-cpu", "target-features", "tune-cpu",
                           "frame-pointer", "probe-stack"})
      F.removeFnAttr(Name);
    for (Attribute::AttrKind Kind :
         {Attribute::UWTable, Attribute::StackProtect,
          Attribute::StackProtectReq, Attribute::StackProtectStrong})
      F.removeFnAttr(Kind);
  }
  // An invocation has one thread.
  for (GlobalVariable &Global : M.globals())
    Global.setThreadLocal(false);
  for (Function &F : make_early_inc_range(M))
    if (F.getIntrinsicID() == Intrinsic::threadlocal_address) {
      for (User *Call : make_early_inc_range(F.users())) {
        Call->replaceAllUsesWith(Call->getOperand(0));
        cast<Instruction>(Call)->eraseFromParent();
      }
      F.eraseFromParent();
    }

  // Flags that disagree, such as the size of wchar_t, would stop the link.
  for (NamedMDNode &Node : make_early_inc_range(M.named_metadata()))
    if (Node.getName() != "llvm.dbg.cu")
      M.eraseNamedMetadata(&Node);
  M.addModuleFlag(Module::Warning, "Debug Info Version",
                  DEBUG_METADATA_VERSION);
}

Error sbf::adoptTarget(Module &M, const TargetMachine &Machine) {
  DataLayout Ours = Machine.createDataLayout();
  const DataLayout &Theirs = M.getDataLayout();
  if (Theirs.isBigEndian() || Theirs.getPointerSizeInBits() != 64)
    return createStringError("the module is for a big-endian or 32-bit target; "
                             "SBF is little-endian with 64-bit pointers");
  if (M.getTargetTriple().isAMDGCN())
    if (Error Failure = flattenAddressSpaces(M))
      return Failure;
  if (!Theirs.isDefault() && Theirs != Ours)
    if (Error Failure = LayoutFreezer(M, Theirs, Ours).run())
      return Failure;
  M.setDataLayout(Ours);
  M.setTargetTriple(Machine.getTargetTriple());
  dropTargetDetails(M);
  return Error::success();
}
