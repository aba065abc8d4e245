//===- Build.cpp - From input files to a program --------------------------===//
//
// Each input joins the pipeline at its own stage. The build follows the stages
// in order, and stops early if one of them is to be emitted.
//
//===----------------------------------------------------------------------===//

#include "Driver/Build.h"

#include "Assembly.h"
#include "AuditBuild.h"
#include "Bindings/Bindings.h"
#include "Clang.h"
#include "Coverage.h"
#include "DebugBuild.h"
#include "Diagnostics.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Driver/Pipelines.h"
#include "Foreign/Foreign.h"
#include "LLVMBridge/LLVMBridge.h"
#include "Linker/Linker.h"
#include "Native/Native.h"
#include "Support/Sources.h"
#include "Toolchain.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace sbf;

namespace {

enum class Stage : uint8_t {
  Kernel,
  SBF,
  Legalized,
  LLVM,
  Assembly,
  Object,
  IDL,
  Header,
  Program
};

class Job {
public:
  Job(Session &Current, const BuildOptions &Options)
      : Current(Current), Context(Current.getContext()), Options(Options) {
    Settings.Arch = Options.Arch;
    Settings.Triple = Options.Triple;
    Settings.Level = Options.Level;
    Settings.LogErrors = Options.LogErrors;
    Settings.Rules = Options.Rules;
    Settings.TraceRules = Options.TraceRules;
  }

  std::optional<BuildOutput> run(std::vector<BuildInput> Inputs);

private:
  using Pipeline = void(OpPassManager &, const PipelineOptions &);

  bool isNative() const { return !Options.Triple.empty(); }
  LogicalResult chooseLastStage();
  LogicalResult read(BuildInput &Input);
  LogicalResult readCounted(llvm::MemoryBufferRef Bitcode);
  LogicalResult bindExports();
  LogicalResult apply(Pipeline &Add, ModuleOp Module) {
    return Current.run(Module,
                       [&](OpPassManager &Passes) { Add(Passes, Settings); });
  }
  LogicalResult fail(StringRef File, const Twine &Message) {
    return emitFileError(Context, File, Message);
  }
  bool isLegalized(ModuleOp Module) const;
  std::unique_ptr<llvm::Module> linkModules();
  OwningOpRef<ModuleOp> legalize();
  std::optional<std::string> compile();
  std::optional<std::string> linkProgram(const llvm::Module &Legal,
                                         StringRef Object);

  Session &Current;
  MLIRContext &Context;
  const BuildOptions &Options;
  PipelineOptions Settings;
  Stage Last = Stage::Program;
  std::unique_ptr<Toolchain> Tools;

  BuildOutput Output;
  std::string FirstPath;
  bool IsOnlyInput = false;
  AssemblyInputs Assembled{Context};
  std::vector<OwningOpRef<ModuleOp>> Modules;
  std::vector<std::unique_ptr<llvm::Module>> LLVMModules;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Objects;
};

} // namespace

ArrayRef<StringLiteral> sbf::getStageNames() {
  static constexpr StringLiteral Names[] = {
      "kernel", "sbf", "legalized", "llvm", "asm", "obj", "idl", "header"};
  return Names;
}

LogicalResult Job::chooseLastStage() {
  ArrayRef<StringLiteral> Names = getStageNames();
  Last = static_cast<Stage>(llvm::find(Names, Options.Emit) - Names.begin());
  if (Last == Stage::Program && !Options.Emit.empty())
    return fail("", "unknown stage '" + Options.Emit + "'; choose from " +
                        llvm::join(Names, ", "));
  return success();
}

