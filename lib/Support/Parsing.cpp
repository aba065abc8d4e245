//===- Parsing.cpp - Reading IR that may be anything ----------------------===//

#include "Support/Parsing.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

constexpr size_t MaxNesting = 256;

/// The length of the string with which `Text` starts, but for its last quote.
static size_t measureString(StringRef Text) {
  size_t End = 1;
  while (End < Text.size() && Text[End] != '"' && Text[End] != '\n')
    End += Text[End] == '\\' ? 2 : 1;
  return End;
}

/// Where the bracket stands that is one too many, if any does.
static std::optional<size_t> findTooDeep(StringRef Text, StringRef Comment) {
  std::string Closers;
  for (size_t At = 0; At < Text.size(); ++At) {
    char Next = Text[At];
    if (Next == '"') {
      At += measureString(Text.substr(At));
    } else if (Next == Comment[0] && Text.substr(At).starts_with(Comment)) {
      At = std::min(Text.find_first_of("\r\n", At), Text.size());
    } else if (Next == '(' || Next == '[' || Next == '{' || Next == '<') {
      Closers += ")]}>"[StringRef("([{<").find(Next)];
      if (Closers.size() > MaxNesting)
        return At;
    } else if (Next == '>') {
      if (!Closers.empty() && Closers.back() == '>' && Text[At - 1] != '-')
        Closers.pop_back();
    } else if (Next == ')' || Next == ']' || Next == '}') {
      // This also drops each '<' that was a comparison.
      Closers.resize(std::min(Closers.rfind(Next), Closers.size()));
    }
  }
  return std::nullopt;
}

LogicalResult sbf::checkNesting(MLIRContext &Context,
                                llvm::MemoryBufferRef Text, StringRef Comment) {
  std::optional<size_t> At =
      isBytecode(Text) ? std::nullopt : findTooDeep(Text.getBuffer(), Comment);
  if (!At)
    return success();
  StringRef Before = Text.getBuffer().take_front(*At);
  return emitError(FileLineColLoc::get(&Context, Text.getBufferIdentifier(),
                                       Before.count('\n') + 1,
                                       *At - Before.rfind('\n')))
         << "brackets nest more than " << MaxNesting << " deep";
}

OwningOpRef<ModuleOp> sbf::parseModule(MLIRContext &Context,
                                       llvm::MemoryBufferRef Text) {
  if (failed(checkNesting(Context, Text)))
    return nullptr;
  llvm::SourceMgr Sources;
  Sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(
                                 Text.getBuffer(), Text.getBufferIdentifier()),
                             {});
  return parseSourceFile<ModuleOp>(Sources, &Context);
}
