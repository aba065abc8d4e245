//===- Exports.cpp - Kernels that C, JavaScript or Python calls -----------===//
//
// An export is a translation of its own, which no kernel calls. So it has a
// function even where a call would be expanded, and returns its result by copy.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Kernel/IR/Exports.h"
#include "Dialect/Kernel/IR/Grids.h"
#include "Frontend/Boundary.h"
#include "ModuleBuilder.h"
#include "Platform/Syscalls.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace sbf;
using namespace sbf::frontend;

/// Python's `int` crosses in the widest integer that a kernel can compute.
constexpr unsigned ExactBits = 512;

const Type *ModuleBuilder::getExportedType(const Type *Declared) {
  if (Declared == Types.get(Type::Text)) {
    if (!ExportedText) {
      ExportedText = *Declared;
      ExportedText->Signature = Types.get(Type::Bytes)->Signature;
    }
    return &*ExportedText;
  }
  if (Declared == Types.get(Type::Int) && Input.Described)
    return Types.getInteger(ExactBits, /*IsSigned=*/true);
  if (Declared->is(Type::Optional) && !Declared->Signature &&
      Declared->getElement(0)->is(Type::Int))
    return Types.getBounded(Type::Optional,
                            getExportedType(Declared->getElement(0)), 1);
  if (!Declared->is(Type::Tuple) || Declared->Class)
    return Declared;
  return Types.getTuple(
      llvm::map_to_vector(Declared->Elements, [&](const Type *Element) {
        return getExportedType(Element);
      }));
}

static bool canCross(const Type *Declared) {
  return (Declared->Signature && !Declared->IsAccount) ||
         Declared->is(Type::None) || Declared->is(Type::Never);
}

/// The types that `kernel::flattenType` gives a value each.
static void flatten(const Type *Declared,
                    llvm::SmallVectorImpl<const Type *> &Leaves) {
  if (Declared->is(Type::Tuple))
    for (const Type *Element : Declared->Elements)
      flatten(Element, Leaves);
  else if (Declared->Signature)
    Leaves.push_back(Declared);
}

/// The caller provides room for the largest result, except for bytes.
static bool canBeReturned(const Type *Declared) {
  llvm::SmallVector<const Type *> Leaves;
  flatten(Declared, Leaves);
  return llvm::all_of(Leaves, std::mem_fn(&Type::isBounded));
}

/// Gives `bytes | None` and `str | None` as much room as the heap has.
static const Type *boundOptions(const Type *Result, TypeTable &Types) {
  if (Result->is(Type::Tuple) && !Result->Class)
    return Types.getTuple(
        llvm::map_to_vector(Result->Elements, [&](const Type *Item) {
          return boundOptions(Item, Types);
        }));
  if (!Result->is(Type::Optional) || Result->isBounded())
    return Result;
  const Type &Payload = *Result->getElement(0);
  if (!Payload.is(Type::Bytes) && !Payload.is(Type::Text))
    return Result;
  return Types.getBounded(Type::Optional,
                          Types.getBounded(Payload.Kind,
                                           Types.getInteger(8, false),
                                           kernel::HeapSize),
                          1);
}

