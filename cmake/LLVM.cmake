# Finds stock LLVM and MLIR 22 and describes how to compile and link against them.

find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED)

function(sbf_llvm_config variable option)
  execute_process(COMMAND ${LLVM_CONFIG} ${option} OUTPUT_VARIABLE value
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${value} PARENT_SCOPE)
endfunction()

sbf_llvm_config(LLVM_VERSION --version)
if(NOT LLVM_VERSION MATCHES "^22\\.")
  message(FATAL_ERROR "sbf needs LLVM 22, but ${LLVM_CONFIG} is ${LLVM_VERSION}")
endif()
sbf_llvm_config(LLVM_BIN_DIR --bindir)
sbf_llvm_config(LLVM_INCLUDE_DIR --includedir)
sbf_llvm_config(LLVM_LIB_DIR --libdir)

# The packaged CMake targets lead to the 257 MB shared libraries. Given the
# archives instead, the linker takes only the members that we use.
file(GLOB LLVM_ARCHIVES ${LLVM_LIB_DIR}/libMLIR*.a ${LLVM_LIB_DIR}/libLLVM*.a)
list(FILTER LLVM_ARCHIVES EXCLUDE REGEX
  "Test|TableGen|Tblgen|BOLT|Exegesis|CAPI|Lsp|LSP|AMDGPU|Hexagon|SPIRV")
# By the names that they have without their development packages.
find_library(ZLIB_LIBRARY NAMES libz.so.1 z HINTS ${LLVM_LIB_DIR} REQUIRED)
find_library(ZSTD_LIBRARY NAMES libzstd.so.1 zstd HINTS ${LLVM_LIB_DIR} REQUIRED)
set(LLVM_SYSTEM_LIBRARIES ${ZLIB_LIBRARY} ${ZSTD_LIBRARY})

# NDEBUG is how the libraries were built, and it changes their headers.
add_compile_definitions(NDEBUG)
