//===- Chooser.cpp - Draws the types and shapes of a probe ----------------===//

#include "Chooser.h"

#include "Dialect/Legalize/Transforms/Pieces.h"

using namespace mlir;
using namespace sbf::check;

static constexpr unsigned UsualWidths[] = {64, 128, 32, 1,   8,   256, 33,
                                           65, 16,  7,  192, 200, 48,  96};
/// Wider instances cost the solver much, and take no new path through a rule.
static constexpr unsigned MaxWidth = 600;

const unsigned Chooser::UsualWidthCount = std::size(UsualWidths);

/// SplitMix64, which gives the same numbers with every standard library.
unsigned Chooser::below(unsigned Bound) {
  uint64_t Mixed = State += 0x9E3779B97F4A7C15;
  Mixed = (Mixed ^ Mixed >> 30) * 0xBF58476D1CE4E5B9;
  Mixed = (Mixed ^ Mixed >> 27) * 0x94D049BB133111EB;
  return (Mixed ^ Mixed >> 31) % Bound;
}

/// A number that the rules mention, or one next to it.
APInt Chooser::drawMention(unsigned Width) {
  if (Hints.Numbers.empty())
    return APInt(Width, 1);
  APInt Number = pick(Hints.Numbers.getArrayRef()).sextOrTrunc(Width);
  return oneIn(2) ? Number : oneIn(2) ? Number + 1 : Number - 1;
}

//===--- Types ------------------------------------------------------------===//

unsigned Chooser::drawWidth() {
  if (Scalars.empty() && Seed < UsualWidthCount)
    return UsualWidths[Seed];
  uint64_t Width = 0;
  if (oneIn(5)) {
    Width = drawMention(64).getZExtValue();
  } else if (!Scalars.empty() && oneIn(4)) {
    uint64_t Earlier = legalize::getBitCount(pick<Type>(Scalars));
    Width = pick<uint64_t>({Earlier, Earlier * 2, Earlier / 2});
  }
  return Width && Width <= MaxWidth ? Width : pick<unsigned>(UsualWidths);
}

unsigned Chooser::drawLanes() {
  if (!Lanes || oneIn(8))
    Lanes = pick<unsigned>({1, 2, 2, 3, 4, 4, 8});
  return Lanes;
}

Type Chooser::drawLaneType(Type Example) {
  return Scalars.emplace_back(
      isa<FloatType>(Example)
          ? pick<Type>({Build.getF32Type(), Build.getF64Type()})
          : Build.getIntegerType(pick<unsigned>({1, 8, 8, 16, 32, 64})));
}

Type Chooser::drawType(Type Example) {
  auto IsAlike = [&](Type T) {
    return isa<FloatType>(Example) ? isa<FloatType>(T)
                                   : T.getTypeID() == Example.getTypeID();
  };
  if (auto Named = llvm::filter_to_vector(Hints.Types, IsAlike);
      !Named.empty() && oneIn(3))
    return pick<Type>(Named);
  // The lane of a vector is often an operand or the result too.
  if (Lanes && !Scalars.empty() && !isa<VectorType>(Example) && oneIn(2))
    if (Type Lane = Scalars.back();
        IsAlike(Lane) || legalize::isAggregate(Example))
      return Lane;
  if (isa<FloatType>(Example))
    return oneIn(5) ? Scalars.emplace_back(oneIn(4) ? Build.getF128Type()
                                                    : Build.getF16Type())
                    : drawLaneType(Example);
  if (isa<IntegerType>(Example))
    return Scalars.emplace_back(Build.getIntegerType(drawWidth()));
  if (auto Vector = dyn_cast<VectorType>(Example)) {
    if (Vector.getElementType().isInteger(1) && !oneIn(4))
      return VectorType::get(drawLanes(), Vector.getElementType());
    Type Element = !Scalars.empty() && oneIn(2) ? pick<Type>(Scalars)
                   : oneIn(3) ? drawLaneType(Build.getF64Type())
                              : drawLaneType(Build.getI64Type());
    return VectorType::get(drawLanes(), Element);
  }
  if (!legalize::isAggregate(Example))
    return Example;
  switch (below(8)) {
  case 0:
    return LLVM::LLVMPointerType::get(Build.getContext());
  case 1:
    // Hosts lay this one out as SBF does.
    return LLVM::LLVMStructType::getLiteral(
        Build.getContext(), {Build.getIntegerType(128), Build.getI64Type()});
  case 2:
  case 3:
    return drawType(Build.getF64Type());
  case 4:
    return drawType(VectorType::get(1, Build.getI64Type()));
  default:
    return drawType(Build.getI64Type());
  }
}

//===--- Shapes -----------------------------------------------------------===//

unsigned Chooser::drawBitCount(unsigned Width) {
  uint64_t Count = oneIn(2)
                       ? drawMention(64).getZExtValue()
                       : pick<unsigned>({8, 32, 63, 64, 64, 65, 128, Width / 2,
                                         Width - 1, below(Width)});
  return Count && Count < Width ? Count : below(Width);
}