void ModuleBuilder::declareExport(const Object &Function) {
  if (Function.Data == "entrypoint" || isInstruction(Function))
    return Errors.error(Module->getLoc(),
                        "only the chain can call '" + Function.Name +
                            "'; move the shared part into a @kernel");
  Callee *Called = getCallee(Function, Input.EntryClass, Module->getLoc());
  if (!Called)
    return;
  Callee &Export = Callees.emplace_back(*Called);
  Export.IsExport = true;
  Export.Op = nullptr;
  if (isForeign(Function))
    resolvePointers(Export, Types);
  for (const Type *&Declared : Export.Types)
    Declared = getExportedType(Declared);
  Export.Result = getExportedType(Export.Result);
  if (Input.Described)
    Export.Result = boundOptions(Export.Result, Types);

  const auto *Stuck = llvm::find_if_not(Export.Types, canCross);
  if (Stuck != Export.Types.end() || !canCross(Export.Result) ||
      (Input.ExportsAll && !canBeReturned(Export.Result))) {
    bool IsResult = Stuck == Export.Types.end();
    const Type &Culprit = *(IsResult ? Export.Result : *Stuck);
    mlir::Location Loc =
        IsResult ? Export.Definition->child("returns").Loc
                 : Export.Arguments[Stuck - Export.Types.begin()]->Loc;
    std::string Cause =
        "what a caller outside passes or gets needs a layout, and '" +
        Culprit.Name + "' has none; use a type such as " +
        (Culprit.isBounded() ? "u64" : "String[Literal[N]]") + ", or ";
    // Among all of a file's kernels, a generic one is a helper of the others.
    if (!Input.ExportsAll)
      Errors.error(Loc, Cause + (Input.Described ? "call its py_func"
                                                 : "call this from a kernel"));
    else if (Input.IsOffChain && !Culprit.IsAccount)
      mlir::emitWarning(Loc, "'" + Function.Name + "' is not exported: " +
                                 Cause + "mark it @inline");
    return;
  }
  // Only a thunk needs the symbol of a kernel that Python calls.
  std::string Symbol = (Input.Described ? "jit." : "") + Function.Name;
  bool IsTaken =
      llvm::is_contained(
          {"memcpy", "memmove", "memset", "memcmp", "sbf_on_log"}, Symbol) ||
      lookupSyscall(Symbol);
  // On chain, nothing says yet that another input calls it.
  if (!Input.IsOffChain && (IsTaken || Exported.contains(Function.Name)))
    return;
  if (IsTaken)
    return Errors.error(Export.Definition->Start,
                        "compiled code calls a function named '" +
                            Function.Name + "'; give this kernel another name");
  if (auto [Other, IsNew] = Exported.try_emplace(Function.Name, &Export);
      !IsNew)
    return Errors.error(Export.Definition->Start,
                        "two kernels named '" + Function.Name +
                            "' would be exported; rename one",
                        Other->second->Definition->Start,
                        "the other one is here");

  for (const Callee *Other : llvm::make_second_range(Exported))
    for (auto [Grid, Plain] :
         {std::pair<const Callee *, const Callee *>(Other, &Export),
          {&Export, Other}})
      if (!Grid->getGroupSize().empty() &&
          Plain->Function->Name ==
              Grid->Function->Name + kernel::GroupSuffix.str())
        return Errors.error(Plain->Definition->Start,
                            "a compute kernel is exported under this name too; "
                            "rename one");

  kernel::FuncOp Op = declare(Export);
  mlir::Builder Build(&Context);
  Op->setAttr(kernel::ExportAttr, Build.getStringAttr(Symbol));
  if (Input.IsOffChain && !Input.Described)
    noteDefaults(Export);
  llvm::SmallVector<const Type *> Parameters, Results;
  for (const Type *Declared : Export.Types)
    flatten(Declared, Parameters);
  flatten(Export.Result, Results);
  auto IsText = [&](const Type *Leaf) {
    return ExportedText && Leaf == &*ExportedText;
  };
  for (auto [Position, Leaf] : llvm::enumerate(Parameters))
    if (IsText(Leaf))
      Op.setArgAttr(Position, kernel::TextAttr, Build.getUnitAttr());
  for (auto [Position, Leaf] : llvm::enumerate(Results))
    if (IsText(Leaf))
      Op.setResultAttr(Position, kernel::TextAttr, Build.getUnitAttr());
}

namespace {

class Describer {
public:
  Describer(Boundary &Into, const Type *Pubkey, mlir::ArrayAttr Replaced)
      : Into(Into), Pubkey(Pubkey), Replaced(Replaced) {}

  const Form *describe(const Type &Declared);
  unsigned addClass(const Object *Class) {
    Into.Classes.push_back(Class);
    return Into.Classes.size() - 1;
  }

private:
  Boundary &Into;
  const Type *Pubkey;
  mlir::ArrayAttr Replaced;
  llvm::DenseMap<const Type *, const Form *> Known;
};

} // namespace

static Form::Category classify(const Type &Declared) {
  switch (Declared.Kind) {
  case Type::Bool:
    return Form::Bool;
  case Type::Int:
    return Form::Integer;
  case Type::Float:
    return Form::Float;
  case Type::Enum:
    return Form::Enum;
  case Type::Bytes:
  case Type::Text:
    if (Declared.Length)
      return Form::FixedBytes;
    return Declared.Capacity ? Form::BoundedBytes : Form::Span;
  case Type::Tuple:
    return Form::Tuple;
  case Type::Struct:
    return Form::Struct;
  case Type::Union:
    return Form::Union;
  case Type::Array:
  case Type::Simd:
    return Form::Array;
  case Type::Vector:
    return Form::Vector;
  case Type::Optional:
    return Form::Optional;
  case Type::Address:
    return Form::Address;
  default:
    return Form::None;
  }
}

