//===- Frontend.cpp - Hands an imported file to the front end -------------===//
//
// Implements frontend::Object over sbf/reflect.py and copies syntax trees. The
// front end is built without exceptions, so none may pass through it: the
// first is kept here and thrown again at the end.
//
//===----------------------------------------------------------------------===//

#include "Frontend.h"

#include "Frontend/Frontend.h"
#include "Support/Guard.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CrashRecoveryContext.h"

#include <pybind11/pybind11.h>

#include <deque>
#include <exception>

namespace py = pybind11;
using namespace sbf::frontend;

namespace {

class Importer;

class PythonObject final : public Object {
public:
  PythonObject(Importer &Owner, py::handle Description);

  llvm::ArrayRef<const Object *> getItems() const override;
  const Object *getType() const override { return ask("type"); }
  const Object *getAttribute(llvm::StringRef Key) const override {
    return ask("attribute", Key.str());
  }
  const Node *getDefinition() const override;
  const Object *lookUp(llvm::StringRef Key) const override {
    return ask("look_up", Key.str());
  }
  const Object &evaluate(const Node &Expression) const override;
  const Object &call(llvm::ArrayRef<llvm::StringRef> Inputs) const override;
  py::object getValue() const { return Description.attr("_value"); }

private:
  template <typename... Arguments>
  const Object *ask(const char *Method, Arguments &&...Values) const;

  Importer &Owner;
  py::object Description;
  mutable std::optional<std::vector<const Object *>> Items;
  mutable const Node *Definition = nullptr;
};

class Importer {
public:
  Importer(mlir::MLIRContext &Context, py::handle Source)
      : Context(Context),
        Reflection(py::module_::import("sbf.reflect").attr("Program")(Source)),
        NodeClass(py::module_::import("ast").attr("AST")) {}

  Program importProgram() {
    Program Result;
    Result.File = Reflection.attr("file").cast<std::string>();
    Result.Entry = importObject(Reflection.attr("entry"));
    Result.EntryName = Reflection.attr("entry_name").cast<std::string>();
    Result.EntryClass = importObject(Reflection.attr("entry_class"));
    Result.Contract = importObject(Reflection.attr("contract"));
    Result.Library = importObject(Reflection.attr("library"));
    Result.Kernels = importObjects(Reflection.attr("kernels"));
    Result.Types = importObjects(Reflection.attr("types"));
    Result.Errors = importObjects(Reflection.attr("errors"));
    Result.CountsLines = Reflection.attr("counts_lines").cast<bool>();
    Result.SecurityText = Reflection.attr("security_text").cast<std::string>();
    return Result;
  }

  const Object *importObject(const py::object &Description) {
    if (Description.is_none())
      return nullptr;
    const Object *&Known = Objects[Description.ptr()];
    if (!Known)
      Known = &ObjectArena.emplace_back(*this, Description);
    return Known;
  }

  std::vector<const Object *> importObjects(const py::object &Descriptions) {
    std::vector<const Object *> Result;
    for (py::handle Item : Descriptions)
      Result.push_back(importObject(py::reinterpret_borrow<py::object>(Item)));
    return Result;
  }

  const Node *importDefinition(const py::object &Found) {
    if (Found.is_none())
      return nullptr;
    auto [Name, Tree] = Found.cast<std::pair<std::string, py::object>>();
    return importNode(Tree, mlir::FileLineColLoc::get(&Context, Name, 1, 1), 0);
  }

  py::handle getOriginal(const Node &Copy) { return Originals.lookup(&Copy); }

  /// Runs `Action`, and gives an empty result if it throws.
  template <typename Callable>
  auto guard(Callable Action) {
    try {
      return Action();
    } catch (...) {
      if (!Thrown)
        Thrown = std::current_exception();
      return decltype(Action()){};
    }
  }

