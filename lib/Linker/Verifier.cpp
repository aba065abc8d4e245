//===- Verifier.cpp - The checks of the VM's verifier ---------------------===//

#include "Linker/Verifier.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace sbf::linker;

Verifier::Verifier(const Version &Arch) : Arch(Arch) {
  constexpr uint8_t FromRegister = 0x08;
  auto Set = [&](Form Kind, std::initializer_list<uint8_t> Opcodes) {
    for (uint8_t Code : Opcodes)
      Forms[Code] = Kind;
  };
  // For opcodes with an immediate, each of which has a twin with a register.
  auto SetPairs = [&](Form Kind, std::initializer_list<uint8_t> Opcodes) {
    for (uint8_t Code : Opcodes) {
      Forms[Code] = Kind;
      Forms[Code | FromRegister] = Kind == Form::Jump ? Kind
                                   : Kind == Form::Divide
                                       ? Form::DivideByRegister
                                       : Form::Plain;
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
    Set(Form::Load, {0x2c, 0x3c, 0x8c, 0x9c});
    Set(Form::Store, {0x27, 0x37, 0x87, 0x97, 0x2f, 0x3f, 0x8f, 0x9f});
  } else {
    Set(Form::Load, {0x71, 0x69, 0x61, 0x79});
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
}

std::string Verifier::checkRegisters(const Slot &Instruction) const {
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

std::string Verifier::checkTarget(ArrayRef<Slot> Code, size_t Index,
                                  int64_t Distance) {
  size_t Target = Index + 1 + Distance;
  if (Target >= Code.size())
    return "the target is outside the section";
  if (Code[Target].Opcode == 0)
    return "the target is not the start of an instruction";
  return "";
}

std::string Verifier::checkOperands(ArrayRef<Slot> Code, size_t Index) const {
  const Slot &Instruction = Code[Index];
  uint32_t Immediate = Instruction.Immediate;
  Form Kind = Forms[Instruction.Opcode];
  switch (Kind) {
  case Form::Invalid:
    return formatv("{0} has no opcode {1:x2}", Arch.Name, Instruction.Opcode);
  case Form::Plain:
  case Form::Load:
  case Form::Store:
  case Form::DivideByRegister:
  case Form::DirectCall:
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
    return Index + 1 == Code.size() || Code[Index + 1].Opcode != 0
               ? "lddw lacks its second half"
               : "";
  case Form::Jump:
    return checkTarget(Code, Index, Instruction.Offset);
  case Form::IndirectCall:
    unsigned Register = Arch.CallxInDestination ? Instruction.getDestination()
                        : Arch.CallxInSource    ? Instruction.getSource()
                                                : Immediate;
    return Register >= FramePointer ? "callx needs one of r0 to r9" : "";
  }
  llvm_unreachable("unhandled form");
}

std::string Verifier::check(ArrayRef<Slot> Code, size_t Index) const {
  std::string Fault = checkOperands(Code, Index);
  return Fault.empty() ? checkRegisters(Code[Index]) : Fault;
}

std::string Verifier::checkLinuxMeaning(const Slot &Instruction,
                                        bool Relocated) const {
  constexpr uint8_t Class = 0x07, Operation = 0xf0, Alu32 = 0x04, Alu64 = 0x07,
                    Multiply = 0x20, Move = 0xb0;
  uint8_t Code = Instruction.Opcode;
  Form Kind = getForm(Instruction);
  bool IsArithmetic = (Code & Class) == Alu32 || (Code & Class) == Alu64;
  if (IsArithmetic && Instruction.Offset != 0)
    return (Code & Operation) == Move ? "this VM would not extend the sign"
                                      : "this VM would divide as unsigned";
  if ((Code & Class) == Alu32 && (Code & Operation) <= Multiply)
    return "this VM would extend the sign of the 32-bit result";
  if (Kind == Form::Wide && Instruction.getSource() != 0)
    return "this VM has no maps";
  if (Kind == Form::DirectCall && !Relocated && !Arch.StaticSyscalls &&
      Instruction.getSource() != CallsFunction)
    return "this VM would take the helper's number for a distance";
  // LLVM has kept the register in either field.
  if (Kind == Form::IndirectCall &&
      (Arch.CallxInDestination ? Instruction.Immediate != 0
                               : Instruction.getDestination() != 0))
    return formatv("{0} would call through another register", Arch.Name);
  return "";
}
