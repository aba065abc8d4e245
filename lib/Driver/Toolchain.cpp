//===- Toolchain.cpp - The steps that run on LLVM IR ----------------------===//

#include "Toolchain.h"

#include "Diagnostics.h"
#include "Foreign/Foreign.h"
#include "LLVMBridge/LLVMBridge.h"
#include "Limits.h"
#include "Native/Native.h"
#include "Rust/Rust.h"
#include "Support/Parsing.h"
#include "Support/Verification.h"
#include "Target/SBF/SBF.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace sbf;

Toolchain::Toolchain(mlir::MLIRContext &Context) : Context(Context) {
  forwardDiagnostics(LLVM, Context);
}

Toolchain::~Toolchain() = default;

std::unique_ptr<Toolchain> Toolchain::create(mlir::MLIRContext &Context,
                                             StringRef Arch, StringRef Level,
                                             StringRef Native,
                                             bool ForThisProcessor) {
  std::unique_ptr<Toolchain> Tools(new Toolchain(Context));
  if (!Tools->succeeded(parseOptLevel(Level).moveInto(Tools->Level)))
    return nullptr;
  Tools->IsNative = !Native.empty();
  if (!Tools->IsNative)
    initializeTarget();
  auto Machine =
      Tools->IsNative
          ? createNativeMachine(Triple(Native), Tools->Level, ForThisProcessor)
          : createTargetMachine(Arch, getCodeGenLevel(Tools->Level));
  if (!Tools->succeeded(std::move(Machine).moveInto(Tools->Machine)))
    return nullptr;
  return Tools;
}

Error Toolchain::adopt(Module &M) const {
  if (Error Excess = checkLimits(M);
      Excess || LLVM.getDiagHandlerPtr()->HasErrors)
    return Excess;
  return IsNative ? adoptNativeTarget(M, *Machine) : adoptTarget(M, *Machine);
}

bool Toolchain::succeeded(Error Outcome, StringRef File) {
  if (!Outcome)
    return !LLVM.getDiagHandlerPtr()->HasErrors;
  (void)emitFileError(Context, File, toString(std::move(Outcome)));
  return false;
}

/// Gives the instructions of hand-written IR their positions in its text, so
/// that later errors have a line.
static void addPositions(Module &M, const AsmParserContext &Positions) {
  if (!M.debug_compile_units().empty())
    return;
  DIBuilder Builder(M);
  DIFile *File = Builder.createFile(M.getModuleIdentifier(), "");
  Builder.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C), File, "sbf",
                            /*isOptimized=*/true, "", 0, "",
                            DICompileUnit::NoDebug);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    unsigned Line =
        Positions.getFunctionLocation(&F).value_or(FileLocRange()).Start.Line +
        1;
    F.setSubprogram(Builder.createFunction(
        File, F.getName(), "", File, Line, Builder.createSubroutineType({}),
        Line, DINode::FlagZero, DISubprogram::SPFlagDefinition));
    for (Instruction &I : instructions(F)) {
      FileLoc Start = Positions.getInstructionLocation(&I)
                          .value_or(FileLocRange({Line - 1, 0}, {Line, 0}))
                          .Start;
      I.setDebugLoc(DILocation::get(M.getContext(), Start.Line + 1,
                                    Start.Col + 1, F.getSubprogram()));
    }
  }
  Builder.finalize();
}

std::unique_ptr<Module> Toolchain::parse(MemoryBufferRef Input) {
  StringRef Name = Input.getBufferIdentifier();
  // Without this a module that names no layout would align i64 to 4.
  auto ChooseLayout = [&](StringRef, StringRef Layout) {
    return Layout.empty()
               ? Machine->createDataLayout().getStringRepresentation()
               : Layout.str();
  };
  std::unique_ptr<Module> M;
  if (identify_magic(Input.getBuffer()) == file_magic::bitcode) {
    if (!succeeded(parseBitcodeFile(Input, LLVM, ParserCallbacks(ChooseLayout))
                       .moveInto(M),
                   Name))
      return nullptr;
  } else {
    if (failed(checkNesting(Context, Input, ";")))
      return nullptr;
    SMDiagnostic Problem;
    AsmParserContext Positions;
    M = parseAssembly(Input, Problem, LLVM, nullptr, ChooseLayout, &Positions);
    if (!M) {
      mlir::emitError(mlir::FileLineColLoc::get(&Context, Name,
                                                Problem.getLineNo(),
                                                Problem.getColumnNo() + 1),
                      Problem.getMessage());
      return nullptr;
    }
    addPositions(*M, Positions);
  }
  if (!succeeded(verify(*M), Name) || !succeeded(adopt(*M), Name))
    return nullptr;
  return M;
}

