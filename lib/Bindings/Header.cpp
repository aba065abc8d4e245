//===- Header.cpp - A header for C and C++ --------------------------------===//

#include "Bindings/Bindings.h"
#include "CTypes.h"
#include "Dialect/Kernel/IR/Signatures.h"
#include "Foreign/Foreign.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace sbf;
using namespace sbf::bindings;
using kernel::Passing;
using llvm::formatv;

/// What the headers of all files have in common.
constexpr StringLiteral Common = R"(#ifdef __cplusplus
#define SBF_ASSERT(fact) static_assert(fact, #fact)
#else
#define SBF_ASSERT(fact) __extension__ _Static_assert(fact, #fact)
#endif
#define SBF_ALIGN(bytes) __attribute__((aligned(bytes)))
#define SBF_QUOTE(text) #text
#define SBF_PREFIX(prefix) SBF_QUOTE(prefix)
#define SBF_SYMBOL(name) __asm__(SBF_PREFIX(__USER_LABEL_PREFIX__) name)

/* Wide integers are little-endian, in two's complement. */
#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 sbf_u128 SBF_ALIGN(8);
__extension__ typedef __int128 sbf_i128 SBF_ALIGN(8);
#else
typedef struct SBF_ALIGN(8) sbf_u128 { uint64_t words[2]; } sbf_u128, sbf_i128;
#endif
typedef struct sbf_u256 { uint64_t words[4]; } sbf_u256, sbf_i256;
typedef struct sbf_pubkey { uint8_t bytes[32]; } sbf_pubkey;
)";

namespace {

class HeaderWriter {
public:
  HeaderWriter(ArrayRef<ModuleOp> Modules, StringRef Name);

  /// The built-in errors; and all that is this header's own.
  std::string BuiltinErrors, Body;

private:
  void addErrors(ArrayRef<ModuleOp> Modules);
  void addBytes(const Twine &Name, StringRef Bytes);
  void addProgram(kernel::ProgramOp Program);
  void addFunction(const Export &Kernel, StringRef Name);

  std::string Prefix;
  Scope Globals;
  CTypes Types{Globals};
};

} // namespace

