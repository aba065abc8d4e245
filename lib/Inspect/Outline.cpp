//===- Outline.cpp - The functions, labels and references in code ---------===//
//
// Branches are exact. Which numbers are addresses is a guess wherever no
// relocation says so; a wrong guess costs a misleading label and nothing more,
// since a listing keeps every address where it was.
//
//===----------------------------------------------------------------------===//

#include "Outline.h"

#include "Linker/Program.h"
#include "Target/SBF/Assembler.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::inspect;
using linker::Form;
using linker::FramePointer;

constexpr uint8_t JumpAlways = 0x05, Subtract64Immediate = 0x17;

bool Outline::isInstruction(uint64_t Address) const {
  uint64_t Offset = Address - Program.Text.Address;
  return Offset % SlotSize == 0 && Offset / SlotSize < Starts.size() &&
         Starts[Offset / SlotSize];
}

bool Outline::takesFrame(size_t Index) const {
  return !Program.Arch.DynamicFrames && Code[Index].Immediate == 1 &&
         Index + 2 < Code.size() && Code[Index + 1].Opcode == linker::Exit &&
         !Program.References.count(Program.getAddress(Index)) &&
         !Program.Symbols.count(Program.getAddress(Index + 2));
}

bool Outline::canLabel(uint64_t Address) const {
  if (Program.Text.contains(Address))
    return isInstruction(Address);
  return any_of(ArrayRef{&Program.Constants, &Program.Variables},
                [&](const Region *Data) {
                  return !Data->Bytes.empty() &&
                         Address - Data->Address <= Data->Bytes.size();
                });
}

bool Outline::looksLikeAddress(uint64_t Value) const {
  // 2^32 is far more often a number, and so is anything below it.
  if (Value <= linker::ProgramRegion &&
      Program.Entry.value_or(0) <= linker::ProgramRegion)
    return false;
  if (!Program.Text.contains(Value))
    return Value > linker::ProgramRegion && canLabel(Value);
  if (!HasIndirectCalls || !isInstruction(Value))
    return false;
  // Nothing runs into the start of a function.
  size_t Index = (Value - Program.Text.Address) / SlotSize;
  return Index == 0 || is_contained<uint8_t>({linker::Exit, linker::Call,
                                              linker::CallRegister, JumpAlways},
                                             Code[Index - 1].Opcode);
}

Label *Outline::refer(uint64_t Place, Reference To) {
  if (!canLabel(To.Target) || !References.try_emplace(Place, To).second)
    return nullptr;
  return &Labels[To.Target];
}

void Outline::findBranches() {
  for (size_t Index : Starts.set_bits()) {
    const Slot &Next = Code[Index];
    Form Kind = Rules.getForm(Next);
    HasIndirectCalls |= Kind == Form::IndirectCall;
    bool Calls =
        Kind == Form::DirectCall &&
        (Program.Arch.StaticSyscalls ? Next.getSource() == linker::CallsFunction
                                     : Next.Immediate != -1);
    uint64_t Address = Program.getAddress(Index);
    if ((!Calls && Kind != Form::Jump) || Program.References.count(Address))
      continue;
    uint64_t Target = Program.getAddress(
        Index + 1 + (Calls ? int64_t(Next.Immediate) : int64_t(Next.Offset)));
    if (isInstruction(Target))
      refer(Address, {Target, {}})->IsFunction |= Calls && !takesFrame(Index);
  }
}