std::unique_ptr<Module> Toolchain::parseRust(MemoryBufferRef Library) {
  StringRef Name = Library.getBufferIdentifier();
  if (FromRust) {
    succeeded(createStringError("a program has one Cargo.toml; make this "
                                "crate a dependency of the first"),
              Name);
    return nullptr;
  }
  std::unique_ptr<Module> M;
  if (!succeeded(rust::readLibrary(Library, LLVM, *Machine).moveInto(M), Name))
    return nullptr;
  FromRust = M.get();
  return M;
}

std::unique_ptr<Module> Toolchain::lower(mlir::ModuleOp Source,
                                         bool EmitsDWARF) {
  StringRef LayoutName = mlir::LLVM::LLVMDialect::getDataLayoutAttrName();
  if (!Source->hasAttr(LayoutName) && !Source.getDataLayoutSpec())
    Source->setAttr(
        LayoutName,
        mlir::StringAttr::get(
            &Context, Machine->createDataLayout().getStringRepresentation()));
  std::unique_ptr<Module> M = exportToLLVM(Source, LLVM, EmitsDWARF);
  if (!M || !succeeded(verify(*M)) || !succeeded(adopt(*M)))
    return nullptr;
  return M;
}

std::unique_ptr<Module>
Toolchain::link(std::vector<std::unique_ptr<Module>> Modules) {
  if (Modules.empty()) {
    auto Empty = std::make_unique<Module>("program", LLVM);
    cantFail(adopt(*Empty));
    return Empty;
  }
  auto Parse = [&](MemoryBufferRef Text) { return parse(Text); };
  for (std::unique_ptr<Module> &Each : Modules)
    if (failed(foreign::addInlineBodies(*Each, Parse, Context)))
      return nullptr;
  if (failed(foreign::matchDefinitions(Modules, FromRust, Context)))
    return nullptr;
  for (const Module &Other : make_pointee_range(Modules))
    if (FromRust && &Other != FromRust && !rust::connectToC(*FromRust, Other))
      return nullptr;
  Linker Joiner(*Modules.front());
  for (std::unique_ptr<Module> &Next : drop_begin(Modules)) {
    for (const GlobalValue &Global : Next->global_values()) {
      const GlobalValue *Earlier =
          Modules.front()->getNamedValue(Global.getName());
      auto IsFinal = [](const GlobalValue &Symbol) {
        return Symbol.hasExternalLinkage() && !Symbol.isDeclaration();
      };
      if (!Earlier || !IsFinal(*Earlier) || !IsFinal(Global))
        continue;
      mlir::InFlightDiagnostic Error =
          mlir::emitError(findDefinition(Global, Context))
          << "duplicate symbol '" << Global.getName() << "'";
      Error.attachNote(findDefinition(*Earlier, Context))
          << "it is also defined here";
      return nullptr;
    }
    if (Joiner.linkInModule(std::move(Next)))
      return nullptr;
  }
  return std::move(Modules.front());
}

mlir::OwningOpRef<mlir::ModuleOp>
Toolchain::optimize(std::unique_ptr<Module> M, bool WholeProgram,
                    ArrayRef<std::string> Imports) {
  if (!succeeded(IsNative ? optimizeNative(*M, *Machine, Level)
                          : sbf::optimize(*M, *Machine,
                                          {Level, WholeProgram, Imports})))
    return nullptr;
  return importFromLLVM(std::move(M), Context);
}

std::optional<std::string> Toolchain::emit(Module &M, CodeGenFileType Kind) {
  if (IsNative)
    expandLibraryCalls(M);
  SmallString<0> Output;
  raw_svector_ostream Stream(Output);
  TargetLibraryInfoImpl NoLibrary(Machine->getTargetTriple());
  NoLibrary.disableAllFunctions();
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(NoLibrary));
  Machine->addPassesToEmitFile(Passes, Stream, nullptr, Kind,
                               /*DisableVerify=*/!shouldVerify());
  Passes.run(M);
  if (!succeeded(Error::success()))
    return std::nullopt;
  return std::string(Output);
}
