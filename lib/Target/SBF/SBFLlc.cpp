//===- SBFLlc.cpp - A small llc for the back end's tests ------------------===//
//
// Reads LLVM IR or MIR, and writes assembly, an object or MIR. LLVM's own
// options, such as -stop-after and -verify-machineinstrs, work as in llc.
// A file that ends in .s is assembled.
//
//===----------------------------------------------------------------------===//

#include "Target/SBF/Assembler.h"
#include "Target/SBF/SBF.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Target/TargetLoweringObjectFile.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

/// Exists only while the tool runs, so that other tools lack these options.
struct Options {
  cl::opt<std::string> Input{cl::Positional, cl::desc("<input>"),
                             cl::init("-")};
  cl::opt<std::string> Output{"o", cl::desc("Output file"), cl::init("-")};
  cl::opt<std::string> Arch{"mcpu", cl::desc("SBPF version"), cl::init("v3")};
  cl::opt<unsigned> Level{"O", cl::desc("0 or 2"), cl::Prefix, cl::init(2)};
  cl::opt<CodeGenFileType> FileType{
      "filetype", cl::desc("What to write"),
      cl::init(CodeGenFileType::AssemblyFile),
      cl::values(clEnumValN(CodeGenFileType::AssemblyFile, "asm", "Assembly"),
                 clEnumValN(CodeGenFileType::ObjectFile, "obj", "An object"))};
  cl::opt<bool> ShowEncoding{"show-encoding",
                             cl::desc("Print instructions' bytes")};
  cl::list<std::string> Passes{"run-pass", cl::CommaSeparated,
                               cl::desc("Run only these passes, on MIR")};
};

struct PrintDiagnostics : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
        Remark && !Remark->isEnabled())
      return true;
    DiagnosticPrinterRawOStream Printer(errs());
    errs() << LLVMContext::getDiagnosticMessagePrefix(Info.getSeverity())
           << ": ";
    Info.print(Printer);
    errs() << '\n';
    return true;
  }
};

} // namespace

static Error addNamedPasses(ArrayRef<std::string> Names, TargetMachine &TM,
                            legacy::PassManager &PM,
                            MachineModuleInfoWrapperPass *Functions,
                            raw_ostream &OS) {
  TargetPassConfig *Config = TM.createPassConfig(PM);
  PM.add(Config);
  PM.add(Functions);
  for (const std::string &Name : Names) {
    const PassInfo *Info = PassRegistry::getPassRegistry()->getPassInfo(Name);
    if (!Info)
      return createStringError("unknown pass '" + Name + "'");
    PM.add(Info->createPass());
    PM.add(createMachineVerifierPass("after " + Name));
  }
  Config->setInitialized();
  PM.add(createPrintMIRPass(OS));
  TM.getObjFileLowering()->Initialize(Functions->getMMI().getContext(), TM);
  return Error::success();
}

static Error compile(const Options &Opts, std::unique_ptr<MemoryBuffer> Input,
                     TargetMachine &TM, raw_pwrite_stream &OS) {
  LLVMContext Ctx;
  Ctx.setDiagnosticHandler(std::make_unique<PrintDiagnostics>());
  auto ForceLayout = [&](StringRef, StringRef) {
    return TM.createDataLayout().getStringRepresentation();
  };
  std::unique_ptr<MIRParser> MIR;
  std::unique_ptr<Module> M;
  if (StringRef(Opts.Input).ends_with(".mir")) {
    MIR = createMIRParser(std::move(Input), Ctx);
    M = MIR->parseIRModule(ForceLayout);
  } else {
    SMDiagnostic Problem;
    M = parseIR(*Input, Problem, Ctx, ParserCallbacks(ForceLayout));
    if (!M)
      Problem.print(nullptr, errs());
  }
  if (!M || verifyModule(*M, &errs()))
    return createStringError("invalid input");
  M->setTargetTriple(TM.getTargetTriple());

  legacy::PassManager PM;
  TargetLibraryInfoImpl Library(TM.getTargetTriple());
  Library.disableAllFunctions();
  PM.add(new TargetLibraryInfoWrapperPass(Library));
  auto *Functions = new MachineModuleInfoWrapperPass(&TM);
  if (Opts.Passes.empty())
    TM.addPassesToEmitFile(PM, OS, nullptr, Opts.FileType, true, Functions);
  else if (Error Failure = addNamedPasses(Opts.Passes, TM, PM, Functions, OS))
    return Failure;
  if (MIR && MIR->parseMachineFunctions(*M, Functions->getMMI()))
    return createStringError("invalid input");
  PM.run(*M);
  return Ctx.getDiagHandlerPtr()->HasErrors
             ? createStringError("compilation failed")
             : Error::success();
}

static Error assemble(const Options &Opts, MemoryBufferRef Input,
                      raw_ostream &OS) {
  sbf::AssemblerOptions Chosen;
  Chosen.Arch = Opts.Arch;
  Chosen.ShowsEncodings = Opts.FileType == CodeGenFileType::AssemblyFile;
  sbf::Assembly Result = sbf::assemble(Input, Chosen);
  for (const auto &[Where, Kind, Text] : Result.Messages)
    errs() << Where.File << ':' << Where.Line << ':' << Where.Column
           << (Kind == SourceMgr::DK_Error ? ": error: " : ": warning: ")
           << Text << '\n';
  if (!Result.Object)
    return createStringError("assembly failed");
  OS << *Result.Object;
  return Error::success();
}

static Error run(const Options &Opts) {
  auto TM = sbf::createTargetMachine(
      Opts.Arch, Opts.Level ? CodeGenOptLevel::Default : CodeGenOptLevel::None);
  if (!TM)
    return TM.takeError();
  (*TM)->Options.MCOptions.ShowMCEncoding = Opts.ShowEncoding;
  auto Input = MemoryBuffer::getFileOrSTDIN(Opts.Input);
  if (!Input)
    return createFileError(Opts.Input, Input.getError());

  SmallString<0> Result;
  raw_svector_ostream OS(Result);
  if (Error Failure = StringRef(Opts.Input).ends_with(".s")
                          ? assemble(Opts, **Input, OS)
                          : compile(Opts, std::move(*Input), **TM, OS))
    return Failure;
  return writeToOutput(Opts.Output, [&](raw_ostream &File) {
    File << Result;
    return Error::success();
  });
}

int sbf::runLlc(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  initializeTarget();
  Options Opts;
  cl::ParseCommandLineOptions(Argc, Argv, "SBF code generator\n");
  Error Failure = run(Opts);
  if (!Failure)
    return 0;
  errs() << toString(std::move(Failure)) << '\n';
  return 1;
}