void Outline::findAddresses() {
  auto Take = [&](uint64_t Place, Reference To) {
    if (Label *Target = refer(Place, To); Target && isInstruction(To.Target)) {
      Target->IsFunction = true;
      Target->IsAddressTaken |=
          !isInstruction(Place) ||
          Code[(Place - Program.Text.Address) / SlotSize].Opcode !=
              linker::Call;
    }
  };
  // Another relocation may have written over what one left.
  auto ReadAddress = [&](uint64_t Place) -> std::optional<uint64_t> {
    if (isInstruction(Place)) {
      size_t Index = (Place - Program.Text.Address) / SlotSize;
      if (linker::loadsWideImmediate(Program.Arch, Code.drop_front(Index)))
        return linker::getWideImmediate(&Code[Index]);
    } else if (const Region &Data = Program.Constants;
               !Program.Text.contains(Place) && Data.contains(Place) &&
               Data.contains(Place + 7)) {
      return support::endian::read64le(&Data.Bytes[Place - Data.Address]);
    }
    return std::nullopt;
  };

  for (const auto &[Place, To] : Program.References)
    if (!To.External.empty())
      References[Place] = To;
    else if (Program.isObject() || ReadAddress(Place) == To.Target)
      Take(Place, To);
  if (Program.isObject())
    return;
  for (const Region *Part : {&Program.Text, &Program.Constants})
    for (uint64_t Place = Part->Address; Place < Part->getEnd();
         Place += SlotSize)
      if (auto Value = ReadAddress(Place); Value && looksLikeAddress(*Value))
        Take(Place, {*Value, {}});
}

/// Where constants start at 0, only its use shows a number to be an address.
void Outline::findSyscallArguments() {
  std::array<std::optional<size_t>, 16> Setters;
  for (size_t Index : Starts.set_bits()) {
    const Slot &Next = Code[Index];
    Form Kind = Rules.getForm(Next);
    uint64_t Address = Program.getAddress(Index);
    if (Kind == Form::Store ||
        (Kind == Form::Jump && Next.Opcode != JumpAlways))
      continue;
    if (Kind != Form::DirectCall && Kind != Form::IndirectCall &&
        Kind != Form::Jump && Next.Opcode != linker::Exit) {
      bool Sets =
          is_contained({linker::Move32Immediate, linker::Move64Immediate},
                       Next.Opcode) ||
          (Kind == Form::Wide && Index + 1 < Code.size() &&
           Code[Index + 1].Immediate == 0);
      Setters[Next.getDestination()] =
          Sets ? std::optional(Index) : std::nullopt;
      continue;
    }
    auto Callee = References.find(Address);
    if (const Syscall *Known = Callee == References.end()
                                   ? nullptr
                                   : lookupSyscall(Callee->second.External))
      for (auto [Number, Use] : enumerate(Known->getArguments()))
        if (auto Setter = Setters[Number + 1];
            Setter && Use != Syscall::Usage::Word &&
            Program.Constants.contains(uint32_t(Code[*Setter].Immediate)))
          refer(Program.getAddress(*Setter),
                {uint32_t(Code[*Setter].Immediate), {}});
    Setters.fill(std::nullopt);
  }
}

std::string Outline::claim(StringRef Wanted) {
  std::string Name = isDigit(Wanted.front()) || Wanted.front() == '.' ||
                             Wanted.front() == '$' || looksLikeRegister(Wanted)
                         ? "_"
                         : "";
  for (char Next : Wanted)
    Name += isAlnum(Next) || Next == '.' || Next == '$' ? Next : '_';
  std::string Unique = Name;
  while (!Taken.try_emplace(Unique).second)
    Unique = Name + "." + utostr(++Taken[Name]);
  return Unique;
}

