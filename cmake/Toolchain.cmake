# Finds stock LLVM 22, names what is missing of it, and chooses its clang as the compiler.

function(sbf_llvm_config variable option)
  execute_process(COMMAND ${LLVM_CONFIG} ${option} OUTPUT_VARIABLE value
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${value} PARENT_SCOPE)
endfunction()

find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(LLVM_CONFIG)
  sbf_llvm_config(LLVM_VERSION --version)
  sbf_llvm_config(LLVM_PREFIX --prefix)
endif()

file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/packages.txt rows REGEX "^[^#]")
foreach(row ${rows})
  string(REGEX MATCH "(.*) (.*)" row ${row})
  set(package ${CMAKE_MATCH_1})
  if(NOT EXISTS "${LLVM_PREFIX}/${CMAKE_MATCH_2}" OR NOT LLVM_VERSION MATCHES "^22\\.")
    string(APPEND missing " ${package}")
  endif()
endforeach()
if(missing)
  unset(LLVM_CONFIG CACHE)
  message(FATAL_ERROR "Building sbf needs LLVM, MLIR, clang and lld 22. On Debian, run\n"
    "  sudo apt-get install${missing}\n"
    "Elsewhere, put the llvm-config of such an installation on the PATH.")
endif()

sbf_llvm_config(LLVM_BIN_DIR --bindir)
sbf_llvm_config(LLVM_INCLUDE_DIR --includedir)
sbf_llvm_config(LLVM_LIB_DIR --libdir)

# The precompiled headers and the sanitizers are set up for clang.
set(CMAKE_C_COMPILER ${LLVM_BIN_DIR}/clang CACHE FILEPATH "The C compiler")
set(CMAKE_CXX_COMPILER ${LLVM_BIN_DIR}/clang++ CACHE FILEPATH "The C++ compiler")

# With these settings, checkouts in different folders share objects.
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(CMAKE_CXX_COMPILER_LAUNCHER)
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR}
    CCACHE_NOHASHDIR=1 CCACHE_PCH_EXTSUM=1 CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime)
else()
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()
