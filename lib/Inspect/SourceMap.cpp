//===- SourceMap.cpp - From addresses to source positions -----------------===//

#include "SourceMap.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace sbf;
using namespace sbf::inspect;

SourceMap::SourceMap() = default;
SourceMap::~SourceMap() = default;

/// A side file holds a copy of the code that it describes.
static bool describes(const object::ObjectFile &Debug, const Image &Program,
                      uint64_t &Address) {
  StringRef Code = Program.Text.Bytes;
  if (!Program.Arch.StrictELF)
    Code = Program.getBytes().substr(Program.findSection(".text")->sh_offset,
                                     Code.size());
  for (object::SectionRef Section : Debug.sections())
    if (Section.isText()) {
      Address = Section.getAddress();
      return expectedToOptional(Section.getContents()) == Code;
    }
  return false;
}

Expected<Image> SourceMap::open(StringRef File, StringRef Debug) {
  Expected<Image> Program = readImage(File);
  if (Program)
    if (Error Failure = readDWARF(*Program, Debug))
      return Failure;
  return Program;
}

Error SourceMap::readDWARF(Image &Program, StringRef Debug) {
  bool IsSeparate = !Debug.empty();
  if (Program.isObject() ||
      (!IsSeparate && !Program.findSection(".debug_line")))
    return Error::success();
  Object =
      expectedToOptional(object::ObjectFile::createELFObjectFile(
                             {IsSeparate ? Debug : Program.getBytes(), ""}))
          .value_or(nullptr);
  const auto *File =
      dyn_cast_if_present<object::ELF64LEObjectFile>(Object.get());
  uint64_t Address;
  if (!File || !describes(*File, Program, Address))
    return IsSeparate ? refuse("the debug file describes another program; "
                               "build again with -g, or remove it")
                      : Error::success();
  Bias = Program.Text.Address - Address;
  if (IsSeparate)
    addSymbols(Program, File->getELFFile(), Bias);
  // A compressed section says itself how much memory it should get.
  if (none_of(File->sections(), std::mem_fn(&object::SectionRef::isCompressed)))
    Context = DWARFContext::create(
        *File, DWARFContext::ProcessDebugRelocations::Ignore, nullptr, "",
        consumeError, consumeError);
  return Error::success();
}

std::vector<SourceFrame> SourceMap::find(uint64_t Address) const {
  if (!Context)
    return {};
  DIInliningInfo Chain = Context->getInliningInfoForAddress(
      {Address - Bias},
      {DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath,
       DINameKind::ShortName});
  std::vector<SourceFrame> Frames;
  for (uint32_t Index = 0; Index < Chain.getNumberOfFrames(); ++Index) {
    const DILineInfo &Frame = Chain.getFrame(Index);
    auto Known = [](const std::string &Text) {
      return Text == DILineInfo::BadString ? "" : Text;
    };
    Frames.push_back(
        {Known(Frame.FunctionName),
         sys::path::remove_leading_dotslash(Known(Frame.FileName)).str(),
         Frame.Line, Frame.Column});
  }
  return Frames;
}

Expected<std::vector<std::vector<SourceFrame>>>
sbf::findSources(StringRef File, StringRef Debug,
                 ArrayRef<uint64_t> Addresses) {
  SourceMap Sources;
  Expected<Image> Program = Sources.open(File, Debug);
  if (!Program)
    return Program.takeError();
  std::vector<std::vector<SourceFrame>> Found;
  for (uint64_t Address : Addresses) {
    std::vector<SourceFrame> &Frames =
        Found.emplace_back(Sources.find(Address));
    if (Frames.empty())
      Frames.emplace_back();
    if (auto After = Program->Symbols.upper_bound(Address);
        Frames.back().Function.empty() && After != Program->Symbols.begin())
      Frames.back().Function = std::prev(After)->second.Name;
  }
  return Found;
}
