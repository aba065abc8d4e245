//===- LowerVariables.cpp - Describes variables to the debugger -----------===//
//
// A variable without annotation is shown in the narrowest type that holds all
// its values. One of which only low bits are computed is shown as unknown.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/IR/Layout.h"
#include "FunctionLowering.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Dwarf.h"

using namespace mlir;
using namespace mlir::LLVM;
using namespace sbf::kernel;
namespace dwarf = llvm::dwarf;

namespace {

/// Spells types as the author does, laid out as Layout.h says.
class TypeDescriber {
public:
  explicit TypeDescriber(MLIRContext *Context) : Build(Context) {}

  DITypeAttr describe(Type T);

private:
  DITypeAttr create(Type T);
  DITypeAttr scalar(const Twine &Name, uint64_t Bits, unsigned Encoding) {
    return DIBasicTypeAttr::get(Build.getContext(), dwarf::DW_TAG_base_type,
                                Name, Bits, Encoding);
  }
  DITypeAttr derive(unsigned Tag, StringAttr Name, DITypeAttr Base,
                    uint64_t Bits = 0, uint64_t Offset = 0) {
    return DIDerivedTypeAttr::get(Build.getContext(), Tag, Name, Base, Bits, 0,
                                  Offset, std::nullopt, {});
  }
  DITypeAttr pointer(Type Pointee) {
    return derive(dwarf::DW_TAG_pointer_type, {}, describe(Pointee), WordBits);
  }
  DITypeAttr member(const Twine &Name, DITypeAttr Base, uint64_t Offset) {
    return derive(dwarf::DW_TAG_member, Build.getStringAttr(Name), Base, 0,
                  Offset);
  }
  DITypeAttr compose(unsigned Tag, StringAttr Name, DITypeAttr Base,
                     uint64_t Bits, ArrayRef<DINodeAttr> Elements) {
    return DICompositeTypeAttr::get(Build.getContext(), Tag, Name, {}, 0, {},
                                    Base, DIFlags::Zero, Bits, 8, {}, {}, {},
                                    {}, Elements);
  }
  DITypeAttr array(Type Element, uint64_t Count);
  DITypeAttr record(Type T);
  DITypeAttr counted(sbf::kernel::VectorType Vector);
  DITypeAttr tagged(UnionType Union);

  Builder Build;
  DenseMap<Type, DITypeAttr> Known;
};

} // namespace

/// What has no bound is shown up to its first length.
static uint64_t getShownBits(Type T) {
  return 8 * (isBounded(T) ? getSize(T) : getLeastSize(T));
}

DITypeAttr TypeDescriber::array(Type Element, uint64_t Count) {
  // Only the first of such items has a fixed offset.
  if (!isFixedSize(Element))
    Count = std::min<uint64_t>(Count, 1);
  return compose(dwarf::DW_TAG_array_type, {}, describe(Element),
                 Count * getShownBits(Element),
                 DISubrangeAttr::get(Build.getContext(),
                                     Build.getI64IntegerAttr(Count), {}, {},
                                     {}));
}

DITypeAttr TypeDescriber::record(Type T) {
  auto Struct = dyn_cast<StructType>(T);
  SmallVector<DINodeAttr> Members;
  uint64_t Bits = 0;
  for (auto [Position, Field] : llvm::enumerate(getFields(T))) {
    Members.push_back(member(Struct ? Struct.getFieldNames()[Position].str()
                                    : "_" + std::to_string(Position),
                             describe(Field), Bits));
    uint64_t Padding = Struct ? Struct.getPaddingAfter(Position) : 0;
    Bits += getShownBits(Field) + 8 * Padding;
    // The later fields move with its length.
    if (!isFixedSize(Field))
      break;
  }
  return compose(dwarf::DW_TAG_structure_type,
                 Struct ? Struct.getName() : StringAttr(), {}, Bits, Members);
}

DITypeAttr TypeDescriber::counted(sbf::kernel::VectorType Vector) {
  Type Item = Vector.getElementType();
  SmallVector<DINodeAttr> Members;
  if (Vector.getKind() == VectorKind::Option)
    Members = {member("present", describe(Build.getI1Type()), 0),
               member("value", describe(Item), 8)};
  else
    Members = {member("length", describe(Build.getIntegerType(32, false)), 0),
               member("items",
                      array(Item, isBounded(Vector) ? Vector.getCapacity() : 0),
                      32)};
  return compose(dwarf::DW_TAG_structure_type, {}, {}, getShownBits(Vector),
                 Members);
}

DITypeAttr TypeDescriber::tagged(UnionType Union) {
  SmallVector<DINodeAttr> Members = {
      member("tag", describe(Build.getIntegerType(8, false)), 0)};
  for (StructType Variant : Union.getVariants())
    Members.push_back(
        member(Variant.getName().getValue(), describe(Variant), 8));
  return compose(dwarf::DW_TAG_structure_type, Union.getName(), {},
                 getShownBits(Union), Members);
}

