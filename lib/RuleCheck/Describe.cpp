//===- Describe.cpp - Says what a probe is, to people and to Python -------===//

#include "Probe.h"

#include "Dialect/Legalize/Transforms/Pieces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace sbf::check;
namespace json = llvm::json;

/// The parser forgets the names of values, so they are read from the file.
static std::string getName(const Field &Input) {
  if (auto Position = dyn_cast<FileLineColLoc>(Input.Loc))
    if (auto File = llvm::MemoryBuffer::getFile(Position.getFilename().str())) {
      StringRef Rest = (*File)->getBuffer();
      for (unsigned Line = 1; Line < Position.getLine(); ++Line)
        Rest = Rest.split('\n').second;
      Rest = Rest.substr(Position.getColumn() - 1);
      if (Rest.starts_with("%"))
        return Rest.substr(0, Rest.find_first_of(" :")).str();
    }
  return "operand";
}

static std::string describeShape(const Field &Input) {
  const auto &[Is, Number] = Input.Known;
  bool IsSmall = Number.getActiveBits() <= 16;
  std::string Text =
      (IsSmall ? "" : "0x") +
      llvm::toString(Number, IsSmall ? 10 : 16, /*Signed=*/false);
  // In the order of `Shape::Kind`.
  constexpr const char *Formats[] = {"",
                                     "{0} = {1}",
                                     "{0} zero-extended from i{1}",
                                     "{0} sign-extended from i{1}",
                                     "{0} <= {1}",
                                     "{0} >= {1}",
                                     "{0} within the mask {1}",
                                     "{0} with the bits {1} set"};
  return llvm::formatv(/*Validate=*/false, Formats[Is], getName(Input), Text);
}

std::string Probe::describe() const {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  Stream << "'" << Name << "' of type " << Signature;
  StringRef Separator = " with ";
  for (const Field &Input : Inputs)
    if (Input.Known.Is != Shape::Any)
      Stream << std::exchange(Separator, ", ") << describeShape(Input);
  return Text;
}

static json::Object describeField(const Field &F, std::string Name) {
  // In the order of `Shape::Kind`.
  constexpr const char *Shapes[] = {"any",     "constant", "zext", "sext",
                                    "at_most", "at_least", "and",  "or"};
  Type Lane = getElementTypeOrSelf(F.Type);
  auto Float = dyn_cast<FloatType>(Lane);
  uint64_t Bits = sbf::legalize::getBitCount(Lane);
  return json::Object{
      {"name", std::move(Name)},
      {"offset", F.Offset},
      {"bits", Bits},
      {"lanes", sbf::legalize::getBitCount(F.Type) / Bits},
      {"precision", Float ? Float.getFPMantissaWidth() : 0},
      {"is_address", F.IsAddress},
      {"shape", Shapes[F.Known.Is]},
      {"number", llvm::toString(F.Known.Number, 10, /*Signed=*/false)}};
}

json::Object Probe::describeRecord() const {
  json::Array In, Out;
  for (const Field &Input : Inputs)
    In.push_back(describeField(Input, getName(Input)));
  for (const Field &Output : Outputs)
    Out.push_back(describeField(
        Output, Outputs.size() == 1 ? "the result"
                                    : "result " + std::to_string(Out.size())));
  return json::Object{{"inputs", std::move(In)},
                      {"outputs", std::move(Out)},
                      {"memory", MemoryOffset},
                      {"size", getSize()}};
}