LogicalResult Job::read(BuildInput &Input) {
  if (Input.Module) {
    Modules.push_back(std::move(Input.Module));
    return success();
  }
  if (!Input.RustLibrary.empty())
    return success(bool(LLVMModules.emplace_back(
        Tools->parseRust({Input.RustLibrary, Input.Path}))));
  std::unique_ptr<llvm::MemoryBuffer> File = readInput(Context, Input.Path);
  if (!File)
    return failure();
  StringRef Kind = llvm::sys::path::extension(Input.Path);
  if (!llvm::is_contained({".mlir", ".c", ".ll", ".bc", ".s", ".o"}, Kind))
    return fail(Input.Path,
                "unknown kind of input; the name must end in .py, .c, "
                ".ll, .bc, .mlir, .s or .o, or be Cargo.toml");
  if (Kind == ".mlir")
    return success(bool(
        Modules.emplace_back(Current.parse(File->getBuffer(), Input.Path))));
  if (Last == Stage::Header)
    return fail(Input.Path,
                "a header is written for kernels, and this input has none");
  if (Last == Stage::Kernel || (Kind == ".o" && Last != Stage::Program) ||
      (Kind == ".s" && Last < (IsOnlyInput ? Stage::Object : Stage::Program)))
    return fail(Input.Path,
                "this input is already past the stage '" + Options.Emit + "'");
  if (Kind == ".s")
    File = isNative() ? Assembled.add(*File, Tools->getMachine())
                      : Assembled.add(*File, Options,
                                      IsOnlyInput && Last == Stage::Program);
  if (Kind == ".s" || Kind == ".o")
    return success(File && Objects.emplace_back(std::move(File)));
  if (Kind == ".c")
    File = runClang(Current, Input.Path, Options);
  if (File && Kind == ".c" && Options.Coverage)
    return readCounted(*File);
  return success(File && LLVMModules.emplace_back(Tools->parse(*File)));
}

LogicalResult Job::readCounted(llvm::MemoryBufferRef Bitcode) {
  std::unique_ptr<llvm::Module> Parsed = Tools->parse(Bitcode);
  if (!Parsed ||
      !Modules.emplace_back(importFromLLVM(std::move(Parsed), Context)))
    return failure();
  return Current.run(*Modules.back(), "sbf-count-lines");
}

bool Job::isLegalized(ModuleOp Module) const {
  auto Arch = Module->getAttrOfType<StringAttr>(LegalizedAttrName);
  return Arch && Arch == Options.Arch && Options.Rules.empty() && !isNative();
}

/// Brings all but the objects into one LLVM module.
std::unique_ptr<llvm::Module> Job::linkModules() {
  for (OwningOpRef<ModuleOp> &Module : Modules)
    if (failed(apply(buildKernelToSBF, *Module)) ||
        failed(apply(buildStandardToLLVM, *Module)) ||
        !LLVMModules.emplace_back(Tools->lower(*Module, Options.Debug)))
      return nullptr;
  return Tools->link(std::move(LLVMModules));
}

/// The symbols that `Objects` use and leave to others to define.
static std::vector<std::string>
getImports(ArrayRef<std::unique_ptr<llvm::MemoryBuffer>> Objects) {
  using namespace llvm::object;
  llvm::SetVector<StringRef> Used, Defined;
  for (const auto &Buffer : Objects) {
    // The linker says what is wrong with a file.
    auto Object =
        llvm::expectedToOptional(ObjectFile::createELFObjectFile(*Buffer));
    if (!Object)
      continue;
    for (SymbolRef Symbol : (*Object)->symbols()) {
      uint32_t Flags;
      // A damaged table can claim to be all but endless.
      if (llvm::errorToBool(Symbol.getFlags().moveInto(Flags)))
        break;
      auto Name = llvm::expectedToOptional(Symbol.getName());
      if (Name && (Flags & SymbolRef::SF_Global))
        (Flags & (SymbolRef::SF_Undefined | SymbolRef::SF_Weak) ? Used
                                                                : Defined)
            .insert(*Name);
    }
  }
  Used.set_subtract(Defined);
  return {Used.begin(), Used.end()};
}

