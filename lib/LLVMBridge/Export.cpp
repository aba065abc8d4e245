//===- Export.cpp - The LLVM dialect and sbf ops to LLVM IR ---------------===//

#include "mlir/Target/LLVMIR/Export.h"
#include "Conversion/SBFToLLVM/SBFToLLVM.h"
#include "LLVMBridge/LLVMBridge.h"
#include "LLVMBridge/Switches.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::LLVM;

void sbf::normalizeUseOrder(Operation *Root) {
  // Setting an operand moves it to the front of its list.
  Root->walk([](Operation *Op) {
    for (OpOperand &Operand : Op->getOpOperands())
      Operand.set(Operand.get());
    for (BlockOperand &Successor : Op->getBlockOperands())
      Successor.set(Successor.get());
  });
}

static DIFileAttr getFile(FileLineColRange Position) {
  return DIFileAttr::get(Position.getContext(), Position.getFilename(), "");
}

/// LLVM keeps a location only inside a scope, which also names its file. The
/// upstream pass for this drops the file's folder, which diagnostics need.
static void addScopes(LLVMFuncOp Function, DICompileUnitAttr &Unit,
                      bool EmitsDWARF) {
  MLIRContext *Context = Function.getContext();
  Location Loc = Function.getLoc();
  auto Start = Loc->findInstanceOf<FileLineColRange>();
  if (Function.isExternal() || !Start ||
      Loc->findInstanceOf<FusedLocWith<DISubprogramAttr>>())
    return;

  auto CreateId = [&] { return DistinctAttr::create(UnitAttr::get(Context)); };
  DIFileAttr File = getFile(Start);
  if (!Unit)
    Unit = DICompileUnitAttr::get(CreateId(), llvm::dwarf::DW_LANG_C, File,
                                  StringAttr::get(Context, "sbf"),
                                  /*isOptimized=*/true,
                                  EmitsDWARF ? DIEmissionKind::Full
                                             : DIEmissionKind::None);
  // Lowering keeps the names of kernels apart from those of C.
  StringRef Name = Function.getName();
  Name.consume_front("kernel.");
  auto Scope = DISubprogramAttr::get(
      Context, CreateId(), Unit, File, StringAttr::get(Context, Name), {}, File,
      Start.getStartLine(), Start.getStartLine(), DISubprogramFlags::Definition,
      DISubroutineTypeAttr::get(Context, {}), {}, {});
  Function->setLoc(FusedLoc::get({Loc}, Scope, Context));

  Function.getBody().walk([&](Operation *Op) {
    auto Position = Op->getLoc()->findInstanceOf<FileLineColRange>();
    if (!Position)
      Position = Start;
    Location Point =
        FileLineColLoc::get(Position.getFilename(), Position.getStartLine(),
                            Position.getStartColumn());
    if (Position.getFilename() != Start.getFilename())
      Point = FusedLoc::get(
          {Point}, DILexicalBlockFileAttr::get(Scope, getFile(Position), 0),
          Context);
    Op->setLoc(Point);
    llvm::TypeSwitch<Operation *>(Op).Case<DbgValueOp, DbgDeclareOp>(
        [&](auto Record) {
          DILocalVariableAttr Old = Record.getVarInfo();
          Record.setVarInfoAttr(DILocalVariableAttr::get(
              Context, Scope, Old.getName(), File, Old.getLine(), Old.getArg(),
              0, Old.getType(), Old.getFlags()));
        });
  });
}

/// For assembly without a result, the exporter gives each operand's attributes
/// to the one before it.
static void shiftOperandAttributes(InlineAsmOp Assembly) {
  ArrayAttr Old = Assembly.getOperandAttrsAttr();
  if (Assembly.getRes() || !Old || Old.size() > Assembly->getNumOperands())
    return;
  SmallVector<Attribute> New = {DictionaryAttr::get(Assembly.getContext())};
  llvm::append_range(New, Old);
  Assembly.setOperandAttrsAttr(ArrayAttr::get(Assembly.getContext(), New));
}

std::unique_ptr<llvm::Module> sbf::exportToLLVM(ModuleOp Module,
                                                llvm::LLVMContext &Context,
                                                bool EmitsDWARF) {
  Module.getContext()->loadDialect<LLVMDialect>();
  if (failed(lowerSBFOps(Module)))
    return nullptr;
  expandWideSwitches(Module);
  DICompileUnitAttr Unit;
  for (auto Function : Module.getOps<LLVMFuncOp>())
    addScopes(Function, Unit, EmitsDWARF);
  Module.walk(shiftOperandAttributes);
  normalizeUseOrder(Module);
  std::unique_ptr<llvm::Module> Exported = translateModuleToLLVMIR(
      Module, Context, "program", /*disableVerification=*/true);
  if (Exported)
    locateInlineAssembly(*Exported);
  return Exported;
}
