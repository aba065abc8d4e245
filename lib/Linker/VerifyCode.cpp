//===- VerifyCode.cpp - Check the code as the loader will -----------------===//
//
// Whatever the VM's verifier refuses is refused here, with its place. So is
// what the chain finds only on running it: an unknown syscall, or a jump or a
// call that leaves its section with no relocation to say where it goes.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "llvm/BinaryFormat/ELF.h"

#include <array>

using namespace llvm;
using namespace sbf;
using namespace sbf::linker;

namespace {

/// The opcodes that share their checks.
enum class Form : uint8_t {
  Invalid,
  Plain,
  Store,
  Divide,
  Shift32,
  Shift64,
  ByteSwap,
  Wide,
  Jump,
  DirectCall,
  IndirectCall,
};
using FormTable = std::array<Form, 256>;

} // namespace

static FormTable getForms(const Version &Arch) {
  constexpr uint8_t FromRegister = 0x08;
  FormTable Forms{};
  auto Set = [&](Form Kind, std::initializer_list<uint8_t> Opcodes) {
    for (uint8_t Code : Opcodes)
      Forms[Code] = Kind;
  };
  // For opcodes with an immediate, each of which has a twin with a register.
  auto SetPairs = [&](Form Kind, std::initializer_list<uint8_t> Opcodes) {
    for (uint8_t Code : Opcodes) {
      Forms[Code] = Kind;
      Forms[Code | FromRegister] = Kind == Form::Jump ? Kind : Form::Plain;
    }
  };

  // add, sub, or, and, xor, mov; then lsh, rsh, arsh.
  SetPairs(Form::Plain, {0x04, 0x14, 0x44, 0x54, 0xa4, 0xb4});
  SetPairs(Form::Plain, {0x07, 0x17, 0x47, 0x57, 0xa7, 0xb7});
  SetPairs(Form::Shift32, {0x64, 0x74, 0xc4});
  SetPairs(Form::Shift64, {0x67, 0x77, 0xc7});
  if (Arch.PQR) {
    SetPairs(Form::Plain, {0x86, 0x96, 0x36, 0xb6});
    SetPairs(Form::Divide, {0x46, 0x56, 0x66, 0x76, 0xc6, 0xd6, 0xe6, 0xf6});
  } else {
    SetPairs(Form::Plain, {0x24, 0x27});
    SetPairs(Form::Divide, {0x34, 0x37, 0x94, 0x97});
  }
  if (!Arch.NoNegate)
    Set(Form::Plain, {0x84, 0x87});
  Set(Form::ByteSwap, {0xdc});
  if (!Arch.NoLittleEndian)
    Set(Form::ByteSwap, {0xd4});
  if (Arch.NoLoadImmediate)
    Set(Form::Plain, {OrHigh});
  else
    Set(Form::Wide, {LoadImmediate});

  if (Arch.MovedMemoryOpcodes) {
    Set(Form::Plain, {0x2c, 0x3c, 0x8c, 0x9c});
    Set(Form::Store, {0x27, 0x37, 0x87, 0x97, 0x2f, 0x3f, 0x8f, 0x9f});
  } else {
    Set(Form::Plain, {0x71, 0x69, 0x61, 0x79});
    Set(Form::Store, {0x72, 0x6a, 0x62, 0x7a, 0x73, 0x6b, 0x63, 0x7b});
  }

  Set(Form::Jump, {0x05});
  for (uint8_t Condition :
       {0x10, 0x20, 0x30, 0x40, 0x50, 0x60, 0x70, 0xa0, 0xb0, 0xc0, 0xd0}) {
    SetPairs(Form::Jump, {uint8_t(Condition | 0x05)});
    if (Arch.Jump32)
      SetPairs(Form::Jump, {uint8_t(Condition | 0x06)});
  }
  Set(Form::DirectCall, {Call});
  Set(Form::IndirectCall, {CallRegister});
  Set(Form::Plain, {Exit});
  return Forms;
}

namespace {

/// Checks one chunk of code. Each check returns the fault, or an empty string.
class CodeChecker {
public:
  CodeChecker(const Program &P, const FormTable &Forms, const Chunk &Function);

  Error run() const;

private:
  std::string checkRegisters(const Slot &Instruction) const;
  std::string checkOperands(size_t Index) const;
  std::string checkTarget(size_t Index, int64_t Distance) const;
  std::string checkCall(size_t Index) const;

  const Version &Arch;
  const FormTable &Forms;
  const Chunk &Function;
  ArrayRef<Slot> Slots;
  DenseSet<size_t> RelocatedCalls;
};

} // namespace

