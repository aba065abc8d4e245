//===- Listing.cpp - Print an image as assembly ---------------------------===//

#include "Listing.h"

#include "Linker/Program.h"
#include "SourceMap.h"
#include "Target/SBF/MachineCode.h"

#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::inspect;
using linker::Form;

namespace {

constexpr size_t CommentColumn = 44, PreviewLength = 48;

class Printer {
public:
  Printer(const Outline &Found, const ListingOptions &Options)
      : Found(Found), Program(Found.Program), Options(Options),
        MC(Program.Arch.Name),
        Decoder(MC.Target.createMCDisassembler(*MC.Subtarget, MC.Context)),
        Spelling(MC.createPrinter()) {}

  std::string print();

private:
  void printPreamble();
  void printCode();
  size_t printInstruction(size_t Index, const Reference *To);
  size_t printWithReference(size_t Index, const Reference &To, StringRef Plain);
  void startComment(size_t LineStart, uint64_t Address);
  void printPreview(uint64_t Address);

  const Outline &Found;
  const Image &Program;
  const ListingOptions &Options;
  MachineCode MC;
  std::unique_ptr<MCDisassembler> Decoder;
  std::unique_ptr<MCInstPrinter> Spelling;
  SmallString<0> Text;
  raw_svector_ostream OS{Text};
};

} // namespace

void Printer::printPreamble() {
  OS << ".arch " << Program.Arch.Name << '\n';
  std::set<StringRef> Missing;
  for (const Reference &To : make_second_range(Found.References))
    if (const Syscall *Known = lookupSyscall(To.External);
        Known && !Known->Live)
      Missing.insert(To.External);
  for (StringRef Name : Missing)
    OS << ".weak " << Name
       << "  ; Mainnet does not offer it to new programs.\n";

  // The linker has one order of code and constants for each form of file.
  const Region &Code = Program.Text, &Data = Program.Constants;
  bool HasData = !Data.Bytes.empty();
  if (!Options.KeepAddresses && !Program.Arch.StrictELF)
    return;
  if ((Program.isObject() && !Program.HasPinnedConstants) ||
      Code.Address % SlotSize ||
      (!Program.Arch.StrictELF && HasData && Data.Address < Code.getEnd()))
    return;
  auto Keep = [&](StringRef Name, uint64_t Address) {
    OS << ".globl " << Name << "\n.equ " << Name << ", "
       << format_hex(Address, 0) << '\n';
  };
  OS << "\n; Any number may be an address, so nothing may move.\n";
  Keep(linker::TextStartSymbol, Code.Address);
  if (HasData)
    Keep(linker::ConstantsStartSymbol, Data.Address);
}

void Printer::startComment(size_t LineStart, uint64_t Address) {
  size_t Width = Text.size() - LineStart;
  OS.indent(Width < CommentColumn ? CommentColumn - Width : 1) << "; ";
  OS.write_hex(Address);
}

void Printer::printPreview(uint64_t Address) {
  const Region &Data = Program.Constants;
  if (!Data.contains(Address))
    return;
  StringRef Bytes = StringRef(Data.Bytes).substr(Address - Data.Address);
  if (auto Next = Found.Labels.upper_bound(Address); Next != Found.Labels.end())
    Bytes = Bytes.take_front(Next->first - Address);
  StringRef Preview = takeText(Bytes.take_front(PreviewLength + 1));
  if (Preview.size() < 4 && Preview != Bytes.rtrim('\0'))
    return;
  if (!Preview.empty())
    printString(OS << ' ', Preview.take_front(PreviewLength));
  OS << (Preview.size() > PreviewLength ? "..." : "");
}

/// Puts a name in place of the number in `Plain`. Returns the slots covered.
size_t Printer::printWithReference(size_t Index, const Reference &To,
                                   StringRef Plain) {
  ArrayRef<Slot> Rest = Program.getCode().drop_front(Index);
  Form Kind = Found.Rules.getForm(Rest.front());
  StringRef After;
  size_t Slots = 1;
  if (Kind == Form::DirectCall) {
    bool IsSyscall = !To.External.empty() &&
                     (!Program.isObject() || lookupSyscall(To.External));
    OS << (IsSyscall ? "syscall " : "call ");
  } else if (Program.Arch.NoLoadImmediate && To.Size == 8 &&
             linker::loadsWideImmediate(Program.Arch, Rest)) {
    OS << "movdw r" << Rest.front().getDestination() << ", ";
    Slots = 2;
  } else {
    // An immediate comes last, except before the target of a jump.
    StringRef Before = Plain;
    if (Kind == Form::Jump && To.Size == 4) {
      After = Plain.substr(Plain.rfind(','));
      Before = Plain.drop_back(After.size());
    }
    OS << Before.take_front(Before.rfind(' ') + 1);
    Slots += Kind == Form::Wide;
  }
  printReference(OS, Found, To);
  OS << After;
  return Slots;
}

