//===- Diagnostics.cpp - LLVM's diagnostics and positions, for MLIR -------===//

#include "mlir/IR/Diagnostics.h"
#include "LLVMBridge/LLVMBridge.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace {

struct Forwarder final : DiagnosticHandler {
  explicit Forwarder(mlir::MLIRContext &Context) : Context(Context) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() != DS_Error && Info.getSeverity() != DS_Warning)
      return true;
    mlir::Location Loc = mlir::UnknownLoc::get(&Context);
    std::string Message;
    if (const auto *Unsupported = dyn_cast<DiagnosticInfoUnsupported>(&Info)) {
      Message = Unsupported->getMessage().str();
      DiagnosticLocation Position = Unsupported->getLocation();
      if (!Position.isValid() || !Position.getLine())
        Position = Unsupported->getFunction().getSubprogram();
      if (Position.isValid())
        Loc =
            mlir::FileLineColLoc::get(&Context, Position.getRelativePath(),
                                      Position.getLine(), Position.getColumn());
    } else if (const auto *Assembly = dyn_cast<DiagnosticInfoSrcMgr>(&Info)) {
      const SMDiagnostic &Report = Assembly->getSMDiag();
      Message = Report.getMessage().str();
      if (StringRef Line = Report.getLineContents().trim(); !Line.empty())
        Message += (", in '" + Line + "'").str();
      Loc = readCookie(Assembly->getLocCookie());
    } else if (const auto *Operand = dyn_cast<DiagnosticInfoInlineAsm>(&Info)) {
      Message = Operand->getMsgStr().str();
      Loc = readCookie(Operand->getLocCookie());
    } else {
      raw_string_ostream Stream(Message);
      DiagnosticPrinterRawOStream Printer(Stream);
      Info.print(Printer);
    }
    if (Info.getSeverity() == DS_Error)
      mlir::emitError(Loc, StringRef(Message).rtrim());
    else
      mlir::emitWarning(Loc, StringRef(Message).rtrim());
    return true;
  }

  mlir::Location readCookie(uint64_t Cookie) const {
    const auto *Position = bit_cast<const DILocation *>(Cookie);
    if (!Position)
      return mlir::UnknownLoc::get(&Context);
    return mlir::FileLineColLoc::get(&Context, Position->getFilename(),
                                     Position->getLine(),
                                     Position->getColumn());
  }

  mlir::MLIRContext &Context;
};

} // namespace

void sbf::forwardDiagnostics(LLVMContext &From, mlir::MLIRContext &To) {
  From.setDiagnosticHandler(std::make_unique<Forwarder>(To));
}

// LLVM gives back one number for each piece of assembly, and a location lives
// as long as its context.
void sbf::locateInlineAssembly(Module &Module) {
  LLVMContext &Context = Module.getContext();
  for (Function &Caller : Module)
    for (Instruction &Next : instructions(Caller))
      if (auto *Call = dyn_cast<CallBase>(&Next); Call && Call->isInlineAsm()) {
        auto *Cookie =
            ConstantInt::get(Type::getInt64Ty(Context),
                             bit_cast<uint64_t>(Call->getDebugLoc().get()));
        Call->setMetadata(
            "srcloc", MDNode::get(Context, ConstantAsMetadata::get(Cookie)));
      }
}

mlir::Location sbf::findDefinition(const GlobalValue &Global,
                                   mlir::MLIRContext &Context) {
  const auto *Code = dyn_cast<Function>(&Global);
  if (const DISubprogram *Scope = Code ? Code->getSubprogram() : nullptr)
    return mlir::FileLineColLoc::get(&Context, Scope->getFilename(),
                                     Scope->getLine(), 1);
  return mlir::FileLineColLoc::get(
      &Context, Global.getParent()->getModuleIdentifier(), 1, 1);
}

mlir::Location sbf::findUse(const Module &Module, StringRef Symbol,
                            mlir::MLIRContext &Context) {
  // A use may go through constant expressions and tables.
  SmallPtrSet<const Value *, 16> Users;
  SmallVector<const Value *> Pending;
  const GlobalValue *Global = Module.getNamedValue(Symbol);
  if (Global)
    Pending.push_back(Global);
  while (!Pending.empty())
    for (const User *Next : Pending.pop_back_val()->users())
      if (Users.insert(Next).second && isa<Constant>(Next))
        Pending.push_back(Next);

  const Function *Nearest = dyn_cast_if_present<Function>(Global);
  for (const Function &Caller : Module)
    for (const Instruction &Use : instructions(Caller)) {
      if (!Users.contains(&Use))
        continue;
      if (const DILocation *Position = Use.getDebugLoc();
          Position && Position->getLine())
        return mlir::FileLineColLoc::get(&Context, Position->getFilename(),
                                         Position->getLine(),
                                         Position->getColumn());
      if (!Nearest || !Nearest->getSubprogram())
        Nearest = &Caller;
    }
  if (Nearest && Nearest->getSubprogram())
    return findDefinition(*Nearest, Context);
  return mlir::UnknownLoc::get(&Context);
}
