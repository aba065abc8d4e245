//===- Startup.cpp - The code that prepares mutable globals ---------------===//
//
// Stack and heap start as zeros, so only the other words of a global are set:
// by stores where that is cheaper, and otherwise by a copy from constant data.
// Then r10 is moved past the globals. The entry point finds its other registers
// as the VM gave them.
//
//===----------------------------------------------------------------------===//

#include "Linker/Program.h"

#include "llvm/BinaryFormat/ELF.h"

#include <map>

using namespace llvm;
using namespace sbf;
using namespace sbf::linker;

namespace {

/// Eight aligned bytes of the globals that do not start as zeros.
struct Word {
  uint64_t Value = 0;
  /// Those that begin here, with an address for their offset.
  SmallVector<Relocation, 0> Relocations;
};
using WordMap = std::map<uint64_t, Word>;
using Span = iterator_range<WordMap::const_iterator>;

class StartupWriter {
public:
  explicit StartupWriter(Program &P) : P(P) {}

  void initialize(const WordMap &Words);
  void stepOverGlobals();
  void finish();

private:
  bool tryStores(Span Words);
  void copy(Span Words);

  void emit(Opcode Code, unsigned Destination = 0, unsigned Source = 0,
            int16_t Offset = 0, int32_t Immediate = 0);
  void emitConstant(unsigned Register, uint64_t Value);
  /// Has the next instruction refer to `Target`.
  Relocation &refer(uint32_t Type, Symbol &Target, int64_t Addend = 0);

  Program &P;
  std::vector<Slot> Slots;
  std::vector<Relocation> Relocations;
};

} // namespace

constexpr uint64_t WordSize = 8;
/// The compute units of a copy, with saving and restoring its registers.
constexpr size_t CopyCost = 19;
/// The longest run of zeros that is worth keeping in the file to save a copy.
constexpr uint64_t MaxGap = 512;

static WordMap collectWords(ArrayRef<Chunk *> Globals) {
  WordMap Words;
  auto At = [&](uint64_t Address) -> Word & {
    return Words[alignDown(Address, WordSize)];
  };
  for (const Chunk *Global : Globals) {
    std::string Bytes = Global->Contents.str();
    for (Relocation Pointer : Global->Relocations) {
      unsigned Size = Pointer.Type == ELF::R_BPF_64_ABS64 ? 8 : 4;
      Bytes.replace(Pointer.Offset, Size, Size, '\0');
      Pointer.Offset += Global->Address;
      At(Pointer.Offset).Relocations.push_back(Pointer);
      At(Pointer.Offset + Size - 1);
    }
    for (auto [Offset, Byte] : enumerate(arrayRefFromStringRef(Bytes))) {
      uint64_t Address = Global->Address + Offset;
      if (Byte)
        At(Address).Value |= uint64_t(Byte) << Address % WordSize * 8;
    }
  }
  return Words;
}

void StartupWriter::emit(Opcode Code, unsigned Destination, unsigned Source,
                         int16_t Offset, int32_t Immediate) {
  Slot &New = Slots.emplace_back();
  New.Opcode = Code;
  New.setRegisters(Destination, Source);
  New.Offset = Offset;
  New.Immediate = Immediate;
}

void StartupWriter::emitConstant(unsigned Register, uint64_t Value) {
  if (P.Arch.NoLoadImmediate) {
    emit(Move32Immediate, Register);
    emit(OrHigh, Register);
  } else {
    emit(LoadImmediate, Register);
    Slots.push_back({});
  }
  setWideImmediate(&Slots[Slots.size() - 2], Value);
}

Relocation &StartupWriter::refer(uint32_t Type, Symbol &Target,
                                 int64_t Addend) {
  return Relocations.emplace_back(
      Relocation{Slots.size() * SlotSize, Type, &Target, Addend});
}