/// Returns how many slots it took.
size_t Printer::printInstruction(size_t Index, const Reference *To) {
  uint64_t Address = Program.getAddress(Index), Size;
  ArrayRef<uint8_t> Bytes =
      arrayRefFromStringRef(Program.Text.Bytes).drop_front(Index * SlotSize);
  size_t LineStart = Text.size();
  auto Raw = format_hex(support::endian::read64le(Bytes.data()), 18);
  MCInst Inst;
  auto Status = Decoder->getInstruction(Inst, Size, Bytes, Address, nulls());
  if (Status == MCDisassembler::Fail) {
    OS << "    .quad " << Raw;
    startComment(LineStart, Address);
    OS << " unknown instruction\n";
    return 1;
  }

  SmallString<64> Printed;
  raw_svector_ostream Plain(Printed);
  Spelling->printInst(&Inst, Address, "", *MC.Subtarget, Plain);
  std::replace(Printed.begin(), Printed.end(), '\t', ' ');
  // The second half of a pair needs a line of its own if it has a label.
  if (To && Program.Arch.NoLoadImmediate &&
      Bytes[0] == linker::Move32Immediate &&
      Found.Labels.count(Address + SlotSize))
    To = nullptr;
  size_t Slots = Size / SlotSize;
  OS << "    ";
  if (To)
    Slots = printWithReference(Index, *To, Printed.str().ltrim());
  else
    OS << Printed.str().ltrim();
  startComment(LineStart, Address);
  if (To && To->External.empty())
    printPreview(To->Target);
  if (Status == MCDisassembler::SoftFail)
    OS << " the VM ignores part of " << Raw;
  OS << '\n';
  return Slots;
}

void Printer::printCode() {
  auto Place = Found.Labels.begin();
  auto Use = Found.References.begin();
  auto Reaches = [](auto &Cursor, const auto &Map, uint64_t Address) {
    while (Cursor != Map.end() && Cursor->first < Address)
      ++Cursor;
    return Cursor != Map.end() && Cursor->first == Address;
  };
  OS << "\n.text\n";
  for (size_t Index = 0; Index < Program.getCode().size();) {
    uint64_t Address = Program.getAddress(Index);
    if (Reaches(Place, Found.Labels, Address))
      printLabel(OS << (Place->second.IsFunction && Index ? "\n" : ""),
                 Place->second);
    if (Options.Precede)
      Options.Precede(OS, Index);
    Index += printInstruction(Index, Reaches(Use, Found.References, Address)
                                         ? &Use->second
                                         : nullptr);
  }
}

std::string Printer::print() {
  printPreamble();
  // "R" keeps the section although no label in it may be used.
  for (auto [Data, Directive] :
       {std::pair(&Program.Constants, ".section .rodata.kept, \"aR\""),
        std::pair(&Program.Variables, ".data")}) {
    if (Data->Bytes.empty())
      continue;
    OS << '\n' << Directive << "\n.balign " << Data->Alignment << '\n';
    printData(OS, Found, *Data);
  }
  printCode();
  return std::string(Text);
}

std::string inspect::printListing(const Outline &Found,
                                  const ListingOptions &Options) {
  return Printer(Found, Options).print();
}

static std::string describePosition(ArrayRef<SourceFrame> Frames) {
  std::string Text;
  raw_string_ostream OS(Text);
  ListSeparator Inlined(", inlined at ");
  for (const SourceFrame &Frame : Frames)
    if (Frame.Line)
      (OS << Inlined).write_escaped(Frame.File) << ':' << Frame.Line;
  return Text;
}

Expected<std::string> sbf::disassemble(StringRef File, StringRef Debug) {
  SourceMap Sources;
  Expected<Image> Program = Sources.open(File, Debug);
  if (!Program)
    return Program.takeError();

  std::string Shown;
  auto ShowSource = [&](raw_ostream &OS, size_t Index) {
    std::string Position =
        describePosition(Sources.find(Program->getAddress(Index)));
    if (!Position.empty() && Position != std::exchange(Shown, Position))
      OS << "    ; " << Position << '\n';
  };
  ListingOptions Options;
  if (!Sources.isEmpty())
    Options.Precede = ShowSource;
  return printListing(Outline(*Program), Options);
}
