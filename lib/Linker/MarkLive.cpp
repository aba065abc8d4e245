//===- MarkLive.cpp - Keep what the entry point reaches -------------------===//
//
// References are checked here, so that one in dead code is not an error.
//
//===----------------------------------------------------------------------===//

#include "Linker/Program.h"

#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::linker;

static bool isInstruction(const Symbol &Base, int64_t Addend) {
  uint64_t Offset = Base.Value + Addend;
  return Base.Home && Base.Home->Kind == Chunk::Code &&
         Offset < Base.Home->Size && Offset % SlotSize == 0;
}

static Error bindSyscall(Relocation &Use, const Syscall &Callee) {
  StringRef Name = Callee.Name;
  if (Use.Type != ELF::R_BPF_64_32 || Use.Addend != 0)
    return failAt(Name,
                  "syscall '{0}' has no address; take the address of a "
                  "function that calls it",
                  Name);
  // Naming it weakly accepts that it may be missing.
  if (!Callee.Live && !Use.Optional)
    return failAt(Name, "syscall '{0}' is not available on mainnet", Name);
  Use.Callee = &Callee;
  return Error::success();
}

static Error checkReference(const Chunk &User, Relocation &Use) {
  const Symbol &Target = *Use.Target;
  StringRef Name = Target.Name;
  bool IsCall = Use.Type == ELF::R_BPF_64_32;
  const Syscall *Namesake = Use.Imported ? lookupSyscall(Name) : nullptr;

  if (Target.Home && Target.Home->Kind == Chunk::Debug)
    return failAt(Name, "'{0}' uses '{1}', which is debug information",
                  User.Name, Name);
  if (Target.Definition == Symbol::Undefined) {
    if (Namesake)
      return bindSyscall(Use, *Namesake);
    if (!Use.Optional)
      return failAt(Name, "undefined symbol '{0}', used by '{1}'", Name,
                    User.Name);
    // The symbol is null, so a correct program does not reach a call to it.
    if (IsCall)
      Use.Callee = lookupSyscall("abort");
    return Error::success();
  }

  // The caller counts on keeping r1 to r5, as only a real syscall lets it.
  if (Namesake && IsCall)
    return failAt(Name,
                  "{0} calls the syscall '{1}', but {2} defines that name; "
                  "rename the definition",
                  User.File, Name, Target.File);
  // The back end counts on the registers with which the VM starts it.
  if (Use.Imported && Name == EntrySymbol)
    return failAt(Name,
                  "{0} uses '{1}', which only the VM and {2} itself may call; "
                  "move the shared code to another function",
                  User.File, Name, Target.File);
  if (IsCall && !isInstruction(Target, Use.Addend))
    return failAt(Name, "'{0}' calls '{1}', which is not a function", User.Name,
                  Name);
  if (Target.Home && Target.Home->Kind == Chunk::ThreadLocal)
    return failAt(Name,
                  "'{0}' is thread-local, and there are no threads; make it an "
                  "ordinary global",
                  Name);
  return Error::success();
}

Error linker::markLive(Program &P) {
  P.Entry = &P.getGlobal(EntrySymbol);
  if (P.Entry->Definition == Symbol::Undefined)
    return fail("undefined symbol 'entrypoint': a program starts at the global "
                "function of that name");
  if (!isInstruction(*P.Entry, 0))
    return failAt(P.Entry->Name, "'entrypoint' is not a function");

  for (StringRef Name : {HeapStartSymbol, HeapFloorSymbol}) {
    Symbol &Provided = P.getGlobal(Name);
    if (Provided.Definition != Symbol::Undefined)
      return failAt(Name, "{0} defines '{1}', which is the linker's",
                    Provided.File, Name);
    Provided.Definition = Symbol::Strong;
    Provided.Value = HeapRegion;
  }

  // The entry point comes first, so that start-up code can run into it.
  std::vector<Chunk *> Live = {P.Entry->Home};
  Live.front()->Live = true;
  for (Chunk &Part : P.Chunks)
    if (Part.Retained && !std::exchange(Part.Live, true))
      Live.push_back(&Part);
  for (size_t Next = 0; Next < Live.size(); ++Next) {
    Chunk &User = *Live[Next];
    for (Relocation &Use : User.Relocations) {
      if (Error Failure = checkReference(User, Use))
        return Failure;
      Chunk *Used = Use.Target->Home;
      if (Used && !std::exchange(Used->Live, true))
        Live.push_back(Used);
    }
    (User.Kind == Chunk::Code      ? P.Functions
     : User.Kind == Chunk::Mutable ? P.Globals
                                   : P.Constants)
        .push_back(&User);
  }
  return Error::success();
}