APInt Chooser::drawNumber(unsigned Width) {
  switch (below(8)) {
  case 0:
  case 1:
    return drawMention(Width);
  case 2:
    return APInt::getOneBitSet(Width, drawBitCount(Width));
  case 3:
    return APInt::getLowBitsSet(Width, drawBitCount(Width) + oneIn(4));
  case 4:
    return APInt::getHighBitsSet(Width, below(Width) + 1);
  case 5:
    return APInt(32, below(2 * Width + 1)).zextOrTrunc(Width);
  case 6:
    return APInt(32, below(oneIn(2) ? 10 : 50)).zextOrTrunc(Width);
  default:
    APInt Number(Width, 0);
    for (unsigned Bit = below(Width) + 1; Bit--;)
      Number.setBitVal(Bit, oneIn(2));
    return Number;
  }
}

Shape Chooser::drawShape(unsigned Width) {
  if (Hints.Shapes.empty() || oneIn(3))
    return {};
  if (LastShape && LastShape->first == Width && oneIn(3))
    return LastShape->second;
  Shape::Kind Is = pick(Hints.Shapes.getArrayRef());
  bool IsExtension = Is == Shape::ZeroExtended || Is == Shape::SignExtended;
  Shape Drawn{Is,
              IsExtension ? APInt(32, drawBitCount(Width)) : drawNumber(Width)};
  if (Is != Shape::Constant && Drawn.Number.isZero())
    return {};
  LastShape = {Width, Drawn};
  return Drawn;
}

//===--- Mentions ---------------------------------------------------------===//

/// The shapes that make a difference to a function of one value. Null for any
/// other function, which needs a constant if it is given a value.
static std::optional<std::vector<Shape::Kind>>
getShapesFor(StringRef Function) {
  using Kinds = std::vector<Shape::Kind>;
  return llvm::StringSwitch<std::optional<Kinds>>(Function)
      .Case("unsigned_bits", Kinds{Shape::ZeroExtended})
      .Case("signed_bits", Kinds{Shape::SignExtended, Shape::ZeroExtended})
      .Case("unsigned_max", Kinds{Shape::ZeroExtended, Shape::AtMost})
      .Case("unsigned_min", Kinds{Shape::AtLeast})
      .Cases({"signed_min", "signed_max"},
             Kinds{Shape::SignExtended, Shape::ZeroExtended, Shape::AtMost})
      .Cases({"trailing_zeros", "known_zeros"}, Kinds{Shape::Masked})
      .Case("known_ones", Kinds{Shape::WithBits})
      .Cases({"one_use", "only_tested"}, Kinds{})
      .Default(std::nullopt);
}

void Mentions::addNode(ArrayAttr Node) {
  StringRef Name = legalize::getNodeName(Node);
  if (Name == legalize::InputNode) {
    Shapes.insert(Shape::Constant);
  } else if (auto Kinds = getShapesFor(Name)) {
    Functions.insert(Name);
    Shapes.insert_range(*Kinds);
  } else if (Name != legalize::LiteralNode) {
    Functions.insert(Name);
    for (Attribute Argument : llvm::drop_begin(Node)) {
      auto Inner = cast<ArrayAttr>(Argument);
      if (Name == "feature" && Inner.size() == 2 && isa<StringAttr>(Inner[1]))
        Features.insert(cast<StringAttr>(Inner[1]));
      addNode(Inner);
    }
  } else if (auto Number = dyn_cast<IntegerAttr>(Node[1])) {
    Numbers.insert(Number.getValue());
  } else if (auto Named = dyn_cast<TypeAttr>(Node[1]);
             Named && isa<FloatType>(Named.getValue())) {
    Types.insert(Named.getValue());
  }
}

void Mentions::addExpressions(Operation *Op) {
  if (!isa_and_present<legalize::LegalizeDialect>(Op->getDialect()))
    return;
  for (NamedAttribute Named : Op->getAttrDictionary()) {
    auto Root = dyn_cast<ArrayAttr>(Named.getValue());
    // A bare constant in a replacement is no edge of anything.
    if (Root && Named.getName() != "names" && legalize::isExpression(Root) &&
        legalize::getNodeName(Root) != legalize::LiteralNode)
      addNode(Root);
  }
}

void Mentions::add(RuleBook &Book, const Rule &R) {
  if (!Seen.insert(&R).second)
    return;
  if (auto Wanted = R.Op->getAttrOfType<ArrayAttr>("try")) {
    for (Attribute Hint : Wanted)
      if (auto Number = dyn_cast<IntegerAttr>(Hint))
        Numbers.insert(Number.getValue());
      else if (auto Named = dyn_cast<TypeAttr>(Hint))
        Types.insert(Named.getValue());
  }
  R.Op->walk([&](Operation *Op) {
    addExpressions(Op);
    if (isa<legalize::UseOp>(Op) && Op != R.Root)
      if (const Rule *Definition = Book.lookup(Op).Definition)
        add(Book, *Definition);
  });
  Types.remove_if([&](Type T) {
    return R.Set->Examples.contains(T) || !legalize::getBitCount(T);
  });
}
