//===- SBFDirectives.cpp - Parses directives ------------------------------===//
//
// LLVM's parser knows the directives of every platform, and trusts its input
// not to ask for terabytes. Only those listed here reach it, with their counts
// checked first.
//
//===----------------------------------------------------------------------===//

#include "AsmParser/SBFSyntax.h"
#include "MCTargetDesc/SBFMCTargetDesc.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace llvm::SBF;

/// For the text of macros and the bytes of fills together. It leaves room to
/// generate the largest program.
constexpr uint64_t Budget = 64 << 20;
/// What one use of a macro counts for. LLVM searches through all earlier ones.
constexpr uint64_t ExpansionCost = 1024;
constexpr int64_t MaxAlignmentLog2 = 16, MaxFileNumber = 65535;

// clang-format off
constexpr StringLiteral StandardDirectives[] = {
    ".text", ".rodata", ".data", ".bss",
    ".section", ".pushsection", ".popsection", ".previous",
    ".globl", ".global", ".extern", ".weak", ".local", ".hidden", ".protected",
    ".type", ".size", ".comm", ".lcomm", ".equ", ".set", ".equiv",
    ".byte", ".short", ".half", ".word", ".int", ".long", ".quad",
    ".ascii", ".asciz", ".string", ".uleb128", ".sleb128",
    ".include", ".macro", ".endm", ".endmacro", ".exitm", ".purgem",
    ".irp", ".irpc", ".endr", ".error", ".warning",
    ".loc", ".ident", ".addrsig", ".addrsig_sym"};
// clang-format on

void SBF::skipToEnd(MCAsmParser &Parser) {
  const SourceMgr &Sources = Parser.getSourceManager();
  StringRef Text =
      Sources.getMemoryBuffer(Sources.getMainFileID())->getBuffer();
  Parser.getLexer().setBuffer(Text, Text.end());
}

DirectiveParser::DirectiveParser(MCAsmParser &Parser, StringRef Arch)
    : Parser(Parser), Arch(Arch),
      BuffersSeen(Parser.getSourceManager().getNumBuffers()) {
  Parser.addAliasForDirective(".half", ".short");
  Parser.addAliasForDirective(".word", ".short");
}

bool DirectiveParser::spend(SMLoc Loc, uint64_t Bytes) {
  Spent = SaturatingAdd(Spent, Bytes);
  if (Spent <= Budget)
    return false;
  skipToEnd(Parser);
  return Parser.Error(Loc, "the source expands to more than " +
                               Twine(Budget >> 20) +
                               " MiB, and a program has 10 MiB at most");
}

void DirectiveParser::checkExpansion() {
  const SourceMgr &Sources = Parser.getSourceManager();
  while (BuffersSeen < Sources.getNumBuffers())
    spend(Parser.getTok().getLoc(),
          Sources.getMemoryBuffer(++BuffersSeen)->getBufferSize() +
              ExpansionCost);
}

/// Reads the first argument, and puts it back as a number.
bool DirectiveParser::limitArgument(int64_t &Value, int64_t Limit) {
  StringRef Spelling = Parser.getTok().getString();
  SMLoc Loc = Parser.getTok().getLoc();
  if (Parser.parseAbsoluteExpression(Value))
    return true;
  if (Value < 0 || Value > Limit)
    return Parser.Error(Loc, "expected a number from 0 to " + Twine(Limit));
  Parser.getLexer().UnLex(AsmToken(AsmToken::Integer, Spelling, Value));
  return false;
}

/// LLVM writes out a whole `.rept` before it reads any of it.
bool DirectiveParser::limitRepetition(SMLoc Loc) {
  int64_t Count;
  if (limitArgument(Count, Budget))
    return true;
  const char *Start = Parser.getTok().getLoc().getPointer(), *End = Start;
  for (unsigned Depth = 1; Depth && *End; ++End)
    if (!std::strncmp(End, ".endr", 5))
      --Depth;
    else if (!std::strncmp(End, ".rep", 4) || !std::strncmp(End, ".irp", 4))
      ++Depth;
  uint64_t Size = Count * (End - Start);
  return Spent + Size > Budget && spend(Loc, Size);
}

/// `.zero count[, byte]`, or in slots `.fill count[, slot]`, as rbpf has it.
/// With three arguments the latter is GNU's `.fill count, size, value`.
bool DirectiveParser::parseFill(bool InSlots) {
  SMLoc Loc = Parser.getTok().getLoc();
  int64_t Count, Size = InSlots ? SlotSize : 1, Value = 0;
  if (Parser.parseAbsoluteExpression(Count) ||
      (Parser.parseOptionalToken(AsmToken::Comma) &&
       Parser.parseAbsoluteExpression(Value)))
    return true;
  if (InSlots && Parser.parseOptionalToken(AsmToken::Comma)) {
    Size = Value;
    if (Parser.parseAbsoluteExpression(Value))
      return true;
  }
  if (Parser.check(Count < 0, Loc, "the count is negative") ||
      Parser.check(Size < 1 || Size > 8, Loc, "expected a size from 1 to 8") ||
      Parser.check(!isIntN(8 * Size, Value) && !isUIntN(8 * Size, Value), Loc,
                   "the value does not fit its size") ||
      spend(Loc, SaturatingMultiply<uint64_t>(Count, Size)) ||
      Parser.parseEOL())
    return true;

  MCStreamer &Out = Parser.getStreamer();
  if (Value == 0)
    Out.emitZeros(Count * Size);
  else
    while (Count--)
      Out.emitIntValue(Value, Size);
  return false;
}

/// The same text means different things in different versions.
bool DirectiveParser::parseArch() {
  StringRef Name;
  SMLoc Loc = Parser.getTok().getLoc();
  return Parser.check(Parser.parseIdentifier(Name), Loc,
                      "expected a version, such as v3") ||
         Parser.check(Name != Arch, Loc,
                      "this code is for " + Name + ", but the program is for " +
                          Arch) ||
         Parser.parseEOL();
}

ParseStatus DirectiveParser::parse(AsmToken Directive) {
  StringRef Name = Directive.getString();
  SMLoc Loc = Directive.getLoc();
  if (Name == ".arch")
    return parseArch();
  if (is_contained({".zero", ".space", ".skip", ".fill"}, Name))
    return parseFill(/*InSlots=*/Name == ".fill");

  bool Failed;
  int64_t Value;
  if (Name == ".rept")
    Failed = limitRepetition(Loc);
  else if (Name == ".p2align")
    Failed = limitArgument(Value, MaxAlignmentLog2) || spend(Loc, 1 << Value);
  else if (Name == ".align" || Name == ".balign")
    Failed = limitArgument(Value, 1 << MaxAlignmentLog2) || spend(Loc, Value);
  else if (Name == ".file")
    Failed = Parser.getTok().is(AsmToken::Integer) &&
             limitArgument(Value, MaxFileNumber);
  else
    Failed = Parser.check(!is_contained(StandardDirectives, Name), Loc,
                          "unknown directive '" + Name + "'");
  return Failed || Parser.hasPendingError() ? ParseStatus::Failure
                                            : ParseStatus::NoMatch;
}
