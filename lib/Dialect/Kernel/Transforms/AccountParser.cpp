//===- AccountParser.cpp - Builds code to find and check accounts ---------===//
//
// The input is a count and then one record for each account. A repeated account
// has, in place of a record, the position of its first use and 7 zero bytes.
//
//===----------------------------------------------------------------------===//

#include "AccountParser.h"

using namespace mlir;
using namespace sbf::kernel;

using Values = KernelBuilder::Values;

namespace {
/// Offsets in a record.
enum Record : int64_t {
  Marker = 0,
  IsSigner = 1,
  IsWritable = 2,
  IsExecutable = 3,
  Key = 8,
  Owner = 40,
  Lamports = 72,
  DataLength = 80,
  Data = 88,
};
} // namespace

constexpr int64_t FirstUse = 0xff;
constexpr int64_t WordSize = 8;
/// A record's header, its room to grow and its rent epoch.
constexpr int64_t RecordOverhead = Data + 10240 + WordSize;
constexpr int64_t MaxAccounts = 255;
constexpr int32_t OddsOfUsualInput = 2000;

ErrorAttr sbf::kernel::getInputError(ProgramOp Program, InputError Fault) {
  if (DictionaryAttr Replaced = Program.getReplacedErrorsAttr())
    if (auto Error = Replaced.getAs<ErrorAttr>(stringifyInputError(Fault)))
      return Error;
  return ErrorAttr::get(Program.getContext(), Fault);
}

/// Passes `Visit` the comparison of each of the fewest loads that cover
/// `Expected`.
static void compareParts(KernelBuilder &B, Value Address, StringRef Expected,
                         function_ref<void(Value)> Visit) {
  for (size_t Offset = 0; Offset < Expected.size();) {
    size_t Size =
        llvm::bit_floor(std::min<size_t>(Expected.size() - Offset, 8));
    APSInt Part(8 * Size, /*isUnsigned=*/true);
    for (size_t I = 0; I < Size; ++I)
      Part.insertBits(static_cast<uint8_t>(Expected[Offset + I]), 8 * I, 8);
    Value Found = B.loadAt(Address, Offset, 8 * Size);
    Visit(B.make<CmpOp>(Predicate::eq, Found, B.make<ConstantOp>(Part)));
    Offset += Size;
  }
}

Value sbf::kernel::startsWith(KernelBuilder &B, Value Address,
                              StringRef Expected) {
  Value All = B.make<arith::ConstantIntOp>(1, 1);
  compareParts(B, Address, Expected,
               [&](Value Same) { All = B.make<arith::AndIOp>(All, Same); });
  return All;
}

void sbf::kernel::requirePrefix(KernelBuilder &B, Value Address,
                                StringRef Expected, ErrorAttr Error) {
  compareParts(B, Address, Expected,
               [&](Value Same) { B.require(Same, Error); });
}

/// Makes one test where all is well. Otherwise `Earlier` looks for the fault,
/// and if it finds none the error is `Last`.
static void requireOrExplain(KernelBuilder &B, Value IsWell,
                             function_ref<void()> Earlier, ErrorAttr Last) {
  B.choose(
      IsWell, [] { return Values(); },
      [&] {
        Earlier();
        B.require(B.make<arith::ConstantIntOp>(0, 1), Last);
        return Values();
      },
      OddsOfUsualInput);
}

static Value viewKey(KernelBuilder &B, Value Address) {
  return B.make<BytesViewOp>(
      B.make<RefAtOp>(RefType::get(B.getType<PubkeyType>()), Address));
}

Value AccountParser::hasKey(Value Address, ArrayAttr Keys) {
  Value Any = B.make<arith::ConstantIntOp>(0, 1);
  for (StringRef Expected : Keys.getAsValueRange<StringAttr>())
    Any = B.choose(
        Any, [&] { return Values{Any}; },
        [&] {
          return Values{B.make<BytesCmpOp>(Predicate::eq, viewKey(B, Address),
                                           B.make<BytesConstantOp>(Expected))};
        })[0];
  return Any;
}

/// Whether the account at the cursor is no repeat and has its flags. One load
/// tells, since the flags of a repeat are zero.
Value AccountParser::isFirstWithFlags(AccountOp Account) {
  bool Signs = Account.getSigner() && !Account.getOptional();
  bool Writes = Account.getWritable() && !Account.getOptional();
  if (Signs && Writes)
    return B.cmp(B.loadAt(Cursor, IsSigner, 16), Predicate::eq, 0x0101);
  if (Signs || Writes)
    return B.cmp(B.loadAt(Cursor, Signs ? IsSigner : IsWritable, 8),
                 Predicate::ne, 0);
  if (Records.empty())
    return B.make<arith::ConstantIntOp>(1, 1);
  return B.cmp(B.loadAt(Cursor, Marker, 8), Predicate::eq, FirstUse);
}