const Form *Describer::describe(const Type &Declared) {
  if (const Form *Earlier = Known.lookup(&Declared))
    return Earlier;
  Form &New = Into.Forms.emplace_back();
  New.Kind = classify(Declared);
  New.Name = Declared.Bits == ExactBits ? "int" : Declared.Name;
  New.IsFixedSize = Declared.getFixedSize().has_value();
  if (Declared.Storage && Declared.isBounded())
    New.Size = kernel::getSize(Declared.Storage);
  New.IsSigned = Declared.IsSigned;
  New.IsText = Declared.is(Type::Text);
  New.IsPubkey = &Declared == Pubkey;
  New.IsReplaced =
      Replaced && llvm::is_contained(Replaced.getAsValueRange<mlir::TypeAttr>(),
                                     Declared.Storage);
  New.Length = Declared.Length.value_or(Declared.Capacity.value_or(0));
  if (Declared.Class)
    New.Class = addClass(Declared.Class);
  bool IsRecord = New.Kind == Form::Struct || New.Kind == Form::Tuple;
  for (auto [Position, Element] : llvm::enumerate(Declared.Elements))
    New.Parts.push_back(
        {describe(*Element),
         IsRecord && Declared.Class ? Declared.Class->getItems()[Position]->Name
                                    : "",
         IsRecord && New.IsFixedSize
             ? kernel::getFieldOffset(Declared.Storage, Position)
             : 0});
  return Known[&Declared] = &New;
}

void ModuleBuilder::listTypes() {
  llvm::SmallVector<mlir::Type> Listed;
  for (const Object *Class : Input.Types) {
    const Node *Definition = Class->getDefinition();
    if (!Definition ||
        (!Class->is(Object::StructType) && !Class->is(Object::EnumType)))
      continue;
    // One that kernels cannot use is left out.
    Errors.beginFunction();
    Errors.mute();
    const Type &Resolved = *Types.resolve(*Class, Definition->Loc);
    if (!Errors.hasFunctionFailed() && !Resolved.IsAccount)
      Listed.push_back(Resolved.Storage);
  }
  Errors.beginFunction();
  if (!Listed.empty())
    (*Module)->setAttr(kernel::TypesAttr,
                       mlir::Builder(&Context).getTypeArrayAttr(Listed));
}

void ModuleBuilder::finishExports() {
  if (Input.IsOffChain && Exported.empty() && Input.Types.empty())
    return Errors.error(Module->getLoc(),
                        "the file has no kernel to export; write @kernel above "
                        "a 'def' whose types have a size, such as u64");
  for (const Callee *Export : llvm::make_second_range(Exported))
    // A compute kernel's body is not where a call starts.
    if (Export->getGroupSize().empty())
      kernel::validateArguments(Export->Op);
  if (!Input.Described)
    return;

  const Callee &Export = *Exported.front().second;
  kernel::FuncOp Op = Export.Op;
  Boundary &Into = *Input.Described;
  Describer Forms(Into, Types.getPubkey(),
                  Op->getAttrOfType<mlir::ArrayAttr>(kernel::ReplacesAttr));
  Into.Name = Export.Function->Name;
  Into.Symbol = kernel::getExportName(Op);
  Into.GroupSymbol = Into.Symbol + kernel::GroupSuffix.str();
  for (auto [Each, Declared] : llvm::zip(Export.Parameters, Export.Types))
    Into.Parameters.push_back({Each.Name.str(), Forms.describe(*Declared),
                               Each.ByPosition, Each.ByName});
  Into.Result = Forms.describe(*Export.Result);
  for (unsigned Position : llvm::seq(Op.getNumArguments()))
    Into.Changes.push_back(kernel::isChanged(Op, Position));
  Module->walk([&](mlir::Operation *Each) {
    Into.HasEffects |= llvm::isa<kernel::LogOp, mlir::LLVM::CallOp>(Each) ||
                       Each->getName().getStringRef() == "sbf.sol_log_";
  });
  for (auto [Position, Class] : llvm::enumerate(OwnErrors))
    Into.Errors[FirstOwnErrorCode + Position] = Forms.addClass(Class);
}
