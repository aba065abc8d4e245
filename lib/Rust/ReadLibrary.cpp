//===- ReadLibrary.cpp - The used part of a Rust static library -----------===//
//
// The archive has a module for every crate, the standard ones included, and a
// program uses a few per cent of it. So modules and function bodies are read
// only when a reference leads to them.
//
//===----------------------------------------------------------------------===//

#include "Optimizer/Optimizer.h"
#include "Optimizer/Runtime.h"
#include "Panics.h"
#include "Rust/Rust.h"
#include "UsedStatics.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/IRMover.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/Archive.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <map>

using namespace llvm;

namespace {

struct Member {
  MemoryBufferRef Contents;
  std::unique_ptr<WritableMemoryBuffer> Repaired;
  std::unique_ptr<Module> Code;
  std::vector<GlobalValue *> Used;
  bool IsIndexed = false;
};

class LibraryReader {
public:
  explicit LibraryReader(LLVMContext &Context) : Context(Context) {}

  Error run(const object::Archive &Archive, Module &Joined,
            const TargetMachine &Machine);

private:
  Error index(const object::Archive &Archive);
  Error indexByReading(Member &Part);
  void define(StringRef Name, Member &Part);
  Error load(Member &Part);
  Error require(StringRef Name);
  Error visit(Constant &Value);
  Error reach(ArrayRef<StringRef> Names);
  Error moveReached(Module &Joined);

  LLVMContext &Context;
  /// By offset. The program's own crate comes first.
  std::map<uint64_t, Member> Members;
  StringMap<Member *> Definers;
  DenseMap<const Module *, Member *> Owners;
  SetVector<Member *> UsedMembers;
  SetVector<Constant *> Reached;
};

} // namespace

static constexpr StringLiteral MallocFamily[] = {"aligned_alloc", "calloc",
                                                 "free", "malloc", "realloc"};

static bool isMangled(StringRef Name) {
  return Name.starts_with("_R") || Name.starts_with("_ZN");
}

/// The function of the maths library that stands for an intrinsic, such as
/// `logf` for `llvm.log.f32`. The rules have none of these.
static std::string getMathsName(const Function &F) {
  static constexpr StringLiteral Names[] = {
      "acos", "asin",  "atan", "atan2", "cos", "cosh", "exp", "exp2",
      "log",  "log10", "log2", "pow",   "sin", "sinh", "tan", "tanh"};
  auto [Name, Width] = F.getName().split('.').second.split('.');
  if (!F.isIntrinsic() || !is_contained(Names, Name) ||
      (Width != "f32" && Width != "f64"))
    return "";
  return (Name + (Width == "f32" ? "f" : "")).str();
}

/// As with any static library, the first definition counts.
void LibraryReader::define(StringRef Name, Member &Part) {
  Member *&Definer = Definers.try_emplace(Name, &Part).first->second;
  if (Part.Contents.getBufferStart() < Definer->Contents.getBufferStart())
    Definer = &Part;
}

Error LibraryReader::load(Member &Part) {
  if (Part.Code)
    return Error::success();
  if (Error Failure = getLazyBitcodeModule(Part.Contents, Context,
                                           /*ShouldLazyLoadMetadata=*/true,
                                           /*IsImporting=*/true)
                          .moveInto(Part.Code))
    return createFileError(Part.Contents.getBufferIdentifier(),
                           std::move(Failure));
  Owners[Part.Code.get()] = &Part;
  return Error::success();
}

/// rustc leaves out of the index a module that it cannot read back.
Error LibraryReader::indexByReading(Member &Part) {
  StringRef Bytes = Part.Contents.getBuffer();
  Part.Repaired = WritableMemoryBuffer::getNewUninitMemBuffer(Bytes.size());
  copy(Bytes, Part.Repaired->getBufferStart());
  if (Error Failure = sbf::rust::clearUsedLists(Part.Repaired->getBuffer()))
    return Failure;
  MemoryBufferRef Original = std::exchange(Part.Contents, *Part.Repaired);
  Error Failure = load(Part);
  Part.Contents = Original;
  if (!Failure)
    for (GlobalValue &Global : Part.Code->global_values())
      if (!Global.isDeclaration() && !Global.hasLocalLinkage())
        define(Global.getName(), Part);
  return Failure;
}

Error LibraryReader::index(const object::Archive &Archive) {
  Error Walk = Error::success();
  for (const object::Archive::Child &Child : Archive.children(Walk))
    if (Error Failure = Child.getMemoryBufferRef().moveInto(
            Members[Child.getChildOffset()].Contents))
      return joinErrors(std::move(Walk), std::move(Failure));
  if (Walk)
    return Walk;
  for (const object::Archive::Symbol &Symbol : Archive.symbols()) {
    Expected<object::Archive::Child> Child = Symbol.getMember();
    if (!Child)
      return Child.takeError();
    Member &Part = Members[Child->getChildOffset()];
    Part.IsIndexed = true;
    define(Symbol.getName(), Part);
  }
  for (Member &Part : make_second_range(Members))
    if (!Part.IsIndexed && isBitcode(Part.Contents.getBuffer().bytes_begin(),
                                     Part.Contents.getBuffer().bytes_end()))
      if (Error Failure = indexByReading(Part))
        return Failure;
  return Error::success();
}

/// A name that no member defines is a syscall, or another input's.
Error LibraryReader::require(StringRef Name) {
  Member *Definer = Definers.lookup(Name);
  if (!Definer)
    return Error::success();
  if (Error Failure = load(*Definer))
    return Failure;
  if (GlobalValue *Global = Definer->Code->getNamedValue(Name))
    Reached.insert(Global);
  return Error::success();
}

