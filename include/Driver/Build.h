//===- Build.h - From input files to a program ------------------*- C++ -*-===//

#ifndef SBF_DRIVER_BUILD_H
#define SBF_DRIVER_BUILD_H

#include "Driver/Session.h"
#include "Native/Thunks.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

#include <optional>
#include <string>
#include <vector>

namespace sbf {

/// The options of `sbf build`.
struct BuildOptions {
  /// "sbf", "host", "wasm32" or a triple.
  std::string Target = "sbf";
  /// For "host". If empty, this machine's.
  std::string Triple;
  /// If given, the output is an object for this very processor, to be loaded.
  std::optional<ThunkOptions> Thunk;
  /// If empty, the version that an assembly file names, or else v3.
  std::string Arch;
  /// "0", "2" or "s".
  std::string Level = "2";
  /// The stage to stop after, or empty for a program.
  std::string Emit;
  /// Whether a program gets a side file of DWARF, an object gets DWARF, and IR
  /// is printed with its locations.
  bool Debug = false;
  /// Whether that DWARF describes variables and types, and not only lines.
  bool DebugVariables = true;
  /// Whether a kernel that fails logs the lines that led there.
  bool LogErrors = false;
  /// Whether the program logs each line of Python and C that it runs.
  bool Coverage = false;
  /// Whether each rule that fires leaves a note.
  bool TraceRules = false;
  std::vector<std::string> IncludeDirs, Defines, Rules;
  /// The file names of the shared libraries that one for the host depends on.
  std::vector<std::string> Libraries;
};

/// The stages that `BuildOptions::Emit` can name, in order.
llvm::ArrayRef<llvm::StringLiteral> getStageNames();

/// A file, and for Python the module that the front end has made of it.
struct BuildInput {
  std::string Path;
  mlir::OwningOpRef<mlir::ModuleOp> Module;
  /// For a Cargo.toml, the archive of bitcode that cargo has made of it.
  llvm::StringRef RustLibrary = {};
};

/// The key by which a log names a file, the file, and a line of it.
using Counter = std::tuple<uint64_t, std::string, unsigned>;

struct BuildOutput {
  std::string Contents;
  /// The entry kernel's arguments, result and errors as JSON, if there is one.
  std::string Interface;
  /// The side file of a program that was built with `Debug`.
  std::string DebugFile;
  /// The Anchor IDL as JSON, if an input declares a program.
  std::string IDL;
  /// The headers, included assembly and rule files that were read.
  std::vector<std::string> Sources;
  /// The lines that a build with `Coverage` counts.
  std::vector<Counter> Counters;
  /// For a linked wasm32 module: the ES module around it, and its types.
  std::string JavaScript, TypeScript;
  /// For a thunk: how much stack its variables may need.
  uint64_t StackSize = 0;
};

/// The triple that the options ask for, which is empty for SBF. Gives nothing
/// after reporting an error.
std::optional<llvm::Triple> getTriple(Session &Current,
                                      const BuildOptions &Options);

std::optional<BuildOutput> build(Session &Current,
                                 std::vector<BuildInput> Inputs,
                                 const BuildOptions &Options);

} // namespace sbf

#endif // SBF_DRIVER_BUILD_H