DITypeAttr TypeDescriber::create(Type T) {
  Type Byte = Build.getIntegerType(8, /*isSigned=*/false);
  if (T.isInteger(1))
    return scalar("bool", 8, dwarf::DW_ATE_boolean);
  if (auto Integer = dyn_cast<IntegerType>(T)) {
    // A debugger would show the name that C has for a base type.
    std::string Name =
        (Integer.isSigned() ? "i" : "u") + std::to_string(Integer.getWidth());
    // lldb knows a wider one by that name alone.
    std::string Base = Integer.getWidth() <= 2 * WordBits
                           ? Name
                           : (Twine(Integer.isSigned() ? "" : "unsigned ") +
                              "_BitInt(" + Twine(Integer.getWidth()) + ")")
                                 .str();
    return derive(dwarf::DW_TAG_typedef, Build.getStringAttr(Name),
                  scalar(Base, Integer.getWidth(),
                         Integer.isSigned() ? dwarf::DW_ATE_signed
                                            : dwarf::DW_ATE_unsigned));
  }
  if (auto Float = dyn_cast<FloatType>(T))
    return scalar("f" + Twine(Float.getWidth()), Float.getWidth(),
                  dwarf::DW_ATE_float);
  if (auto Enum = dyn_cast<EnumType>(T))
    return derive(dwarf::DW_TAG_typedef, Enum.getName(), describe(Byte));
  if (auto Ref = dyn_cast<RefType>(T))
    return pointer(Ref.getPointee());
  if (auto Array = dyn_cast<ArrayType>(T))
    return array(Array.getElementType(), Array.getLength());
  if (auto Vector = dyn_cast<sbf::kernel::VectorType>(T))
    return counted(Vector);
  if (auto Union = dyn_cast<UnionType>(T))
    return tagged(Union);
  if (isa<FixedBytesType>(T))
    return array(Byte, getSize(T));
  if (isa<PubkeyType>(T))
    return derive(dwarf::DW_TAG_typedef, Build.getStringAttr("Pubkey"),
                  array(Byte, getSize(T)));
  if (isa<BytesType>(T))
    return compose(dwarf::DW_TAG_structure_type, Build.getStringAttr("bytes"),
                   {}, 2 * WordBits,
                   {member("data", pointer(Byte), 0),
                    member("length", describe(Build.getI64Type()), WordBits)});
  return isa<StructType, TupleType>(T) ? record(T) : pointer(Byte);
}

DITypeAttr TypeDescriber::describe(Type T) {
  if (!Known.contains(T))
    Known.try_emplace(T, create(T));
  return Known.at(T);
}

static Interval getConstantRange(AssignedOp Note) {
  IntegerAttr Constant = Note.getConstantAttr();
  const APInt &Bits = Constant.getValue();
  bool IsSigned = !Constant.getType().isUnsignedInteger() &&
                  !Constant.getType().isSignlessInteger(1);
  return Interval::ofConstant(IsSigned ? Bits
                                       : Bits.zext(Bits.getBitWidth() + 1));
}

/// The type of this one value, or null if it cannot be shown.
static Type getShownType(AssignedOp Note) {
  if (Note.getDeclared())
    return *Note.getDeclared();
  if (Note.getValue())
    return Note.getValue().getType();
  return Note.getConstant() ? IntType::get(Note.getContext()) : Type();
}

void FunctionLowering::describeVariables() {
  struct Uses {
    AssignedOp First;
    Type Shown;
    Interval Values;
  };
  llvm::MapVector<StringRef, Uses> Found;
  for (Block *B : Ranges.getBlocks())
    for (AssignedOp Note : B->getOps<AssignedOp>()) {
      Uses &Variable = Found[Note.getName()];
      if (!Variable.Shown)
        Variable = {Note, getShownType(Note), {}};
      if (Value V = Note.getValue();
          V && isa<IntType>(V.getType()) && Demands.isWhole(V))
        Variable.Values = Variable.Values.join(Ranges.getRange(V).clamp());
      else if (!V && Note.getConstant())
        Variable.Values = Variable.Values.join(getConstantRange(Note));
    }

  TypeDescriber Types(E.getContext());
  // The function has no scope before it is exported, and its file stands in.
  auto Scope = DIFileAttr::get(E.getContext(), "", "");
  DenseSet<uint64_t> Taken;
  for (auto &[Name, Variable] : Found) {
    if (!Variable.Shown)
      continue;
    if (isa<IntType>(Variable.Shown))
      Variable.Shown = E.getIntegerType(
          std::max<unsigned>(llvm::PowerOf2Ceil(Variable.Values.getWidth()),
                             WordBits),
          Variable.Values.isSigned());
    auto Position = Variable.First.getLoc()->findInstanceOf<FileLineColRange>();
    // LLVM cannot bear two parameters in one position.
    unsigned Number = Variable.First.getPosition();
    if (!Taken.insert(Number).second)
      Number = 0;
    Variables[Name] = {Variable.Shown,
                       DILocalVariableAttr::get(
                           Scope, Name, Scope,
                           Position ? Position.getStartLine() : 0, Number, 0,
                           Types.describe(Variable.Shown), DIFlags::Zero)};
  }
  if (!E.Shared.Options.VariablesInMemory)
    return;

  // A place in the frame would go on showing the value before.
  llvm::StringSet<> AtTimesUnknown;
  for (Block *B : Ranges.getBlocks())
    for (AssignedOp Note : B->getOps<AssignedOp>())
      if (!canShow(Note, Found[Note.getName()].Shown))
        AtTimesUnknown.insert(Note.getName());
  for (auto &[Name, Variable] : Found) {
    if (AtTimesUnknown.contains(Name))
      continue;
    // Anything but a number is an address, or that and a length.
    Value Slot = Slots[Name] =
        E.allocate(std::max(Variable.Shown.isIntOrFloat()
                                ? Variable.Shown.getIntOrFloatBitWidth()
                                : 0,
                            2 * WordBits) /
                   8);
    DbgDeclareOp::create(E, Slot, Variables[Name].second, DIExpressionAttr());
  }
}