OwningOpRef<ModuleOp> Job::legalize() {
  if (Modules.size() == 1 && LLVMModules.empty() &&
      isLegalized(*Modules.front()))
    return succeeded(apply(buildVerifyLegal, *Modules.front()))
               ? std::move(Modules.front())
               : nullptr;
  std::unique_ptr<llvm::Module> Linked = linkModules();
  if (!Linked)
    return nullptr;
  if (Options.Thunk)
    addThunk(*Linked, *Options.Thunk);
  OwningOpRef<ModuleOp> Module =
      Tools->optimize(std::move(Linked), /*WholeProgram=*/Last != Stage::Object,
                      getImports(Objects));
  if (!Module || failed(apply(buildLegalize, *Module)))
    return nullptr;
  return Module;
}

std::optional<std::string> Job::linkProgram(const llvm::Module &Legal,
                                            StringRef Object) {
  SmallVector<llvm::MemoryBufferRef> All = {{Object, FirstPath}};
  llvm::append_range(All, llvm::make_pointee_range(Objects));
  LinkOptions Linking;
  Linking.Arch = Options.Arch;
  llvm::Expected<std::string> Program =
      isNative()
          ? linkNative(All, Tools->getMachine().getTargetTriple(),
                       measureFrames(Legal), Options.Libraries)
          : link(All, Linking, Options.Debug ? &Output.DebugFile : nullptr);
  if (Program)
    return std::move(*Program);
  llvm::handleAllErrors(
      Program.takeError(),
      [&](const LinkError &Problem) {
        Location Loc = findUse(Legal, Problem.Symbol, Context);
        if (isa<UnknownLoc>(Loc))
          Loc = Assembled.find(Problem.Symbol);
        if (isa<UnknownLoc>(Loc))
          (void)fail(FirstPath, Problem.Message);
        else
          emitError(Loc, Problem.Message);
      },
      [&](const llvm::ErrorInfoBase &Other) {
        (void)fail(FirstPath, Other.message());
      });
  return std::nullopt;
}

std::optional<std::string> Job::compile() {
  if (Last == Stage::Object && !Objects.empty())
    return Objects.front()->getBuffer().str();
  if (Last <= Stage::SBF && Modules.size() == 1 && LLVMModules.empty()) {
    if (Last == Stage::SBF && failed(apply(buildKernelToSBF, *Modules.front())))
      return std::nullopt;
    return print(*Modules.front(), Options.Debug);
  }
  if (Last == Stage::Kernel) {
    (void)fail("", "the stage 'kernel' is emitted for one input at a time");
    return std::nullopt;
  }

  OwningOpRef<ModuleOp> Module;
  if (Last != Stage::SBF)
    Module = legalize();
  else if (std::unique_ptr<llvm::Module> Linked = linkModules())
    Module = importFromLLVM(std::move(Linked), Context);
  if (!Module)
    return std::nullopt;
  if (Last <= Stage::Legalized)
    return print(*Module, Options.Debug);

  std::unique_ptr<llvm::Module> Legal = Tools->lower(*Module);
  if (!Legal)
    return std::nullopt;
  if (Last == Stage::LLVM) {
    if (!Options.Debug)
      llvm::StripDebugInfo(*Legal);
    std::string Text;
    llvm::raw_string_ostream(Text) << *Legal;
    return Text;
  }
  if (Options.Thunk)
    Output.StackSize = measureFrames(*Legal);
  std::optional<std::string> Code = Tools->emit(
      *Legal, Last == Stage::Assembly ? llvm::CodeGenFileType::AssemblyFile
                                      : llvm::CodeGenFileType::ObjectFile);
  return Code && Last == Stage::Program ? linkProgram(*Legal, *Code) : Code;
}

/// Does what needs the exports as they are before they are lowered.
LogicalResult Job::bindExports() {
  auto All = llvm::map_to_vector(Modules, [](auto &Owned) { return *Owned; });
  if (Last == Stage::Header) {
    Output.Contents =
        bindings::writeHeader(All, llvm::sys::path::stem(FirstPath));
    return success();
  }
  if (!isNative())
    return IsOnlyInput || (Last == Stage::Object && Output.IDL.empty() &&
                           Output.Interface.empty())
               ? success()
               : foreign::chooseExports(All, LLVMModules, getImports(Objects));
  if (Last != Stage::Program || !Tools->getMachine().getTargetTriple().isWasm())
    return success();
  Output.TypeScript = bindings::writeTypeScript(All);
  if (llvm::Error Problem =
          bindings::writeJavaScript(All).moveInto(Output.JavaScript))
    return fail("", toString(std::move(Problem)));
  return success();
}

