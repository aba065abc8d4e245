//===- Plugins.cpp - Passes and dialects from other libraries -------------===//

#include "Driver/Plugins.h"

#include "Diagnostics.h"
#include "Driver/Registration.h"
#include "Support/Resources.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

#include <mutex>

using namespace mlir;

static std::mutex Lock;

static std::vector<DialectPlugin> &getDialectPlugins() {
  static std::vector<DialectPlugin> Plugins;
  return Plugins;
}

LogicalResult sbf::loadPlugin(MLIRContext &Context, const std::string &Path) {
  registerPasses();
  // Python loads libSBF privately. A plugin would then keep its own copy of
  // each template's static data, by whose address MLIR and LLVM tell types.
  llvm::sys::DynamicLibrary::LoadLibraryPermanently(
      getResourcePath("../libSBF.so").c_str());

  llvm::Expected<PassPlugin> Passes = PassPlugin::load(Path);
  std::optional<DialectPlugin> Dialects =
      llvm::expectedToOptional(DialectPlugin::load(Path));
  if (!Passes && !Dialects)
    return emitFileError(Context, Path, toString(Passes.takeError()));

  std::lock_guard<std::mutex> Held(Lock);
  if (auto Found = llvm::expectedToOptional(std::move(Passes)))
    Found->registerPassRegistryCallbacks();
  if (Dialects)
    getDialectPlugins().push_back(std::move(*Dialects));
  return success();
}

void sbf::registerPluginDialects(DialectRegistry &Registry) {
  std::lock_guard<std::mutex> Held(Lock);
  for (const DialectPlugin &Plugin : getDialectPlugins())
    Plugin.registerDialectRegistryCallbacks(Registry);
}
