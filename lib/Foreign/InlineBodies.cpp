//===- InlineBodies.cpp - Bodies that the author wrote in LLVM IR ---------===//
//
// Each body is parsed as a file of the Python file's name, in which it has the
// lines and columns that it has there. So errors and debug information need no
// translation.
//
//===----------------------------------------------------------------------===//

#include "Foreign/Attributes.h"
#include "Foreign/Foreign.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::foreign;

namespace {

class InlineBody {
public:
  InlineBody(Function &Declaration, mlir::MLIRContext &Context)
      : Declaration(Declaration), Context(Context), Body(get(BodyAttr)),
        Start(mlir::FileLineColLoc::get(&Context, get(FileAttr),
                                        getNumber(LineAttr),
                                        getNumber(ColumnAttr))) {
    get(NamesAttr).split(Names, ' ');
    // A backslash may have joined the first line to the quotes.
    IsWrittenOut = getNumber(EndLineAttr) >= Start.getLine() + Body.count('\n');
    FirstLine = IsWrittenOut ? getNumber(EndLineAttr) - Body.count('\n')
                             : Start.getLine();
  }

  mlir::LogicalResult define(Parser Parse);

private:
  StringRef get(StringRef Key) const {
    return Declaration.getFnAttribute(Key).getValueAsString();
  }
  unsigned getNumber(StringRef Key) const {
    return Declaration.getFnAttributeAsParsedInteger(Key);
  }
  std::string getText() const;
  std::unique_ptr<Module> parse(Parser Parse) const;

  Function &Declaration;
  mlir::MLIRContext &Context;
  StringRef Body;
  mlir::FileLineColLoc Start;
  SmallVector<StringRef> Names;
  bool IsWrittenOut;
  unsigned FirstLine;
};

} // namespace

std::string InlineBody::getText() const {
  std::string Text;
  raw_string_ostream Stream(Text);
  bool IsModule = Regex("^[ \t]*define[ \t]", Regex::Newline).match(Body);
  if (!IsModule) {
    Stream << "define " << *Declaration.getReturnType() << " @\"" << Names[0]
           << "\"(";
    interleaveComma(Declaration.args(), Stream, [&](const Argument &Each) {
      Stream << *Each.getType() << " %\"" << Names[Each.getArgNo() + 1] << '"';
    });
    Stream << ") {";
  }
  Stream << std::string(FirstLine - 1, '\n');
  if (FirstLine == Start.getLine())
    Stream.indent(Start.getColumn());
  Stream << Body << (IsModule ? "" : "\n}");
  return Text;
}

std::unique_ptr<Module> InlineBody::parse(Parser Parse) const {
  std::string Text = getText();
  unsigned LastLine = FirstLine + Body.count('\n');
  // An error that has no place within the string is put at its start.
  std::optional<std::pair<mlir::Location, std::string>> Problem;
  std::unique_ptr<Module> Parsed;
  {
    mlir::ScopedDiagnosticHandler Catcher(
        &Context, [&](mlir::Diagnostic &Said) {
          auto Where = dyn_cast<mlir::FileLineColLoc>(Said.getLocation());
          bool IsInside = IsWrittenOut && Where &&
                          Where.getLine() >= FirstLine &&
                          Where.getLine() <= LastLine;
          Problem.emplace(IsInside ? Where : Start, Said.str());
        });
    Parsed = Parse(MemoryBufferRef(Text, Start.getFilename()));
  }
  if (!Parsed && Problem)
    mlir::emitError(Problem->first, Problem->second);
  return Parsed;
}

mlir::LogicalResult InlineBody::define(Parser Parse) {
  std::unique_ptr<Module> Parsed = parse(Parse);
  if (!Parsed)
    return mlir::failure();
  Function *Definition = Parsed->getFunction(Names[0]);
  if (!Definition || Definition->isDeclaration() ||
      Definition->getFunctionType() != Declaration.getFunctionType()) {
    std::string Wanted;
    raw_string_ostream(Wanted) << *Declaration.getFunctionType();
    return mlir::emitError(Start) << "this IR must define '@" << Names[0]
                                  << "' with the type '" << Wanted << "'";
  }
  for (GlobalValue &Each : Parsed->global_values())
    if (!Each.isDeclaration() && !Each.hasAppendingLinkage())
      Each.setLinkage(GlobalValue::InternalLinkage);
  std::string Symbol = Declaration.getName().str();
  Definition->setName(Symbol);
  Definition->setLinkage(GlobalValue::ExternalLinkage);
  Definition->setCallingConv(CallingConv::C);
  Module &Into = *Declaration.getParent();
  if (Linker::linkModules(Into, std::move(Parsed)))
    return mlir::failure();
  Into.getFunction(Symbol)->setLinkage(GlobalValue::InternalLinkage);
  return mlir::success();
}

mlir::LogicalResult foreign::addInlineBodies(Module &Module, Parser Parse,
                                             mlir::MLIRContext &Context) {
  SmallVector<Function *> Declared;
  for (Function &Each : Module)
    if (Each.hasFnAttribute(BodyAttr))
      Declared.push_back(&Each);
  return mlir::success(all_of(Declared, [&](Function *Each) {
    return mlir::succeeded(InlineBody(*Each, Context).define(Parse));
  }));
}