Error LibraryReader::visit(Constant &Value) {
  auto ReachOperands = [&](User &From) {
    for (llvm::Value *Operand : From.operand_values())
      if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
        Reached.insert(cast<Constant>(Operand));
  };
  auto *Code = dyn_cast<Function>(&Value);
  if (Code && Code->isIntrinsic())
    return require(getMathsName(*Code));
  if (auto *Global = dyn_cast<GlobalValue>(&Value)) {
    Member *Owner = Owners.lookup(Global->getParent());
    if (Global->isDeclaration() ||
        (!Global->hasLocalLinkage() &&
         Definers.lookup(Global->getName()) != Owner))
      return require(Global->getName());
    if (Error Failure = Global->materialize())
      return Failure;
    Owner->Used.push_back(Global);
    UsedMembers.insert(Owner);
  }
  ReachOperands(Value);
  if (Code)
    for (Instruction &Step : instructions(*Code))
      ReachOperands(Step);
  return Error::success();
}

/// Reaches `Names` and all that they need.
Error LibraryReader::reach(ArrayRef<StringRef> Names) {
  size_t Next = Reached.size();
  for (StringRef Name : Names)
    if (Error Failure = require(Name))
      return Failure;
  for (; Next != Reached.size(); ++Next)
    if (Error Failure = visit(*Reached[Next]))
      return Failure;
  return Error::success();
}

Error LibraryReader::moveReached(Module &Joined) {
  IRMover Mover(Joined);
  for (Member *Part : UsedMembers) {
    if (Error Failure = Part->Code->materializeMetadata())
      return Failure;
    if (Error Failure = Mover.move(std::move(Part->Code), Part->Used, nullptr,
                                   /*IsPerformingImport=*/false))
      return Failure;
  }
  for (Function &F : Joined)
    if (std::string Name = getMathsName(F); !Name.empty())
      F.replaceAllUsesWith(
          Joined.getOrInsertFunction(Name, F.getFunctionType()).getCallee());
  return Error::success();
}

/// The name without the prefix that rustc gives its own symbols, or nothing.
static StringRef getPlainName(StringRef Mangled) {
  StringRef Rest = Mangled.split("___rustc").second.drop_while(isDigit);
  Rest.consume_front("_");
  return Rest;
}

/// Defines `malloc` and its kin by the program's own allocator.
static Error shareAllocator(Module &M, ArrayRef<StringRef> Allocator,
                            const TargetMachine &Machine) {
  for (StringRef Name : Allocator)
    M.getFunction(Name)->setName(getPlainName(Name));
  std::unique_ptr<Module> Malloc;
  if (Error Failure =
          sbf::readRuntime("runtime/rust_malloc.bc", M.getContext(), Machine)
              .moveInto(Malloc))
    return Failure;
  for (Function &F : *Malloc)
    if (!F.isDeclaration() && !F.hasLocalLinkage())
      F.setLinkage(Function::WeakAnyLinkage);
  if (Linker::linkModules(M, std::move(Malloc)))
    return createStringError("cannot link the C allocator");
  return Error::success();
}

/// Leaves only plain names for other inputs to see.
static void hideInternals(Module &M, ArrayRef<StringRef> Exports) {
  internalizeModule(M, [&](const GlobalValue &Global) {
    return binary_search(Exports, Global.getName()) ||
           is_contained(MallocFamily, Global.getName());
  });
  // Tools search the file for such texts as `security_txt`.
  SmallVector<GlobalValue *> Kept;
  for (StringRef Name : Exports)
    if (GlobalVariable *Data = M.getNamedGlobal(Name);
        Data && Data->isConstant())
      Kept.push_back(Data);
  if (!Kept.empty())
    appendToUsed(M, Kept);
}

Error LibraryReader::run(const object::Archive &Archive, Module &Joined,
                         const TargetMachine &Machine) {
  if (Error Failure = index(Archive))
    return Failure;
  SmallVector<StringRef> Exports, Allocator;
  for (auto &[Name, Definer] : Definers) {
    if (is_contained({"__rust_alloc", "__rust_dealloc"}, getPlainName(Name)))
      Allocator.push_back(Name);
    StringRef File = Definer->Contents.getBufferIdentifier();
    // The hook is std's to call.
    if (!isMangled(Name) && Name != "custom_panic" &&
        !File.starts_with("compiler_builtins-"))
      Exports.push_back(Name);
  }
  sort(Exports);
  sort(Allocator);

  if (Error Failure = reach(Allocator))
    return Failure;
  bool OwnsHeap = !Allocator.empty() && none_of(Reached, [](Constant *Value) {
    return is_contained(MallocFamily, Value->getName());
  });
  if (Error Failure = reach(Exports))
    return Failure;
  if (Error Failure = moveReached(Joined))
    return Failure;
  if (Error Failure = sbf::adoptTarget(Joined, Machine))
    return Failure;
  if (OwnsHeap)
    if (Error Failure = shareAllocator(Joined, Allocator, Machine))
      return Failure;
  hideInternals(Joined, Exports);
  sbf::rust::shrinkDoomedFunctions(Joined);
  for (Function &F : Joined)
    if (getPlainName(F.getName()) == "rust_begin_unwind")
      sbf::rust::exposeQuietHandler(F);
  return Error::success();
}

Expected<std::unique_ptr<Module>>
sbf::rust::readLibrary(MemoryBufferRef Library, LLVMContext &Context,
                       const TargetMachine &Machine) {
  auto Archive = object::Archive::create(Library);
  if (!Archive)
    return Archive.takeError();
  auto Joined =
      std::make_unique<Module>(Library.getBufferIdentifier(), Context);
  if (Error Failure = LibraryReader(Context).run(**Archive, *Joined, Machine))
    return Failure;
  return Joined;
}
