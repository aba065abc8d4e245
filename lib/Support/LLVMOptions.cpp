//===- LLVMOptions.cpp - Settings that LLVM keeps in globals --------------===//

#include "Support/LLVMOptions.h"

#include "llvm/Support/CommandLine.h"

#include <mutex>

using namespace llvm;

template <typename T>
static void setDefault(StringRef Name, T Value) {
  auto *Option = static_cast<cl::opt<T> *>(cl::getRegisteredOptions()[Name]);
  if (!Option->getNumOccurrences())
    Option->setValue(Value);
}

void sbf::setLLVMOptions() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    // LLVM hardly inlines where control gets under 2% of the time, and behind a
    // dispatch that is everywhere.
    setDefault("cold-callsite-rel-freq", 0);
    // With a block on every edge to a phi, copies there must be joined first.
    setDefault("join-splitedges", true);
  });
}
