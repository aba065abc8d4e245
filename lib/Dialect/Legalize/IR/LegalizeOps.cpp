//===- LegalizeOps.cpp - The syntax and the shape of rules ----------------===//

#include "Dialect/Legalize/IR/LegalizeOps.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace sbf::legalize;

#include "Dialect/Legalize/IR/LegalizeDialect.cpp.inc"

void LegalizeDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/Legalize/IR/LegalizeOps.cpp.inc"
      >();
}

//===--- Syntax -----------------------------------------------------------===//

static ParseResult parseWithInputs(OpAsmParser &Parser, Region &Body,
                                   function_ref<ParseResult()> ParseHeader) {
  SmallVector<OpAsmParser::Argument> Inputs;
  return failure(Parser.parseArgumentList(Inputs, AsmParser::Delimiter::Paren,
                                          /*allowType=*/true) ||
                 ParseHeader() || Parser.parseRegion(Body, Inputs));
}

static void printWithInputs(OpAsmPrinter &Printer, Region &Body,
                            function_ref<void()> PrintHeader) {
  Printer << '(';
  llvm::interleaveComma(Body.getArguments(), Printer, [&](BlockArgument Input) {
    Printer.printRegionArgument(Input);
  });
  Printer << ") ";
  PrintHeader();
  Printer.printRegion(Body, /*printEntryBlockArgs=*/false);
}

static ParseResult parseDefinition(OpAsmParser &Parser, Region &Body) {
  return parseWithInputs(Parser, Body, [] { return success(); });
}

static void printDefinition(OpAsmPrinter &Printer, Operation *, Region &Body) {
  printWithInputs(Printer, Body, [] {});
}

static ParseResult parseRule(OpAsmParser &Parser, Region &Pattern,
                             IntegerAttr &Priority,
                             FlatSymbolRefAttr &Overrides, UnitAttr &Early,
                             UnitAttr &Always) {
  Builder &Build = Parser.getBuilder();
  return parseWithInputs(Parser, Pattern, [&]() -> ParseResult {
    StringRef Word;
    while (succeeded(Parser.parseOptionalKeyword(
        &Word, {"priority", "overrides", "early", "always"}))) {
      if (Word == "early" || Word == "always")
        (Word == "early" ? Early : Always) = Build.getUnitAttr();
      else if (Word == "priority"
                   ? Parser.parseAttribute(Priority, Build.getI64Type())
                   : Parser.parseAttribute(Overrides))
        return failure();
    }
    return success();
  });
}

static void printRule(OpAsmPrinter &Printer, Operation *, Region &Pattern,
                      IntegerAttr Priority, FlatSymbolRefAttr Overrides,
                      UnitAttr Early, UnitAttr Always) {
  printWithInputs(Printer, Pattern, [&] {
    if (Priority)
      Printer << "priority " << Priority.getInt() << ' ';
    if (Overrides)
      Printer << "overrides " << Overrides << ' ';
    Printer << (Early ? "early " : "") << (Always ? "always " : "");
  });
}

#define GET_OP_CLASSES
#include "Dialect/Legalize/IR/LegalizeOps.cpp.inc"

//===--- Shape ------------------------------------------------------------===//

static bool isMatched(Operation &Op) {
  return !isa<RequireOp, LetOp, ReplaceOp>(Op);
}

Operation *sbf::legalize::getPatternRoot(Block &Pattern) {
  for (Operation &Op : llvm::reverse(Pattern))
    if (isMatched(Op))
      return &Op;
  return nullptr;
}

bool sbf::legalize::matchesAnyShape(Operation *Op) {
  return isa<AnyOp>(Op) && !Op->getNumOperands() && !Op->getNumResults();
}

/// Everything in a pattern must feed its root, or nothing would bind it.
static LogicalResult verifyPattern(Operation *Rule, Block &Pattern) {
  if (!isa<ReplaceOp>(Pattern.back()))
    return Rule->emitOpError("must end with 'legalize.replace'");
  Operation *Root = getPatternRoot(Pattern);
  if (!Root || isa<ConstOp, LLVM::ConstantOp>(Root))
    return Rule->emitOpError("has no op to match");
  auto FeedsPattern = [&](Value V) {
    return llvm::any_of(V.getUsers(), [&](Operation *User) {
      return User->getBlock() == &Pattern && isMatched(*User) &&
             !isa<ConstOp>(User);
    });
  };
  for (BlockArgument Input : Pattern.getArguments())
    if (!FeedsPattern(Input))
      return emitError(Input.getLoc(), "the pattern never uses this input");
  for (Operation &Op : Pattern) {
    if (!isMatched(Op))
      continue;
    if (isa<SameOp, JoinOp, PartOp, RepeatOp>(Op) || Op.getNumRegions())
      return Op.emitOpError("cannot be matched");
    if (&Op == Root)
      continue;
    if (llvm::none_of(Op.getResults(), FeedsPattern))
      return Op.emitOpError("does not feed the last op of the pattern");
    if (!isa<AnyOp, UseOp>(Op) && !isMemoryEffectFree(&Op))
      return Op.emitOpError("has effects, so only as the last op of a "
                            "pattern can it be matched");
  }
  for (Operation *User : Root->getUsers())
    if (!isa<RequireOp, LetOp, ConstOp>(User))
      return User->emitOpError("uses the op that it replaces; to build that "
                               "again, write 'legalize.same'");
  if (matchesAnyShape(Root))
    return success();
  for (YieldOp Yield : cast<ReplaceOp>(Pattern.back()).getOps<YieldOp>())
    if (Yield.getOperandTypes() != Root->getResultTypes())
      return Yield.emitOpError("must give values of the matched op's types");
  return success();
}

/// Blocks are built in the order written, so none may come before every way in.
static LogicalResult verifyReplacement(Region &Body) {
  llvm::SmallPtrSet<Block *, 8> Reached{&Body.front()};
  for (Block &Code : Body) {
    if (!Reached.contains(&Code))
      return Code.front().emitError("no earlier block branches to this one");
    if (!isa<YieldOp, PerLaneOp, RefuseOp, LLVM::BrOp, LLVM::CondBrOp,
             LLVM::SwitchOp, LLVM::UnreachableOp>(Code.back()))
      return Code.back().emitOpError("cannot end a block of a replacement");
    for (Operation &Op : Code)
      if (Op.getNumRegions())
        return Op.emitOpError("has regions, which a replacement cannot hold");
    Reached.insert_range(Code.getSuccessors());
  }
  return success();
}

LogicalResult RuleOp::verifyRegions() {
  return verifyPattern(*this, getPattern().front());
}

LogicalResult RewriteOp::verifyRegions() {
  if (failed(verifyPattern(*this, getPattern().front())))
    return failure();
  if (getEarly() || getAlways())
    return emitOpError("can be neither 'early' nor 'always'");
  for (Operation &Op : getPattern().front().back().getRegion(0).getOps())
    if (isa<LegalizeDialect>(Op.getDialect())
            ? !isa<ConstOp, LetOp, SameOp, YieldOp>(Op)
            : Op.hasTrait<OpTrait::IsTerminator>())
      return Op.emitOpError("has no fixed cost, so a rewrite cannot hold it");
  return success();
}

LogicalResult ReplaceOp::verifyRegions() {
  return verifyReplacement(getBody());
}

LogicalResult DefineOp::verifyRegions() {
  for (Operation &Op : getBody().getOps())
    if (isa<SameOp, PerLaneOp>(Op))
      return Op.emitOpError("needs a matched op, which a definition lacks");
  return verifyReplacement(getBody());
}