std::optional<BuildOutput> Job::run(std::vector<BuildInput> Inputs) {
  if (Inputs.empty()) {
    (void)fail("", "no input files");
    return std::nullopt;
  }
  FirstPath = Inputs.front().Path;
  IsOnlyInput = Inputs.size() == 1;
  Tools =
      Toolchain::create(Context, Options.Arch, Options.Level, Options.Triple,
                        /*ForThisProcessor=*/Options.Thunk.has_value());
  if (!Tools || failed(chooseLastStage()))
    return std::nullopt;
  if (isNative())
    Settings.Features = getRuleFeatures(Tools->getMachine());
  for (BuildInput &Input : Inputs)
    if (failed(read(Input)))
      return std::nullopt;

  auto Keep = [](const llvm::json::Value &Description, std::string &Text) {
    if (Description.getAsObject())
      Text = llvm::formatv("{0:2}\n", Description);
  };
  for (OwningOpRef<ModuleOp> &Module : Modules) {
    Keep(kernel::describeInterface(*Module), Output.Interface);
    Keep(kernel::describeProgram(*Module), Output.IDL);
    if (Options.Coverage)
      appendCounters(*Module, Output.Counters);
  }
  if (Last == Stage::IDL && Output.IDL.empty()) {
    (void)fail(FirstPath, "there is no IDL, as no input declares a Program");
    return std::nullopt;
  }
  // A compute kernel has a second export, for one group.
  for (OwningOpRef<ModuleOp> &Module : Modules)
    if (isNative() && Last != Stage::Kernel &&
        failed(Current.run(*Module, [](OpPassManager &Passes) {
          Passes.addPass(kernel::createBuildGridsPass());
        })))
      return std::nullopt;
  if (failed(bindExports()))
    return std::nullopt;
  if (Last == Stage::Header)
    return std::move(Output);
  std::optional<std::string> Contents =
      Last == Stage::IDL ? Output.IDL : compile();
  if (!Contents)
    return std::nullopt;
  Output.Contents = std::move(*Contents);
  return std::move(Output);
}

std::optional<BuildOutput> sbf::build(Session &Current,
                                      std::vector<BuildInput> Inputs,
                                      const BuildOptions &Options) {
  std::optional<BuildOutput> Output;
  std::string Blamed = Inputs.empty() ? "" : Inputs.front().Path;
  (void)Current.guard(
      [&] {
        BuildOptions Chosen = Options;
        std::optional<llvm::Triple> Native = getTriple(Current, Options);
        if (!Native)
          return failure();
        // From here on, `Arch` is the name of the target in the rules.
        Chosen.Triple = Native->str();
        if (!Native->empty())
          Chosen.Arch = Native->isWasm() ? "wasm32" : "host";
        else if (Chosen.Arch.empty())
          Chosen.Arch = chooseArch(Inputs);
        auto Run = [&](std::vector<BuildInput> Given, const BuildOptions &How) {
          std::optional<BuildOutput> Made;
          std::vector<std::string> Sources = collectSources(
              [&] { Made = Job(Current, How).run(std::move(Given)); });
          if (Made)
            Made->Sources = std::move(Sources);
          return Made;
        };
        if (Options.Emit == "audit")
          Output = buildAudit(Current, std::move(Inputs), Chosen, Run);
        else if (Options.Debug && Options.Emit.empty() && Native->empty())
          Output = buildWithDebugFile(Current, Inputs, Chosen, Run);
        else
          Output = Run(std::move(Inputs), Chosen);
        return success();
      },
      Blamed);
  return Output;
}
