//===- ReadLibrary.cpp - The used part of a Rust static library -----------===//
//
// The archive has a module for every crate, the standard ones included, and a
// program uses a few per cent of it. So modules and function bodies are read
// only when a reference leads to them.
//
//===----------------------------------------------------------------------===//

#include "Rust/Rust.h"
#include "UsedStatics.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/IRMover.h"
#include "llvm/Object/Archive.h"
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

  Expected<std::unique_ptr<Module>> run(MemoryBufferRef Archive);

private:
  Error index(const object::Archive &Archive);
  Error indexByReading(Member &Part);
  void define(StringRef Name, Member &Part);
  Error load(Member &Part);
  Error require(StringRef Name);
  Error visit(Constant &Value);

  LLVMContext &Context;
  /// By offset. The program's own crate comes first.
  std::map<uint64_t, Member> Members;
  StringMap<Member *> Definers;
  DenseMap<const Module *, Member *> Owners;
  SetVector<Member *> UsedMembers;
  SetVector<Constant *> Reached;
};

} // namespace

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

Expected<std::unique_ptr<Module>> LibraryReader::run(MemoryBufferRef Archive) {
  auto Opened = object::Archive::create(Archive);
  if (!Opened)
    return Opened.takeError();
  if (Error Failure = index(**Opened))
    return Failure;

  SmallVector<StringRef> Exports;
  for (auto &[Name, Definer] : Definers)
    if (!isMangled(Name) &&
        !Definer->Contents.getBufferIdentifier().starts_with(
            "compiler_builtins-"))
      Exports.push_back(Name);
  sort(Exports);
  for (StringRef Name : Exports)
    if (Error Failure = require(Name))
      return Failure;
  for (size_t Next = 0; Next != Reached.size(); ++Next)
    if (Error Failure = visit(*Reached[Next]))
      return Failure;

  auto Joined =
      std::make_unique<Module>(Archive.getBufferIdentifier(), Context);
  IRMover Mover(*Joined);
  for (Member *Part : UsedMembers) {
    if (Error Failure = Part->Code->materializeMetadata())
      return Failure;
    if (Error Failure = Mover.move(std::move(Part->Code), Part->Used, nullptr,
                                   /*IsPerformingImport=*/false))
      return Failure;
  }

  for (Function &F : *Joined)
    if (std::string Name = getMathsName(F); !Name.empty())
      F.replaceAllUsesWith(
          Joined->getOrInsertFunction(Name, F.getFunctionType()).getCallee());
  // Tools search the file for such texts as `security_txt`.
  SmallVector<GlobalValue *> Kept;
  for (StringRef Name : Exports)
    if (GlobalVariable *Data = Joined->getNamedGlobal(Name);
        Data && Data->isConstant())
      Kept.push_back(Data);
  if (!Kept.empty())
    appendToUsed(*Joined, Kept);
  return Joined;
}

Expected<std::unique_ptr<Module>>
sbf::rust::readLibrary(MemoryBufferRef Archive, LLVMContext &Context) {
  return LibraryReader(Context).run(Archive);
}