void Outline::nameLabels() {
  for (StringRef Reserved :
       {linker::TextStartSymbol, linker::ConstantsStartSymbol})
    Taken[Reserved];
  for (const Reference &To : make_second_range(References))
    Taken[To.External];
  if (Program.Entry && isInstruction(*Program.Entry))
    Labels[*Program.Entry] = {
        claim(linker::EntrySymbol), true, true, false, {}};
  // Other objects know the global names, which therefore choose first.
  for (bool Global : {true, false})
    for (const auto &[Address, Symbol] : Program.Symbols) {
      if (Symbol.IsGlobal != Global || Symbol.Name.empty() ||
          !canLabel(Address))
        continue;
      Label &Place = Labels[Address];
      Place.IsFunction |= Symbol.IsFunction && isInstruction(Address);
      Place.IsGlobal |= Global;
      if (Place.Name.empty())
        Place.Name = claim(Symbol.Name);
      else if (Global && Place.Name != Symbol.Name)
        Place.Aliases.push_back(claim(Symbol.Name));
    }
  if (!Code.empty())
    Labels[Program.Text.Address].IsFunction = true;

  for (auto &[Address, Place] : Labels) {
    uint64_t Index = (Address - Program.Text.Address) / SlotSize;
    if (Place.Name.empty())
      Place.Name =
          claim(!isInstruction(Address) ? "data_" + utohexstr(Address, true)
                : Place.IsFunction      ? "function_" + utostr(Index)
                                        : "lbb_" + utostr(Index));
  }
}

void Outline::measure(Function &Body) const {
  // Which registers hold r10 plus a constant, in the order of the listing.
  std::array<std::optional<int64_t>, 16> Offsets;
  int64_t Lowest = 0, Reserved = 0;
  size_t First = (Body.Address - Program.Text.Address) / SlotSize;
  for (size_t Index = First; Index < First + Body.Size / SlotSize; ++Index) {
    if (!Starts[Index])
      continue;
    const Slot &Next = Code[Index];
    Form Kind = Rules.getForm(Next);
    Offsets[FramePointer] = 0;
    std::optional<int64_t> &Result = Offsets[Next.getDestination()];
    if (Kind == Form::Load || Kind == Form::Store)
      if (auto Base = Kind == Form::Load ? Offsets[Next.getSource()] : Result)
        Lowest = std::min(Lowest, *Base + Next.Offset);

    if (Kind == Form::DirectCall) {
      auto Callee = References.find(Program.getAddress(Index));
      if (Callee != References.end() && !Callee->second.External.empty())
        Body.Imports.insert(Callee->second.External);
      else if (Callee != References.end() &&
               Labels.at(Callee->second.Target).IsFunction)
        Body.Callees.insert(Callee->second.Target);
    } else if (Kind == Form::IndirectCall) {
      Body.CallsIndirectly = true;
    } else if (Next.Opcode == linker::Add64Immediate &&
               Next.getDestination() == FramePointer) {
      Reserved -= std::min<int32_t>(Next.Immediate, 0);
    } else if (Next.Opcode == linker::Move64) {
      Result = Offsets[Next.getSource()];
    } else if (Result && Next.Opcode == linker::Add64Immediate) {
      Lowest = std::min(Lowest, *Result += Next.Immediate);
    } else if (Result && Next.Opcode == Subtract64Immediate) {
      Lowest = std::min(Lowest, *Result -= Next.Immediate);
    } else if (Kind != Form::Store && Kind != Form::Jump) {
      Result.reset();
    }
  }
  Body.StackBytes = Program.Arch.DynamicFrames ? Reserved : -Lowest;
}

Outline::Outline(const Image &Program)
    : Program(Program), Rules(Program.Arch), Code(Program.getCode()),
      Starts(Code.size()) {
  for (size_t Index = 0; Index < Code.size(); ++Index) {
    Starts.set(Index);
    Index += !Program.Arch.NoLoadImmediate &&
             linker::loadsWideImmediate(Program.Arch, Code.drop_front(Index));
  }
  findBranches();
  findAddresses();
  if (Program.Arch.StrictELF && !Program.isObject())
    findSyscallArguments();
  nameLabels();

  for (const auto &[Address, Place] : Labels)
    if (Place.IsFunction)
      Functions.emplace_back().Address = Address;
  uint64_t End = Program.getAddress(Code.size());
  for (Function &Body : reverse(Functions)) {
    Body.Size = std::exchange(End, Body.Address) - Body.Address;
    measure(Body);
  }
}