bool FunctionLowering::canShow(AssignedOp Note, Type Shown) const {
  Value V = Note.getValue();
  Type Own = getShownType(Note);
  if (!Own || (isNumber(Own) ? !isNumber(Shown) : Own != Shown))
    return false;
  if (!V)
    return Note.getConstant().has_value();
  return !isNumber(V.getType()) || Ranges.getRange(V).isConstant() ||
         (Demands.isWhole(V) && Demands.getWidth(V));
}

static bool isInPrologue(AssignedOp Note) {
  auto Own = Note.getLoc()->findInstanceOf<FileLineColRange>();
  auto Start =
      Note->getParentOp()->getLoc()->findInstanceOf<FileLineColRange>();
  return Note.getPosition() && Own && Start &&
         Own.getStartLine() == Start.getStartLine();
}

/// A debugger stops at the first line of a function, and its parameters must be
/// in their places by then.
static void makePrologue(Region &SoFar, Location Start) {
  auto Position = Start->findInstanceOf<FileLineColRange>();
  if (Position)
    for (Operation &Op : SoFar.getOps())
      Op.setLoc(FileLineColLoc::get(Position.getFilename(), 0, 0));
}

void FunctionLowering::lowerAssigned(AssignedOp Note) {
  auto [Shown, Variable] = Variables.lookup(Note.getName());
  if (!Variable)
    return;
  Value Slot = Slots.lookup(Note.getName());
  auto Show = [&, Variable = Variable](Value Held,
                                       ArrayRef<uint64_t> Part = {}) {
    if (Slot) {
      LLVM::StoreOp::create(
          E, Held,
          E.offset(Slot, E.constant(Part.empty() ? 0 : int64_t(Part[0] / 8))),
          /*alignment=*/1, /*isVolatile=*/true);
      if (isInPrologue(Note))
        makePrologue(*E.getInsertionBlock()->getParent(), Note.getLoc());
      return;
    }
    SmallVector<DIExpressionElemAttr, 1> Steps;
    if (!Part.empty())
      Steps.push_back(
          E.getAttr<DIExpressionElemAttr>(dwarf::DW_OP_LLVM_fragment, Part));
    DbgValueOp::create(E, Held, Variable, E.getAttr<DIExpressionAttr>(Steps));
  };
  auto ShowNothing = [&] { Show(PoisonOp::create(E, E.getI64Type())); };

  Value V = Note.getValue();
  if (!canShow(Note, Shown) || (!Slot && Unmerged.contains(V)))
    return ShowNothing();
  if (V && !isNumber(V.getType())) {
    if (!isa<BytesType>(Shown))
      return Show(get(V));
    Show(get(V), {0, WordBits});
    return Show(Lengths.lookup(V), {WordBits, WordBits});
  }

  unsigned Bits = 8 * getSize(Shown);
  Interval Values = V ? Ranges.getRange(V) : getConstantRange(Note);
  if (Values.isConstant())
    return Show(E.constant(Values.Lo, Bits));
  Value Held = Lowered.lookupOrNull(V);
  if (Held && Slot)
    return Show(E.resize(Held, Bits, Values.isSigned()));
  if (!Held || (getWidth(Held) < Bits && Values.isSigned()))
    return ShowNothing();
  unsigned Width = getWidth(Held);
  if (Width >= Bits)
    return Show(Held);
  Show(Held, {0, Width});
  for (; Width < Bits; Width += WordBits)
    Show(E.constant(0), {Width, WordBits});
}
