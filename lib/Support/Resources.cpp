//===- Resources.cpp - Data files that come with the compiler -------------===//

#include "Support/Resources.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace llvm;

static std::string findLibraryDirectory() {
  Dl_info Library{};
  dladdr(reinterpret_cast<void *>(&findLibraryDirectory), &Library);
  SmallString<256> Path;
  if (sys::fs::real_path(Library.dli_fname, Path))
    Path = Library.dli_fname;
  return sys::path::parent_path(Path).str();
}

// Found at load time, since the library's name may be relative to a working
// directory that later changes.
static const std::string LibraryDirectory = findLibraryDirectory();

std::string sbf::getResourcePath(const Twine &Name) {
  return (LibraryDirectory + "/share/" + Name).str();
}
