# Describes how to compile and link against stock LLVM and MLIR.

# The packaged CMake targets lead to the 257 MB shared libraries. Given the
# archives instead, the linker takes only the members that we use.
file(GLOB LLVM_ARCHIVES ${LLVM_LIB_DIR}/libMLIR*.a ${LLVM_LIB_DIR}/libLLVM*.a
  ${LLVM_LIB_DIR}/liblld*.a)
list(FILTER LLVM_ARCHIVES EXCLUDE REGEX
  "Test|TableGen|Tblgen|BOLT|Exegesis|CAPI|Lsp|LSP|AMDGPU|Hexagon|SPIRV")
# By the names that they have without their development packages.
find_library(ZLIB_LIBRARY NAMES libz.so.1 z HINTS ${LLVM_LIB_DIR} REQUIRED)
find_library(ZSTD_LIBRARY NAMES libzstd.so.1 zstd HINTS ${LLVM_LIB_DIR} REQUIRED)
set(LLVM_SYSTEM_LIBRARIES ${ZLIB_LIBRARY} ${ZSTD_LIBRARY})

# NDEBUG is how the libraries were built, and it changes their headers.
add_compile_definitions(NDEBUG)