/// Sets the words by stores relative to r10, unless a copy is needed or
/// cheaper.
bool StartupWriter::tryStores(Span Words) {
  uint64_t Base = StackRegion + (P.Arch.DynamicFrames ? StackSize : PageSize);
  bool Moved = P.Arch.MovedMemoryOpcodes;
  size_t FirstSlot = Slots.size(), FirstRelocation = Relocations.size();
  bool Possible = true;

  for (const auto &[Address, Initial] : Words) {
    int64_t Offset = Address - Base;
    Possible &= isInt<16>(Offset);
    if (!isInt<32>(Initial.Value)) {
      for (unsigned Half : {0, 4})
        if (int32_t Part = Initial.Value >> Half * 8)
          emit(Moved ? MovedStoreWordImmediate : StoreWordImmediate,
               FramePointer, 0, Offset + Half, Part);
    } else if (Initial.Value) {
      emit(Moved ? MovedStoreDoubleImmediate : StoreDoubleImmediate,
           FramePointer, 0, Offset, Initial.Value);
    }
  }
  // Pointers come second, since an unaligned one shares its words.
  for (const Word &Initial : make_second_range(Words)) {
    for (const Relocation &Pointer : Initial.Relocations) {
      Possible &= Pointer.Type == ELF::R_BPF_64_ABS64;
      refer(ELF::R_BPF_64_64, *Pointer.Target, Pointer.Addend);
      emitConstant(3, 0);
      emit(Moved ? MovedStoreDouble : StoreDouble, FramePointer, 3,
           Pointer.Offset - Base);
    }
  }
  if (Relocations.size() > FirstRelocation)
    emit(Move64Immediate, 3);

  if (Possible && Slots.size() - FirstSlot <= CopyCost)
    return true;
  Slots.resize(FirstSlot);
  Relocations.resize(FirstRelocation);
  return false;
}

void StartupWriter::copy(Span Words) {
  uint64_t Start = Words.begin()->first;
  Chunk &Values = P.Chunks.emplace_back();
  std::string Bytes;
  for (const auto &[Address, Initial] : Words) {
    Bytes.resize(Address - Start + WordSize);
    support::endian::write64le(&Bytes[Address - Start], Initial.Value);
    for (const Relocation &Pointer : Initial.Relocations)
      Values.Relocations.emplace_back(Pointer).Offset -= Start;
  }
  Values.Name = "the initial values";
  Values.File = "the linker's data";
  Values.Contents = P.Saver.save(Bytes);
  Values.Size = Bytes.size();
  P.Constants.push_back(&Values);

  emitConstant(1, Start);
  refer(ELF::R_BPF_64_64, P.addLabel(Values, 0));
  emitConstant(2, 0);
  emit(Move64Immediate, 3, 0, 0, Values.Size);
  const Syscall *Copy = lookupSyscall("sol_memcpy_");
  refer(ELF::R_BPF_64_32, P.getGlobal(Copy->Name)).Callee = Copy;
  emit(Call);
}

void StartupWriter::initialize(const WordMap &Words) {
  SmallVector<Span> Copies;
  for (auto First = Words.begin(); First != Words.end();) {
    auto End = std::next(First);
    while (End != Words.end() && End->first - std::prev(End)->first <= MaxGap)
      ++End;
    if (!tryStores({First, End}))
      Copies.push_back({First, End});
    First = End;
  }
  if (Copies.empty())
    return;

  emit(Move64, 4, 2);
  for (Span Part : Copies)
    copy(Part);
  emitConstant(1, InputRegion);
  emit(Move64, 2, 4);
  emit(Move64Immediate, 3);
  emit(Move64Immediate, 4);
}

void StartupWriter::stepOverGlobals() {
  if (P.ReservedBytes)
    emit(Add64Immediate, FramePointer, 0, 0, -int32_t(P.ReservedBytes));
  // Only a call can move a fixed frame. Each calls what follows its own return.
  for (uint64_t Frame = 0; Frame < P.ReservedFrames; ++Frame) {
    emit(Call, 0, CallsFunction, 0, 1);
    emit(Exit);
  }
}

void StartupWriter::finish() {
  if (Slots.empty())
    return;
  // The entry point's chunk is next, but the function may not be first in it.
  if (P.Entry->Value != 0) {
    refer(ELF::R_BPF_64_32, *P.Entry);
    emit(Call);
    emit(Exit);
    ++P.ReservedFrames;
  }
  P.Startup = &P.Chunks.emplace_back();
  P.Startup->Kind = Chunk::Code;
  P.Startup->Name = "start-up";
  P.Startup->File = "the linker's code";
  P.Startup->Size = Slots.size() * SlotSize;
  P.Startup->Contents = P.Saver.save(
      StringRef(reinterpret_cast<char *>(Slots.data()), P.Startup->Size));
  P.Startup->Relocations = std::move(Relocations);
  P.Functions.insert(P.Functions.begin(), P.Startup);
}

Error linker::addStartup(Program &P) {
  StartupWriter Writer(P);
  Writer.initialize(collectWords(P.Globals));
  Writer.stepOverGlobals();
  Writer.finish();
  return Error::success();
}
