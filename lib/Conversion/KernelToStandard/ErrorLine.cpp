//===- ErrorLine.cpp - The log line that names an error for Anchor --------===//
//
// Only a failing call pays for it, so it is built for size: a table with a
// record for each error, and the text that they share stored once.
//
//===----------------------------------------------------------------------===//

#include "ErrorLine.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::kernel;

using Comparison = Emitter::Comparison;
using Values = Emitter::Values;

/// The line alternates between these and an error's name, number and message.
constexpr StringLiteral Phrases[] = {
    "AnchorError occurred. Error Code: ", ". Error Number: ",
    ". Error Message: ", "."};
constexpr unsigned LongestPart = 255;

/// A length byte and the text, cut at a character's edge if it is too long.
static std::string encodePart(StringRef Text) {
  size_t Length = std::min<size_t>(Text.size(), LongestPart);
  while (Length < Text.size() && (Text[Length] & 0xc0) == 0x80)
    --Length;
  std::string Part = Text.take_front(Length).str();
  llvm::replace(Part, '\n', ' ');
  return static_cast<char>(Length) + Part;
}

void kernel::emitErrorLine(Emitter &E, Value Code) {
  // The phrases, then for each error its code, its record's size and its parts,
  // and last a code of 0.
  std::string Table;
  for (StringRef Phrase : Phrases)
    Table += encodePart(Phrase);
  size_t FirstRecord = Table.size();
  size_t Longest = 0;
  constexpr unsigned HeaderSize = 6;
  for (auto [Number, Error] : E.Shared.Errors) {
    // The platform names its own errors, which have larger codes.
    if (Number > UINT32_MAX)
      continue;
    StringRef Message = Error.getMessage().rtrim('.');
    std::string Parts = encodePart(Error.getName()) +
                        encodePart(std::to_string(Number)) +
                        encodePart(Message);
    appendBytes(APInt(32, Number), Table);
    appendBytes(APInt(16, HeaderSize + Parts.size()), Table);
    Table += Parts;
    Longest = std::max(Longest, FirstRecord + Parts.size());
  }
  Table.append(4, '\0');

  auto Load = [&](Value Address, int64_t Offset, unsigned Bits) {
    return E.resize(E.load(E.offset(Address, E.constant(Offset)), Bits),
                    WordBits);
  };
  Value Start = E.addressOfData(Table);
  Block *Done = E.addBlock();
  Value Record = E.loop(
      {E.offset(Start, E.constant(FirstRecord))},
      [&](const Values &At) {
        return E.cmp(Comparison::ne, Load(At[0], 0, 32), Code);
      },
      [&](const Values &At) -> Values {
        E.continueIf(E.cmp(Comparison::ne, Load(At[0], 0, 32), 0), Done);
        return {E.offset(At[0], Load(At[0], 4, 16))};
      })[0];

  // Each trip copies a part from one source, and swaps the two sources.
  Value Line = E.allocate(Longest);
  Value End = E.offset(Start, E.constant(FirstRecord));
  Value Length = E.loop(
      {E.constant(0), Start, E.offset(Record, E.constant(HeaderSize))},
      [&](const Values &State) -> Value {
        return LLVM::ICmpOp::create(E, LLVM::ICmpPredicate::ne, State[2], End);
      },
      [&](const Values &State) -> Values {
        Value Size = Load(State[1], 0, 8);
        Value Text = E.offset(State[1], E.constant(1));
        E.copy(E.offset(Line, State[0]), Text, Size);
        return {E.add(State[0], Size), State[2], E.offset(Text, Size)};
      })[0];
  E.log(Line, Length);
  cf::BranchOp::create(E, Done);
  E.setInsertionPointToEnd(Done);
}