  std::exception_ptr Thrown;

private:
  const Node *importNode(py::handle Tree, mlir::FileLineColRange Loc,
                         unsigned Depth, bool IsMember = false) {
    // One pass over its variables is several times faster than asking for each.
    llvm::SmallVector<std::pair<llvm::StringRef, py::handle>, 8> Fields;
    unsigned Line = 0, Column = 0, EndLine = 0, EndColumn = 0;
    for (auto [Key, Content] : py::dict(Tree.attr(Variables))) {
      llvm::StringRef Name = Key.cast<std::string_view>();
      if (unsigned *Position = llvm::StringSwitch<unsigned *>(Name)
                                   .Case("lineno", &Line)
                                   .Case("col_offset", &Column)
                                   .Case("end_lineno", &EndLine)
                                   .Case("end_col_offset", &EndColumn)
                                   .Default(nullptr))
        *Position = Content.cast<unsigned>();
      else
        Fields.emplace_back(Name, Content);
    }
    if (Line)
      Loc = mlir::FileLineColRange::get(Loc.getFilename(), Line, Column + 1,
                                        EndLine, EndColumn + 1);
    if (Depth > MaxDepth)
      return &NodeArena.emplace_back("TooDeep", Loc);
    llvm::StringRef Class = Py_TYPE(Tree.ptr())->tp_name;
    Node &Copy = NodeArena.emplace_back(Class, Loc);
    Originals[&Copy] = Tree;
    if (Copy.is(Syntax::Constant) || Copy.is(Syntax::MatchSingleton)) {
      py::object Literal = Tree.attr("value");
      Copy.Literal = importObject(Reflection.attr("describe")(Literal));
      return &Copy;
    }
    // A method is imported by itself, if it is called.
    if (IsMember && Class == "FunctionDef")
      return &Copy;
    if (Copy.is(Syntax::FormattedValue))
      Copy.Number = Tree.attr("conversion").cast<int>();
    Copy.Fields.reserve(Fields.size());
    for (auto [Name, Content] : Fields) {
      Node::Field Field{Name.str(), {}, {}};
      auto Add = [&](py::handle Item) {
        if (py::isinstance<py::str>(Item))
          Field.Texts.push_back(Item.cast<std::string>());
        else if (!Item.is_none() && py::isinstance(Item, NodeClass))
          Field.Nodes.push_back(
              importNode(Item, Loc, Depth + 1, Class == "ClassDef"));
      };
      if (py::isinstance<py::list>(Content))
        llvm::for_each(py::reinterpret_borrow<py::list>(Content), Add);
      else
        Add(Content);
      Copy.Fields.push_back(std::move(Field));
    }
    return &Copy;
  }

  mlir::MLIRContext &Context;
  py::object Reflection;
  py::object NodeClass;
  py::str Variables{"__dict__"};
  std::deque<PythonObject> ObjectArena;
  std::deque<Node> NodeArena;
  llvm::DenseMap<PyObject *, const Object *> Objects;
  llvm::DenseMap<const Node *, py::handle> Originals;
};

llvm::APSInt importInteger(py::handle Number) {
  int Overflows = 0;
  int64_t Small = PyLong_AsLongLongAndOverflow(Number.ptr(), &Overflows);
  if (!Overflows)
    return llvm::APSInt::get(Small);
  auto Digits = Number.attr("__format__")("x").cast<std::string>();
  return llvm::APSInt(llvm::APInt(Digits.size() * 4 + 1, Digits, 16), false);
}

PythonObject::PythonObject(Importer &Owner, py::handle Source)
    : Owner(Owner), Description(py::reinterpret_borrow<py::object>(Source)) {
  Kind = llvm::StringSwitch<Category>(Source.attr("kind").cast<std::string>())
#define KIND(Name) .Case(#Name, Name)
             SBF_OBJECT_KINDS(KIND)
#undef KIND
                 .Default(Other);
  Name = Source.attr("name").cast<std::string>();
  Data = Source.attr("data").cast<std::string>();
  Number = importInteger(Source.attr("number"));
}

template <typename... Arguments>
const Object *PythonObject::ask(const char *Method,
                                Arguments &&...Values) const {
  return Owner.guard(
      [&] { return Owner.importObject(Description.attr(Method)(Values...)); });
}

llvm::ArrayRef<const Object *> PythonObject::getItems() const {
  if (!Items)
    Items = Owner.guard(
        [&] { return Owner.importObjects(Description.attr("items")()); });
  return *Items;
}

const Node *PythonObject::getDefinition() const {
  if (!Definition)
    Definition = Owner.guard([&] {
      return Owner.importDefinition(Description.attr("definition")());
    });
  return Definition;
}

const Object &PythonObject::evaluate(const Node &Expression) const {
  const Object *Result = ask("evaluate", Owner.getOriginal(Expression));
  return Result ? *Result : *this;
}

const Object &PythonObject::call(llvm::ArrayRef<llvm::StringRef> Inputs) const {
  py::list List;
  for (llvm::StringRef Input : Inputs)
    List.append(py::bytes(Input.data(), Input.size()));
  const Object *Result = ask("call", List);
  return Result ? *Result : *this;
}

} // namespace

