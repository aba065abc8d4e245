file(GLOB sources CONFIGURE_DEPENDS *.cpp)

# lld registers every back end of LLVM. Stand-ins keep the unused ones out of libSBF.
sbf_llvm_config(unused --targets-built)
separate_arguments(unused)
list(REMOVE_ITEM unused AArch64 WebAssembly X86)
foreach(target ${unused})
  foreach(part Target TargetInfo TargetMC AsmPrinter AsmParser)
    string(APPEND stand_ins "extern \"C\" void LLVMInitialize${target}${part}() {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT UnusedTargets.cpp CONTENT "${stand_ins}")

sbf_library(SBFNative PCH llvm ${sources} ${CMAKE_CURRENT_BINARY_DIR}/UnusedTargets.cpp)
# See Link.cpp.
target_link_options(SBF PRIVATE LINKER:--wrap=_ZN4llvm2cl25ResetAllOptionOccurrencesEv)
