//===- Probes.cpp - Make a program log its way ----------------------------===//
//
// The VM says what went wrong but not where, and after a fault only the logs
// are left. So the program is listed, given a call before each instruction of
// interest, and assembled again. A probe changes no register and no memory:
// it works in r6 to r9, which the VM restores.
//
//===----------------------------------------------------------------------===//

#include "Inspect/Inspect.h"
#include "Linker/Linker.h"
#include "Listing.h"
#include "SourceMap.h"
#include "Target/SBF/Assembler.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::inspect;
using linker::Form;

static bool canFault(const Outline &Found, const Slot &Next) {
  Form Kind = Found.Rules.getForm(Next);
  if (Kind != Form::Load && Kind != Form::Store)
    return Kind == Form::DivideByRegister ||
           (Kind == Form::Divide && Next.Immediate == -1);
  unsigned Base = Kind == Form::Load ? Next.getSource() : Next.getDestination();
  return Found.Program.Arch.DynamicFrames || Base != linker::FramePointer ||
         Next.Offset > -SlotSize || -Next.Offset > int(linker::PageSize);
}

static StringRef getSyscall(const Outline &Found, size_t Index) {
  auto Callee = Found.References.find(Found.Program.getAddress(Index));
  return Callee == Found.References.end() ? "" : Callee->second.External;
}

static std::optional<ProbeKind> classify(const Outline &Found, size_t Index,
                                         bool AtFaults) {
  const Slot &Next = Found.Program.getCode()[Index];
  Form Kind = Found.Rules.getForm(Next);
  if (!getSyscall(Found, Index).empty())
    return ProbeKind::CallsSyscall;
  if (Kind == Form::DirectCall && Found.takesFrame(Index))
    return ProbeKind::Grows;
  if (Kind == Form::DirectCall || Kind == Form::IndirectCall)
    return ProbeKind::Calls;
  if (Next.Opcode == linker::Exit)
    return ProbeKind::Returns;
  if (Kind == Form::Jump || (AtFaults && canFault(Found, Next)))
    return ProbeKind::Other;
  return std::nullopt;
}

Expected<ProbedProgram> sbf::addProbes(StringRef File, StringRef Debug,
                                       uint32_t Marker, bool AtFaults) {
  // The side file's symbols tell functions from frames.
  Expected<Image> Program = SourceMap().open(File, Debug);
  if (!Program)
    return Program.takeError();
  Outline Found(*Program);

  static constexpr char Probe[] = R"(.Lprobe{0}:
    mov64 r6, r0
    mov64 r7, r1
    mov64 r8, r2
    mov64 r9, r3
    mov32 r1, {1}
    mov32 r2, {0}
    mov32 r3, {2}
    syscall sol_log_64_
    syscall sol_log_compute_units_
    mov64 r0, r6
    mov64 r1, r7
    mov64 r2, r8
    mov64 r3, r9
    exit
)";
  // Code that runs past its end must still fault.
  std::string Probes = "    syscall abort\n";
  auto AddProbe = [&](raw_ostream &OS, size_t Index) {
    std::optional<ProbeKind> Kind = classify(Found, Index, AtFaults);
    if (!Kind)
      return;
    uint32_t Offset = Program->getAddress(Index) - linker::ProgramRegion;
    OS << "    call .Lprobe" << Offset << '\n';
    Probes += formatv(Probe, Offset, Marker, unsigned(*Kind));
  };
  std::string Source = printListing(Found, {/*KeepAddresses=*/false, AddProbe});
  Source += Probes;

  AssemblerOptions Assembling;
  LinkOptions Linking;
  Assembling.Arch = Linking.Arch = Program->Arch.Name;
  Assembly Probed = assemble({Source, "probes"}, Assembling);
  if (!Probed.Object)
    return refuse("{0}", Probed.Messages.back().Text);
  Expected<std::string> Linked =
      link({MemoryBufferRef(*Probed.Object, "probes")}, Linking);
  if (!Linked)
    return Linked.takeError();
  // The line of the label stands for the call.
  constexpr unsigned LogCost = 100;
  ProbedProgram Result{
      std::move(*Linked),
      unsigned(StringRef(Probe).count('\n')) + 2 * LogCost,
      unsigned(StringRef(Probe).split("units_\n").second.count('\n')),
      Program->Entry.value_or(0),
      {}};
  for (size_t Index = 0; Index < Program->getCode().size(); ++Index)
    if (Found.isInstruction(Program->getAddress(Index)))
      Result.Instructions.emplace_back(Program->getAddress(Index),
                                       getSyscall(Found, Index));
  return Result;
}
