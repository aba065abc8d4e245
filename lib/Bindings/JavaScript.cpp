//===- JavaScript.cpp - The ES module around a build for wasm32 -----------===//
//
// The module is runtime/wasm/runtime.mjs, a constant for each type, and a
// function for each kernel. Only names that the author chose have a `$`.
//
//===----------------------------------------------------------------------===//

#include "JavaScript.h"
#include "Bindings/Bindings.h"
#include "Support/Resources.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::bindings;
using kernel::Passing;
using llvm::formatv;

namespace {

class ModuleWriter {
public:
  void addFunction(const Export &Kernel);

  std::string Types, Functions;
  /// The most that one call needs for scalars that go by address.
  uint64_t SpareSize = 0;

private:
  /// The name of the constant that writes and reads a `T`.
  std::string getCodec(Type T);
  std::string makeCodec(Type T);
  std::string makeCodec(kernel::VectorType Vector);
  std::string takeSpare(Type Scalar);
  std::string addLocal(const Twine &Value);
  void addParameter(const Slot &Parameter, const std::string &Value);
  /// Gives the expression that reads it after the call.
  std::string addResult(const Slot &Result);

  DenseMap<Type, std::string> Codecs;

  // Of the function being written.
  struct {
    /// Its statements: those that may run the caller's getters, which could
    /// call another kernel; those just before the call; and those after it.
    SmallVector<std::string> Early, Late, After;
    SmallVector<std::string> Arguments;
    uint64_t SpareUsed = 0;
  } Call;
};

} // namespace

template <typename Items, typename Function>
static std::string listOf(Items &&All, Function Spell) {
  return "[" + llvm::join(llvm::map_to_vector(All, Spell), ", ") + "]";
}

/// How much a `Storage` may grow to.
static uint64_t getRoom(Type Storage) {
  return kernel::isBounded(Storage) ? kernel::getSize(Storage) : 0;
}

std::string ModuleWriter::makeCodec(kernel::VectorType Vector) {
  switch (Vector.getKind()) {
  case kernel::VectorKind::Bytes:
    return formatv("counted({0}, toBytes, bytesAt)", Vector.getCapacity());
  case kernel::VectorKind::String:
    return formatv("counted({0}, encode, textAt)", Vector.getCapacity());
  case kernel::VectorKind::Option:
    return formatv("option({0})", getCodec(Vector.getElementType()));
  case kernel::VectorKind::List:
    break;
  }
  return formatv("list({0}, {1})", getCodec(Vector.getElementType()),
                 Vector.getCapacity());
}

std::string ModuleWriter::makeCodec(Type T) {
  auto GetCodec = [&](Type Part) { return getCodec(Part); };
  return llvm::TypeSwitch<Type, std::string>(T)
      .Case([](IntegerType Wide) {
        return formatv("wide({0}, {1})", Wide.getWidth(), Wide.isSigned());
      })
      .Case([](kernel::EnumType Enum) {
        return formatv("enumeration({0})", listOf(Enum.getVariants(), quote));
      })
      .Case([](kernel::FixedBytesType Bytes) {
        return formatv("fixedBytes({0})", Bytes.getLength());
      })
      .Case([&](kernel::ArrayType Array) {
        return formatv(Array.getIsLanes() ? "lanes({0}, {1})"
                                          : "array({0}, {1})",
                       getCodec(Array.getElementType()), Array.getLength());
      })
      .Case([&](kernel::VectorType Vector) { return makeCodec(Vector); })
      .Case([&](kernel::UnionType Union) {
        auto GetName = [](kernel::StructType Each) {
          return quote(Each.getName());
        };
        return formatv("union({0}, {1})", listOf(Union.getVariants(), GetName),
                       listOf(Union.getVariants(), GetCodec));
      })
      .Case([&](kernel::StructType Struct) {
        std::string Fields;
        for (auto [Name, Field, Padding] :
             llvm::zip(Struct.getFieldNames(), Struct.getFieldTypes(),
                       Struct.getPadding()))
          Fields += formatv("  [{0}, {1}, {2}],\n", quote(Name),
                            getCodec(Field), Padding);
        return formatv("struct({0}, [\n{1}])", quote(Struct.getName()),
                       std::move(Fields));
      })
      .Default([&](Type Tuple) {
        return formatv("tuple({0})",
                       listOf(kernel::getFields(Tuple), GetCodec));
      });
}