CodeChecker::CodeChecker(const Program &P, const FormTable &Forms,
                         const Chunk &Function)
    : Arch(P.Arch), Forms(Forms), Function(Function) {
  // Start-up code runs on into the entry point's first slot.
  size_t Count = Function.Size / SlotSize + (&Function == P.Startup);
  Slots = {reinterpret_cast<const Slot *>(&P.Image[P.getFileOffset(Function)]),
           Count};
  for (const Relocation &Use : Function.Relocations)
    if (Use.Type == ELF::R_BPF_64_32)
      RelocatedCalls.insert(Use.Offset / SlotSize);
}

std::string CodeChecker::checkRegisters(const Slot &Instruction) const {
  unsigned Destination = Instruction.getDestination();
  unsigned Highest = std::max(Destination, Instruction.getSource());
  if (Highest > FramePointer)
    return formatv("there is no register r{0}", Highest);
  if (Destination != FramePointer || Forms[Instruction.Opcode] == Form::Store)
    return "";
  if (!Arch.DynamicFrames || Instruction.Opcode != Add64Immediate)
    return "r10 cannot be the first operand";
  if (Instruction.Immediate % int32_t(DynamicFrameAlignment))
    return formatv("r10 must move by a multiple of {0}", DynamicFrameAlignment);
  return "";
}

std::string CodeChecker::checkTarget(size_t Index, int64_t Distance) const {
  size_t Target = Index + 1 + Distance;
  if (Target >= Slots.size())
    return "the target is outside the section";
  if (Slots[Target].Opcode == 0)
    return "the target is not the start of an instruction";
  return "";
}

std::string CodeChecker::checkCall(size_t Index) const {
  const Slot &Instruction = Slots[Index];
  if (RelocatedCalls.contains(Index))
    return "";
  if (!Arch.StaticSyscalls || Instruction.getSource() == CallsFunction)
    return checkTarget(Index, Instruction.Immediate);
  if (Instruction.getSource() != CallsSyscall)
    return "the source field of a call must be 0 or 1";
  uint32_t Hash = Instruction.Immediate;
  for (const Syscall &Known : getSyscalls())
    if (Known.Live && hashSymbolName(Known.Name) == Hash)
      return "";
  return formatv("no syscall on mainnet has the hash {0:x}", Hash);
}

std::string CodeChecker::checkOperands(size_t Index) const {
  const Slot &Instruction = Slots[Index];
  uint32_t Immediate = Instruction.Immediate;
  Form Kind = Forms[Instruction.Opcode];
  switch (Kind) {
  case Form::Invalid:
    return formatv("{0} has no opcode {1:x2}", Arch.Name, Instruction.Opcode);
  case Form::Plain:
  case Form::Store:
    return "";
  case Form::Divide:
    return Immediate == 0 ? "division by zero" : "";
  case Form::Shift32:
  case Form::Shift64:
    return Immediate >= (Kind == Form::Shift32 ? 32 : 64)
               ? "the shift count is out of range"
               : "";
  case Form::ByteSwap:
    return is_contained({16U, 32U, 64U}, Immediate)
               ? ""
               : "the width must be 16, 32 or 64";
  case Form::Wide:
    return Index + 1 == Slots.size() || Slots[Index + 1].Opcode != 0
               ? "lddw lacks its second half"
               : "";
  case Form::Jump:
    return checkTarget(Index, Instruction.Offset);
  case Form::DirectCall:
    return checkCall(Index);
  case Form::IndirectCall:
    unsigned Register = Arch.CallxInDestination ? Instruction.getDestination()
                        : Arch.CallxInSource    ? Instruction.getSource()
                                                : Immediate;
    return Register >= FramePointer ? "callx needs one of r0 to r9" : "";
  }
  llvm_unreachable("unhandled form");
}

Error CodeChecker::run() const {
  for (size_t Index = 0; Index < Function.Size / SlotSize; ++Index) {
    std::string Fault = checkOperands(Index);
    if (Fault.empty())
      Fault = checkRegisters(Slots[Index]);
    // The VM reads the register fields of the second half instead.
    if (Fault.empty() && Forms[Slots[Index].Opcode] == Form::Wide)
      Fault = checkRegisters(Slots[++Index]);
    if (!Fault.empty())
      return failAt(Function.Name, "invalid instruction at {0}: {1}",
                    Function.describe(Index * SlotSize), Fault);
  }
  return Error::success();
}

Error linker::verifyCode(Program &P) {
  FormTable Forms = getForms(P.Arch);
  for (const Chunk *Function : P.Functions)
    if (Error Failure = CodeChecker(P, Forms, *Function).run())
      return Failure;
  return Error::success();
}