static void exportAll(Program &Input) {
  Input.ExportsAll = true;
  for (const Object *Kernel : Input.Kernels)
    if (llvm::is_contained({"kernel", "cold", "compute", "llvm_ir"},
                           Kernel->Data) &&
        !llvm::StringRef(Kernel->Name).starts_with("_"))
      Input.Exports.push_back(Kernel);
}

/// Off chain there is no program: the entry is exported, or else every kernel.
static void chooseExports(Program &Input) {
  Input.IsOffChain = true;
  Input.EntryName.clear();
  if (Input.Entry)
    return Input.Exports.push_back(std::exchange(Input.Entry, nullptr));
  exportAll(Input);
}

mlir::OwningOpRef<mlir::ModuleOp>
sbf::python::buildKernelModule(Session &Current, py::handle Source,
                               const BuildOptions &Options,
                               std::optional<Described> ForPython) {
  std::optional<llvm::Triple> Native = getTriple(Current, Options);
  if (!Native)
    return nullptr;
  mlir::MLIRContext &Context = Current.getContext();
  Importer Import(Context, Source);
  Program Input = Import.importProgram();
  Input.NamesVariables = Options.Debug;
  if (!Native->empty()) {
    Input.DataLayout = Native->computeDataLayout();
    chooseExports(Input);
  } else if (Source.attr("is_called").cast<bool>()) {
    exportAll(Input);
  }
  if (ForPython)
    Input.Described = &ForPython->Types;
  mlir::OwningOpRef<mlir::ModuleOp> Module;
  {
    py::gil_scoped_release Release;
    llvm::Error Crash = runGuarded([&] {
      auto Acquire = std::make_unique<py::gil_scoped_acquire>();
      llvm::CrashRecoveryContextCleanupRegistrar<py::gil_scoped_acquire>
          ReleaseOnCrash(Acquire.get());
      Module = translate(Context, Input);
    });
    if (Crash)
      mlir::emitError(mlir::FileLineColLoc::get(&Context, Input.File, 1, 1),
                      toString(std::move(Crash)));
  }
  if (Import.Thrown)
    std::rethrow_exception(Import.Thrown);
  if (ForPython)
    for (const Object *Class : std::exchange(ForPython->Types.Classes, {}))
      ForPython->Classes.push_back(
          static_cast<const PythonObject *>(Class)->getValue());
  return Module;
}

void sbf::python::raiseDiagnostics(Session &Current) {
  py::object Report =
      py::module_::import("sbf.diagnostics").attr("CompileError");
  py::set_error(Report, py::bytes(Current.takeDiagnostics())
                            .attr("decode")("utf-8", "replace")
                            .attr("rstrip")());
  throw py::error_already_set();
}