void AccountParser::checkFlags(AccountOp Account, Value Record) {
  auto Require = [&](int64_t Flag, InputError Fault) {
    B.require(B.cmp(B.loadAt(Record, Flag, 8), Predicate::ne, 0),
              getError(Fault));
  };
  if (Account.getSigner())
    Require(IsSigner, InputError::AccountNotSigner);
  if (Account.getWritable())
    Require(IsWritable, InputError::ConstraintMut);
}

void AccountParser::checkDistinct(AccountOp Account, Value Record) {
  for (int32_t Other :
       Account.getDistinctFrom().value_or(ArrayRef<int32_t>())) {
    Value Differs =
        B.make<LLVM::ICmpOp>(LLVM::ICmpPredicate::ne, Record, Records[Other]);
    if (Value Present = Presence[Other])
      Differs = B.make<arith::SelectOp>(Present, Differs,
                                        B.make<arith::ConstantIntOp>(1, 1));
    B.require(Differs, getError(InputError::ConstraintDuplicateMutableAccount));
  }
}

void AccountParser::checkContents(AccountOp Account, Value Record) {
  if (ArrayAttr Addresses = Account.getAddressesAttr())
    B.require(hasKey(B.offset(Record, Key), Addresses),
              getError(Account.getProgram() ? InputError::InvalidProgramId
                                            : InputError::ConstraintAddress));
  else if (Account.getProgram())
    B.require(B.cmp(B.loadAt(Record, IsExecutable, 8), Predicate::ne, 0),
              getError(InputError::InvalidProgramExecutable));

  auto Explain = [&](Value IsWell, function_ref<void()> Earlier,
                     InputError Last) {
    requireOrExplain(B, IsWell, Earlier, getError(Last));
  };
  if (ArrayAttr Owners = Account.getOwnersAttr())
    Explain(
        hasKey(B.offset(Record, Owner), Owners),
        [&] {
          B.require(B.cmp(B.loadAt(Record, Lamports, 64), Predicate::ne, 0),
                    getError(InputError::AccountNotInitialized));
        },
        InputError::AccountOwnedByWrongProgram);

  StringRef Tag = Account.getDiscriminator().value_or("");
  if (Tag.empty() && !Account.getSize())
    return;
  Value Length = B.loadAt(Record, DataLength, 64);
  ArrayAttr Earlier = Account.getEarlierAttr();
  auto RefuseEarlier = [&] {
    for (StringRef Old : Earlier.getAsValueRange<StringAttr>())
      B.when(B.cmp(Length, Predicate::ge, Old.size()), [&] {
        B.when(startsWith(B, B.offset(Record, Data), Old), [&] {
          B.require(B.make<arith::ConstantIntOp>(0, 1),
                    getError(InputError::AccountNotMigrated));
        });
      });
  };
  auto RequireTag = [&] {
    constexpr InputError Mismatch = InputError::AccountDiscriminatorMismatch;
    Value Start = B.offset(Record, Data);
    if (Earlier)
      Explain(startsWith(B, Start, Tag), RefuseEarlier, Mismatch);
    else
      requirePrefix(B, Start, Tag, getError(Mismatch));
  };
  int64_t Size = std::max<int64_t>(Account.getSize().value_or(0), Tag.size());
  bool IsExact = Account.getSize() && !Account.getMayBeLonger();
  Explain(
      B.cmp(Length, IsExact ? Predicate::eq : Predicate::ge, Size),
      [&] {
        if (Earlier)
          RefuseEarlier();
        B.require(B.cmp(Length, Predicate::ge, Tag.size()),
                  getError(InputError::AccountDiscriminatorNotFound));
        RequireTag();
      },
      InputError::AccountDidNotDeserialize);
  RequireTag();
}

/// The address after a whole record.
Value AccountParser::skipRecord(Value Record) {
  // Working from the last computed address leaves `Record` itself unbuilt, for
  // when it is only ever an offset in loads.
  Value Size =
      B.add(B.loadAt(Record, DataLength, 64), RecordOverhead + WordSize - 1);
  while (auto Step = Record.getDefiningOp<OffsetOp>()) {
    Size = B.add(Size, Step.getOffset());
    Record = Step.getBase();
  }
  // Records are aligned, so rounding the address rounds the length.
  Value End =
      B.make<LLVM::PtrToIntOp>(B.getI64Type(), B.make<OffsetOp>(Record, Size));
  return B.make<LLVM::IntToPtrOp>(
      Record.getType(),
      B.make<arith::AndIOp>(End, B.make<arith::ConstantIntOp>(-WordSize, 64)));
}

