//===- Probes.cpp - Make a program log its way to a fault -----------------===//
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
#include "Target/SBF/Assembler.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::inspect;
using linker::Form;

static std::optional<ProbeKind> classify(const Outline &Found, size_t Index) {
  const Image &Program = Found.Program;
  const Slot &Next = Program.getCode()[Index];
  Form Kind = Found.Rules.getForm(Next);
  switch (Kind) {
  case Form::Load:
  case Form::Store: {
    unsigned Base =
        Kind == Form::Load ? Next.getSource() : Next.getDestination();
    bool IsInFrame = !Program.Arch.DynamicFrames &&
                     Base == linker::FramePointer && Next.Offset <= -SlotSize &&
                     -Next.Offset <= int(linker::PageSize);
    return IsInFrame ? std::nullopt : std::optional(ProbeKind::Stays);
  }
  case Form::Divide:
  case Form::DivideByRegister:
    return ProbeKind::Stays;
  case Form::Jump:
    return Next.Offset < 0 ? std::optional(ProbeKind::Stays) : std::nullopt;
  case Form::DirectCall: {
    auto Callee = Found.References.find(Program.getAddress(Index));

    if (Callee == Found.References.end() || !Callee->second.External.empty())
      return ProbeKind::Stays;
    return Found.Labels.at(Callee->second.Target).IsFunction ? ProbeKind::Calls
                                                             : ProbeKind::Grows;
  }
  case Form::IndirectCall:
    return ProbeKind::Calls;
  default:
    return Next.Opcode == linker::Exit ? std::optional(ProbeKind::Returns)
                                       : std::nullopt;
  }
}

Expected<ProbedProgram> sbf::addProbes(StringRef File, uint32_t Marker) {
  Expected<Image> Program = readImage(File);
  if (!Program)
    return Program.takeError();
  Outline Found(*Program);

  constexpr StringLiteral Probe = R"(.Lprobe{0}:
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
    std::optional<ProbeKind> Kind = classify(Found, Index);
    if (!Kind)
      return;
    uint32_t Offset = Program->getAddress(Index) - linker::ProgramRegion;
    OS << "    call .Lprobe" << Offset << '\n';
    Probes += formatv(Probe.data(), Offset, Marker, unsigned(*Kind));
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
  return ProbedProgram{std::move(*Linked), unsigned(Probe.count('\n'))};
}
