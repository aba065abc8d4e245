// Fallbacks that keep the library linking until these parts are written.
#include "Linker/Linker.h"
#include "Target/SBF/SBF.h"
#include "llvm/Target/TargetMachine.h"
#define WEAK __attribute__((weak))
WEAK char sbf::LinkError::ID;
WEAK llvm::Expected<std::string>
sbf::link(llvm::ArrayRef<llvm::MemoryBufferRef>, const LinkOptions &) {
  return llvm::createStringError("no linker yet");
}
WEAK void sbf::initializeTarget() {}
WEAK llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
sbf::createTargetMachine(llvm::StringRef, llvm::CodeGenOptLevel) {
  return llvm::createStringError("no back end yet");
}
WEAK bool sbf::archHasFeature(llvm::StringRef, llvm::StringRef) {
  return false;
}
WEAK std::vector<std::string> sbf::getArchNames() { return {}; }
