//===- Sources.cpp - The files that inputs bring in -----------------------===//

#include "Support/Sources.h"

#include "Support/Resources.h"

#include <optional>

/// Not a pointer to a frame, which a crash that is recovered from would leave.
static thread_local std::optional<std::vector<std::string>> Noted;

void sbf::noteSource(llvm::StringRef Path) {
  if (Noted && !Path.starts_with(getResourcePath("")))
    Noted->push_back(Path.str());
}

std::vector<std::string> sbf::collectSources(llvm::function_ref<void()> Build) {
  Noted.emplace();
  Build();
  return std::exchange(Noted, std::nullopt)
      .value_or(std::vector<std::string>());
}