std::string ModuleWriter::getCodec(Type T) {
  T = unwrap(T);
  if (T.isInteger(1))
    return "bool";
  if (isa<LLVM::LLVMPointerType>(T))
    return "u32";
  if (isa<kernel::PubkeyType>(T))
    return "pubkey";
  if (T.isIntOrFloat() && T.getIntOrFloatBitWidth() <= 64)
    return getNumberName(T);
  if (!Codecs.contains(T)) {
    std::string Definition = makeCodec(T);
    std::string Name = "type" + std::to_string(Codecs.size());
    Types += formatv("const {0} = {1};\n", Name, Definition);
    Codecs[T] = Name;
  }
  return Codecs.at(T);
}

std::string ModuleWriter::takeSpare(Type Scalar) {
  uint64_t Size = kernel::isScalar(Scalar) ? kernel::getSize(Scalar) : 0;
  uint64_t At = std::exchange(Call.SpareUsed,
                              Call.SpareUsed + std::max<uint64_t>(Size, 8));
  SpareSize = std::max(SpareSize, Call.SpareUsed);
  return At ? "spare + " + std::to_string(At) : "spare";
}

std::string ModuleWriter::addLocal(const Twine &Value) {
  std::string Name = "v" + std::to_string(Call.Early.size());
  Call.Early.push_back(("const " + Name + " = " + Value).str());
  return Name;
}

static bool isScalarOrAddress(Type T) {
  return kernel::isScalar(T) || isa<LLVM::LLVMPointerType>(T);
}

void ModuleWriter::addParameter(const Slot &Parameter,
                                const std::string &Value) {
  std::string Path = Parameter.Name;
  for (unsigned Position : Parameter.Path)
    Path += formatv("[{0}]", Position);
  Path = quote(Path);

  if (Parameter.isTuple()) {
    std::string Items = addLocal(
        formatv("items({0}, {1}, {2})", Value, Parameter.Items.size(), Path));
    for (const Slot &Item : Parameter.Items)
      addParameter(Item,
                   addLocal(formatv("{0}[{1}]", Items, Item.Path.back())));
    return;
  }
  if (Parameter.How == Passing::Span) {
    std::string Data = addLocal(formatv(
        "{0}({1}, {2})", Parameter.IsText ? "encode" : "toBytes", Value, Path));
    std::string Length = addLocal(Data + ".length");
    Call.Arguments.append({addLocal("append(" + Data + ")"), Length});
    return;
  }
  std::string Codec = getCodec(Parameter.Type);
  if (!isScalarOrAddress(Parameter.Type)) {
    std::string Address = addLocal(formatv("put({0}, {1}, {2}, {3}, {4})",
                                           Codec, getRoom(Parameter.Type),
                                           Value, Path, Parameter.IsChanged));
    Call.Arguments.push_back(Address);
    if (Parameter.IsChanged)
      Call.After.push_back(
          formatv("take({0}, {1}, {2}, replaces)", Codec, Address, Value));
    return;
  }
  std::string Passed =
      addLocal(formatv("{0}.check({1}, {2})", Codec, Value, Path));
  if (Parameter.How == Passing::Address) {
    std::string Address = takeSpare(Parameter.Type);
    Call.Late.push_back(formatv("{0}.set({1}, {2})", Codec, Address, Passed));
    Passed = Address;
  }
  Call.Arguments.push_back(Passed);
}

