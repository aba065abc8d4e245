//===- UsedStatics.cpp - Read bitcode with a #[used] static ---------------===//
//
// For the borrowed target, rustc fills `llvm.used` with pointers of the wrong
// address space, and LLVM's reader refuses the whole module. It reads constants
// on demand, so it is enough to zero the field that names the initialiser.
//
//===----------------------------------------------------------------------===//

#include "UsedStatics.h"

#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"

using namespace llvm;

/// Fields of the record of a global variable.
static constexpr unsigned InitializerField = 4, LinkageField = 5;
static constexpr uint64_t AppendingLinkage = 2;
/// Where no abbreviation says otherwise, a number is in chunks of this many
/// bits. The top bit of a chunk says that another follows.
static constexpr unsigned ChunkWidth = 6;

/// Zeroes the initialiser of the record that starts at the cursor.
static Error clearInitializer(BitstreamCursor Cursor, unsigned AbbreviationID,
                              MutableArrayRef<char> Bitcode) {
  // A record that is not abbreviated starts with its code and its length.
  SmallVector<BitCodeAbbrevOp> Before(
      InitializerField + 2, BitCodeAbbrevOp(BitCodeAbbrevOp::VBR, ChunkWidth));
  if (AbbreviationID != bitc::UNABBREV_RECORD) {
    const BitCodeAbbrev *Form = cantFail(Cursor.getAbbrev(AbbreviationID));
    Before.pop_back();
    for (auto [Index, Field] : enumerate(Before))
      Field = Form->getOperandInfo(Index);
  }
  uint64_t Value;
  for (const BitCodeAbbrevOp &Field : Before) {
    if (Field.isLiteral())
      continue;
    unsigned Width = Field.getEncodingData();
    if (Error Failure = Field.getEncoding() == BitCodeAbbrevOp::VBR
                            ? Cursor.ReadVBR64(Width).moveInto(Value)
                            : Cursor.Read(Width).moveInto(Value))
      return Failure;
  }
  uint64_t Start = Cursor.GetCurrentBitNo();
  if (Error Failure = Cursor.ReadVBR64(ChunkWidth).moveInto(Value))
    return Failure;
  for (uint64_t Bit = Start; Bit != Cursor.GetCurrentBitNo(); ++Bit)
    if ((Bit - Start) % ChunkWidth != ChunkWidth - 1)
      Bitcode[Bit / 8] &= static_cast<char>(~(1U << Bit % 8));
  return Error::success();
}

Error sbf::rust::clearUsedLists(MutableArrayRef<char> Bitcode) {
  constexpr unsigned MagicBits = 32;
  BitstreamCursor Cursor(StringRef(Bitcode.data(), Bitcode.size()));
  if (Error Failure = Cursor.JumpToBit(MagicBits))
    return Failure;
  while (true) {
    BitstreamEntry Next;
    if (Error Failure = Cursor.advance().moveInto(Next))
      return Failure;
    if (Next.Kind == BitstreamEntry::SubBlock) {
      if (Error Failure = Next.ID == bitc::MODULE_BLOCK_ID
                              ? Cursor.EnterSubBlock(Next.ID)
                              : Cursor.SkipBlock())
        return Failure;
      continue;
    }
    if (Next.Kind != BitstreamEntry::Record)
      return Error::success();

    BitstreamCursor Start = Cursor;
    SmallVector<uint64_t, 32> Fields;
    unsigned Code;
    if (Error Failure = Cursor.readRecord(Next.ID, Fields).moveInto(Code))
      return Failure;
    if (Code == bitc::MODULE_CODE_GLOBALVAR && Fields.size() > LinkageField &&
        Fields[LinkageField] == AppendingLinkage)
      if (Error Failure = clearInitializer(Start, Next.ID, Bitcode))
        return Failure;
  }
}