void HeaderWriter::addErrors(ArrayRef<ModuleOp> Modules) {
  std::string Own, Cases;
  for (auto [Code, Error] : findErrors(Modules)) {
    bool IsBuiltin = Code <= UINT32_MAX && kernel::symbolizeBuiltinError(Code);
    std::string Name = IsBuiltin ? "SBF_ERROR_" + Error.getName().str()
                                 : Globals.add(StringRef(Prefix).upper() +
                                               "_ERROR_" + Error.getName());
    (IsBuiltin ? BuiltinErrors : Own) +=
        formatv("#define {0} UINT64_C({1})\n", Name, Code);
    Cases += formatv("  case {0}: return {1};\n", Name, quote(Error.getName()));
  }
  Body += formatv(R"(
{0}/* The name of an error, or "" for any other code. */
__attribute__((unused)) static inline const char *{1}(uint64_t code) {{
  switch (code) {{
{2}  default: return "";
  }
}
)",
                  Own.empty() ? "" : Own + "\n",
                  Globals.add(Prefix + "_error_name"), Cases);
}

void HeaderWriter::addBytes(const Twine &Name, StringRef Bytes) {
  if (!Bytes.empty())
    Body += formatv("#define {0} {{{1:$[, ]}}\n", Globals.add(Name),
                    llvm::map_range(Bytes.bytes(), [](uint8_t Byte) {
                      return unsigned(Byte);
                    }));
}

/// What follows an instruction's discriminator.
static kernel::StructType getArguments(kernel::InstructionOp Instruction,
                                       kernel::FuncOp Handler) {
  Builder Build(Handler);
  auto [First, End] = *Instruction.locateArguments(Handler);
  SmallVector<StringAttr> Names;
  SmallVector<Type> Fields;
  for (const auto &[Name, Input] : kernel::getParameters(Handler, First, End)) {
    Names.push_back(Build.getStringAttr(Name));
    Fields.push_back(kernel::getEncoding(Input));
  }
  return kernel::StructType::get(
      Build.getContext(), Build.getStringAttr(Instruction.getName() + "_args"),
      Names, Fields);
}

void HeaderWriter::addProgram(kernel::ProgramOp Program) {
  Body +=
      "\n/* Initialisers for arrays of bytes. An account, an event or an\n"
      "   instruction's data is its discriminator and then its struct. */\n";
  addBytes(StringRef(Prefix).upper() + "_ID", Program.getAddress());
  SymbolTable Symbols(Program->getParentOp());
  for (Operation &Op : *Program.getBody())
    llvm::TypeSwitch<Operation *>(&Op)
        .Case<kernel::AccountTypeOp, kernel::EventOp>([&](auto Declared) {
          addBytes(Types.spell(Declared.getLayout()) + "_DISCRIMINATOR",
                   Declared.getDiscriminator());
        })
        .Case([&](kernel::InstructionOp Instruction) {
          addBytes(Instruction.getName() + "_DISCRIMINATOR",
                   Instruction.getDiscriminator());
          kernel::StructType Arguments = getArguments(
              Instruction,
              Symbols.lookup<kernel::FuncOp>(Instruction.getHandler()));
          if (!Arguments.getFieldTypes().empty())
            Types.spell(Arguments);
        });
}

void HeaderWriter::addFunction(const Export &Kernel, StringRef Name) {
  SmallVector<std::pair<const Slot *, bool>> Leaves;
  auto Add = [&](const Slot &Whole, bool IsResult) {
    Whole.forEachLeaf([&](const Slot &Leaf) {
      Leaves.emplace_back(&Leaf, IsResult);
      if (Leaf.How != Passing::Span)
        Types.declare(Leaf.Type, "");
    });
  };
  for (const Slot &Parameter : Kernel.Parameters)
    Add(Parameter, false);
  if (Kernel.Result)
    Add(*Kernel.Result, true);

  Scope Names = Types.makeInnerScope();
  SmallVector<std::string> List;
  for (auto [Leaf, IsResult] : Leaves) {
    std::string Wanted = Leaf->Name;
    for (unsigned Position : Leaf->Path)
      Wanted += "_" + std::to_string(Position);
    std::string Parameter = Names.add(Wanted);
    // Before C23, an array of arrays does not convert to one that is constant.
    auto Array = dyn_cast<kernel::ArrayType>(Leaf->Type);
    bool IsNested = Array && isa<kernel::ArrayType, kernel::FixedBytesType>(
                                 Array.getElementType());
    std::string Const = IsResult || Leaf->IsChanged || IsNested ? "" : "const ";
    if (Leaf->How == Passing::Span)
      List.append({Const + (Leaf->IsText ? "char *" : "uint8_t *") + Parameter,
                   (IsResult ? "size_t *" : "size_t ") +
                       Names.add(Wanted + "_length")});
    else if (Leaf->How == Passing::Value && !IsResult)
      List.push_back(Types.declare(Leaf->Type, Parameter));
    else if (!kernel::isStorage(Leaf->Type) || kernel::getSize(Leaf->Type))
      List.push_back(
          Const +
          Types.declare(
              Leaf->Type,
              (Array || isa<kernel::FixedBytesType>(Leaf->Type) ? "" : "*") +
                  Parameter));
    else
      List.push_back(Const + "void *" + Parameter);
  }

  std::string Head = ("uint64_t " + Name + "(").str();
  std::string Line = List.empty() ? "void" : llvm::join(List, ", ");
  constexpr size_t Columns = 98;
  if (Head.size() + Line.size() > Columns)
    Line = "\n    " + llvm::join(List, ",\n    ");
  Body +=
      Head + Line + ")" +
      (Name == Kernel.Name ? "" : " SBF_SYMBOL(" + quote(Kernel.Name) + ")") +
      ";\n";
}

HeaderWriter::HeaderWriter(ArrayRef<ModuleOp> Modules, StringRef Name)
    : Globals([](StringRef Each) {
        return isReservedInC(Each) || foreign::isInCLibrary(Each) ||
               Each == "main";
      }) {
  // A file's name may hold letters that no identifier can.
  for (char Letter : Name)
    Prefix += llvm::isAlnum(Letter) ? Letter : '_';
  std::vector<Export> Kernels = describeExports(Modules);
  auto Names = llvm::map_to_vector(
      Kernels, [&](const Export &Kernel) { return Globals.add(Kernel.Name); });
  addErrors(Modules);
  for (ModuleOp Module : Modules) {
    for (auto Program : Module.getOps<kernel::ProgramOp>())
      addProgram(Program);
    if (auto Defined = Module->getAttrOfType<ArrayAttr>(kernel::TypesAttr))
      for (Type Each : Defined.getAsValueRange<TypeAttr>())
        Types.spell(Each);
  }
  if (!Kernels.empty())
    Body += R"(
/* Each kernel gives 0 or an error's code, and writes its result through its last
   parameters. For bytes, `*length` is the room going in, and the length coming out. */
)";
  for (auto [Kernel, InC] : llvm::zip(Kernels, Names))
    addFunction(Kernel, InC);
  Body.insert(0, Types.Definitions);
}

std::string bindings::writeHeader(ArrayRef<ModuleOp> Modules, StringRef Name) {
  HeaderWriter Writer(Modules, Name);
  return formatv(R"(/* Written by sbf. */

#ifndef SBF_HEADER_{0:X-16}
#define SBF_HEADER_{0:X-16}

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef SBF_COMMON
#define SBF_COMMON
{1}
{2}#endif

#ifdef __cplusplus
extern "C" {{
#endif
{3}
#ifdef __cplusplus
}
#endif

#endif
)",
                 llvm::xxh3_64bits(Writer.Body), Common, Writer.BuiltinErrors,
                 Writer.Body);
}