std::string ModuleWriter::addResult(const Slot &Result) {
  if (Result.isTuple())
    return listOf(Result.Items,
                  [&](const Slot &Item) { return addResult(Item); });
  if (Result.How == Passing::Span) {
    std::string Length = addLocal("reserveBytes(mark)");
    Call.Arguments.append({Length + " + 4", Length});
    return formatv("{0}({1} + 4, u32.get({1}))",
                   Result.IsText ? "textAt" : "bytesAt", Length);
  }
  bool IsScalar = isScalarOrAddress(Result.Type);
  std::string Address =
      IsScalar ? takeSpare(Result.Type)
               : addLocal(formatv("reserve({0})", getRoom(Result.Type)));
  Call.Arguments.push_back(Address);
  return formatv(IsScalar ? "{0}.get({1})" : "take({0}, {1})",
                 getCodec(Result.Type), Address);
}

static std::string spellName(StringRef Name) {
  return Scope([](StringRef) { return false; }).add(Name) + "$";
}

void ModuleWriter::addFunction(const Export &Kernel) {
  Call = {};
  SmallVector<std::string> Names;
  for (const Slot &Parameter : Kernel.Parameters) {
    addParameter(Parameter, Names.emplace_back(spellName(Parameter.Name)));
    if (Parameter.Default)
      Names.back() += " = " + spellDefault(Parameter);
  }
  std::string Result = Kernel.Result ? addResult(*Kernel.Result) : "undefined";

  SmallVector<std::string> Body = Call.Early;
  if (!Call.After.empty()) {
    Body.insert(Body.begin(), "watchArguments()");
    Body.push_back("refuseOverlaps()");
    auto GetCodec = [&](Type Each) { return getCodec(Each); };
    Call.After.insert(Call.After.begin(),
                      "const replaces = " + listOf(Kernel.Replaced, GetCodec));
  }
  Body.append(Call.Late);
  Body.push_back(formatv("const code = wasm[{0}]({1})", quote(Kernel.Name),
                         llvm::join(Call.Arguments, ", ")));
  Body.push_back("if (code !== 0n) throw failure(code)");
  Body.push_back("const result = " + Result);
  Body.append(Call.After);
  Functions +=
      formatv(R"(
function {0}({1}) {{
  if (arguments.length < {6} || arguments.length > {2})
    throw miscount({3}, {6}, {2}, arguments.length);
  const mark = top;
  try {{
    {4};
    return result;
  } catch (error) {{
    throw recover(error);
  } finally {{
    leave(mark);
  }
}
export {{ {0} as {5} };
)",
              spellName(Kernel.Name), llvm::join(Names, ", "), Names.size(),
              quote(Kernel.Name), llvm::join(Body, ";\n    "),
              spellExport(Kernel.Name), Kernel.countRequired());
}

std::string bindings::spellExport(StringRef Name) {
  return spellName(Name) == (Name + "$").str() ? Name.str() : quote(Name);
}

SmallVector<StringRef> bindings::getExtraExports(ArrayRef<Export> Kernels) {
  SmallVector<StringRef> Names = {"KernelError", "setLogger"};
  for (const Export &Kernel : Kernels)
    llvm::erase(Names, Kernel.Name);
  return Names;
}

llvm::Expected<std::string>
bindings::writeJavaScript(ArrayRef<ModuleOp> Modules) {
  std::string Path = getResourcePath("runtime/wasm/runtime.mjs");
  auto Runtime = llvm::MemoryBuffer::getFile(Path);
  if (!Runtime)
    return llvm::createFileError(Path, Runtime.getError());

  std::vector<Export> Kernels = describeExports(Modules);
  ModuleWriter Writer;
  for (const Export &Kernel : Kernels)
    Writer.addFunction(Kernel);
  std::string Errors;
  for (auto [Code, Error] : findErrors(Modules))
    Errors += formatv("  [{0}n, [{1}, {2}]],\n", Code, quote(Error.getName()),
                      quote(Error.getMessage()));
  return formatv(R"(const heapSize = {0};
const spareSize = {1};
const errors = new Map([
{2}]);

{3}
export {{ {4} };

// What follows is written by sbf for these kernels.

{5}{6})",
                 kernel::HeapSize, Writer.SpareSize, Errors,
                 (*Runtime)->getBuffer(),
                 llvm::join(getExtraExports(Kernels), ", "), Writer.Types,
                 Writer.Functions)
      .str();
}
