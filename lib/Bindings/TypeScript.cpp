//===- TypeScript.cpp - The type declarations of an ES module -------------===//

#include "Bindings/Bindings.h"
#include "JavaScript.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::bindings;
using llvm::formatv;

static bool isReserved(StringRef Name) {
  return isAmong(
      Name,
      " any arguments await bigint boolean break case catch class const "
      "continue debugger default delete do else enum eval export extends false "
      "finally for function if implements import in infer instanceof interface "
      "keyof let never new null number object package private protected public "
      "readonly return static string super switch symbol this throw true try "
      "typeof undefined unique unknown var void while with yield "
      "Error KernelError Uint8Array setLogger ");
}

namespace {

class DeclarationWriter {
public:
  explicit DeclarationWriter(ArrayRef<Export> Kernels);

  std::string Types, Functions;

private:
  std::string spell(const Slot &Value, bool IsParameter);
  std::string spell(Type T);
  std::string define(Type T, StringRef Name, function_ref<std::string()> Make);

  Scope Names{isReserved};
  DenseMap<Type, std::string> Defined;
};

} // namespace

template <typename Items, typename Function>
static std::string joinAll(Items &&All, StringRef Between, Function Spell) {
  return llvm::join(llvm::map_to_vector(All, Spell), Between);
}

std::string DeclarationWriter::define(Type T, StringRef Name,
                                      function_ref<std::string()> Make) {
  if (!Defined.contains(T)) {
    std::string Meaning = Make();
    Defined[T] = Names.add(Name);
    Types += formatv("export type {0} = {1};\n\n", Defined[T], Meaning);
  }
  return Defined.at(T);
}

std::string DeclarationWriter::spell(Type T) {
  T = unwrap(T);
  auto ListOf = [&](Type Element) {
    std::string Item = spell(Element);
    return (StringRef(Item).contains('|') ? "(" + Item + ")" : Item) + "[]";
  };
  if (T.isInteger(1))
    return "boolean";
  if (T.isIntOrFloat() || isa<LLVM::LLVMPointerType>(T))
    return T.isInteger() && T.getIntOrFloatBitWidth() >= 64 ? "bigint"
                                                            : "number";
  if (auto Array = dyn_cast<kernel::ArrayType>(T))
    return ListOf(Array.getElementType());
  if (auto Tuple = dyn_cast<TupleType>(T))
    return "[" + joinAll(Tuple, ", ", [&](Type Item) { return spell(Item); }) +
           "]";
  if (auto Enum = dyn_cast<kernel::EnumType>(T))
    return define(T, Enum.getName(),
                  [&] { return joinAll(Enum.getVariants(), " | ", quote); });
  if (auto Union = dyn_cast<kernel::UnionType>(T))
    return define(T, Union.getName(), [&] {
      return joinAll(Union.getVariants(), " | ", [&](kernel::StructType Each) {
        return "{ " + spellExport(Each.getName()) + ": " + spell(Each) + " }";
      });
    });
  if (auto Struct = dyn_cast<kernel::StructType>(T))
    return define(T, Struct.getName(), [&] {
      std::string Fields;
      for (auto [Name, Field] :
           llvm::zip(Struct.getFieldNames(), Struct.getFieldTypes()))
        Fields += formatv("  {0}: {1};\n", spellExport(Name), spell(Field));
      return "{\n" + Fields + "}";
    });
  auto Vector = dyn_cast<kernel::VectorType>(T);
  if (!Vector || Vector.getKind() == kernel::VectorKind::Bytes)
    return "Uint8Array";
  if (Vector.getKind() == kernel::VectorKind::String)
    return "string";
  return Vector.getKind() == kernel::VectorKind::Option
             ? spell(Vector.getElementType()) + " | null"
             : ListOf(Vector.getElementType());
}

std::string DeclarationWriter::spell(const Slot &Value, bool IsParameter) {
  auto SpellItem = [&](const Slot &Item) { return spell(Item, IsParameter); };
  if (Value.isTuple())
    return "[" + joinAll(Value.Items, ", ", SpellItem) + "]";
  if (IsParameter && isa<kernel::PubkeyType>(Value.Type))
    return "Uint8Array | string";
  return Value.IsText ? "string" : spell(Value.Type);
}

DeclarationWriter::DeclarationWriter(ArrayRef<Export> Kernels) {
  auto Locals = llvm::map_to_vector(
      Kernels, [&](const Export &Kernel) { return Names.add(Kernel.Name); });
  for (auto [Kernel, Local] : llvm::zip(Kernels, Locals)) {
    Scope Parameters(isReserved);
    const Slot *FirstOptional =
        Kernel.Parameters.data() + Kernel.countRequired();
    std::string List =
        joinAll(Kernel.Parameters, ", ", [&](const Slot &Parameter) {
          bool IsOptional = &Parameter >= FirstOptional;
          return Parameters.add(Parameter.Name) + (IsOptional ? "?: " : ": ") +
                 spell(Parameter, true) +
                 (Parameter.Default && !IsOptional ? " | undefined" : "");
        });
    Functions += formatv(
        "{0} function {1}({2}): {3};\n",
        Local == Kernel.Name ? "export" : "declare", Local, List,
        Kernel.Result ? spell(*Kernel.Result, false) : std::string("void"));
    if (Local != Kernel.Name)
      Functions +=
          formatv("export {{ {0} as {1} };\n", Local, spellExport(Kernel.Name));
  }
}

std::string bindings::writeTypeScript(ArrayRef<ModuleOp> Modules) {
  std::vector<Export> Kernels = describeExports(Modules);
  DeclarationWriter Writer(Kernels);
  return formatv(R"(// Written by sbf.

{0}{1}
/** What a kernel throws where the chain would stop. `name` is the error's own. */
declare class KernelError extends Error {{
  private constructor();
  /** The code that the program would return. */
  readonly code: number | bigint;
}

/** Chooses what becomes of the lines that kernels log. At first it is `console.log`. */
declare function setLogger(logger: (text: string) => void): void;

export {{ {2} };
)",
                 Writer.Types, Writer.Functions,
                 llvm::join(getExtraExports(Kernels), ", "));
}
