//===- LLVMOptions.h - Settings that LLVM keeps in globals ------*- C++ -*-===//

#ifndef SBF_SUPPORT_LLVMOPTIONS_H
#define SBF_SUPPORT_LLVMOPTIONS_H

namespace sbf {

/// Sets the options that no pass or target hook reaches. Every build calls this
/// first, so none sees them change. They belong to libSBF's own copy of LLVM,
/// and no other in the process.
void setLLVMOptions();

} // namespace sbf

#endif // SBF_SUPPORT_LLVMOPTIONS_H