/// The earlier record at `Index`.
Value AccountParser::findOriginal(Value Index) {
  Value Found = Records.front();
  for (auto [Position, Record] : llvm::drop_begin(llvm::enumerate(Records)))
    Found = B.make<arith::SelectOp>(B.cmp(Index, Predicate::eq, Position),
                                    Record, Found);
  return Found;
}

void AccountParser::parse(AccountOp Account) {
  B.setLoc(Account.getLoc());
  bool IsOptional = Account.getOptional();
  bool IsExact = Account.getSize() && !Account.getMayBeLonger() && !IsOptional;
  auto Skip = [&] {
    return IsExact ? B.offset(Cursor,
                              RecordOverhead +
                                  llvm::alignTo(*Account.getSize(), WordSize))
                   : skipRecord(Cursor);
  };
  llvm::SmallDenseSet<int32_t> Avoided;
  Avoided.insert_range(Account.getDistinctFrom().value_or(ArrayRef<int32_t>()));
  bool MayRepeat = IsOptional || Avoided.size() < Records.size() ||
                   llvm::any_of(Presence, [](Value V) { return bool(V); });

  auto Unusual = [&]() -> Values {
    Value Index = B.loadAt(Cursor, Marker, 8);
    Value IsFirst = B.cmp(Index, Predicate::eq, FirstUse);
    Value Record = Cursor;
    if (!MayRepeat && !Records.empty()) {
      B.require(IsFirst,
                getError(InputError::ConstraintDuplicateMutableAccount));
    } else if (!Records.empty()) {
      Record = B.make<arith::SelectOp>(IsFirst, Cursor, findOriginal(Index));
      if (!IsOptional)
        checkDistinct(Account, Record);
    }
    if (!IsOptional)
      checkFlags(Account, Record);
    return {Record, B.offset(Cursor, WordSize)};
  };
  Value Record = Cursor;
  if (MayRepeat) {
    Values Found = B.choose(
        isFirstWithFlags(Account), [&] { return Values{Cursor, Skip()}; },
        Unusual, OddsOfUsualInput);
    Record = Found[0];
    Cursor = Found[1];
  } else {
    requireOrExplain(B, isFirstWithFlags(Account), Unusual,
                     getError(InputError::ConstraintMut));
    Cursor = Skip();
  }

  Value Present;
  if (IsOptional) {
    Present =
        B.make<BytesCmpOp>(Predicate::ne, viewKey(B, B.offset(Record, Key)),
                           viewKey(B, GetProgramId()));
    B.when(Present, [&] {
      checkDistinct(Account, Record);
      checkFlags(Account, Record);
      checkContents(Account, Record);
    });
  } else {
    checkContents(Account, Record);
  }
  Records.push_back(Record);
  Presence.push_back(Present);
}

void AccountParser::parse() {
  auto Accounts = Instruction.getOps<AccountOp>();
  Count = B.loadAt(Input, 0, 64);
  B.require(B.cmp(Count, Predicate::ge, llvm::range_size(Accounts)),
            getError(InputError::AccountNotEnoughKeys));
  Cursor = B.offset(Input, WordSize);
  for (AccountOp Account : Accounts)
    parse(Account);
  B.setLoc(Instruction.getLoc());
}

std::pair<Value, Value> AccountParser::parseRemaining() {
  Value Table = B.make<AddressOfOp>(B.make<AllocOp>(
      RefType::get(B.getType<FixedBytesType>(MaxAccounts * WordSize))));
  auto Slot = [&](Value Index) {
    return B.make<OffsetOp>(Table, B.make<MulOp>(Index, B.number(WordSize)));
  };
  auto Step = [&](const Values &State) -> Values {
    Value At = State[1];
    Value Index = B.loadAt(At, Marker, 8);
    Values Found = B.choose(
        B.cmp(Index, Predicate::eq, FirstUse),
        [&] { return Values{At, skipRecord(At)}; },
        [&] {
          return Values{B.make<LLVM::LoadOp>(At.getType(), Slot(Index)),
                        B.offset(At, WordSize)};
        },
        OddsOfUsualInput);
    LLVM::StoreOp::create(B, Found[0], Slot(State[0]));
    return {B.add(State[0], 1), Found[1]};
  };
  Value Named = B.number(Records.size());
  B.when(B.make<CmpOp>(Predicate::gt, Count, Named), [&] {
    for (auto [Position, Record] : llvm::enumerate(Records))
      LLVM::StoreOp::create(B, Record, Slot(B.number(Position)));
    B.loop(
        {Named, Cursor},
        [&](const Values &State) {
          return B.make<CmpOp>(Predicate::lt, State[0], Count);
        },
        Step);
  });
  return {Table,
          B.make<NarrowOp>(B.getUnsigned(64), B.make<SubOp>(Count, Named))};
}
