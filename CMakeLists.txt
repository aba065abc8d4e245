cmake_minimum_required(VERSION 3.25)

include(cmake/Toolchain.cmake)
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(sbf VERSION ${version} LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE -O2)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# The Python package holds the library and its data, so that it works wherever
# it is copied.
set(SBF_PACKAGE_DIR ${PROJECT_BINARY_DIR}/python/sbf)
set(SBF_RESOURCE_DIR ${SBF_PACKAGE_DIR}/share)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${SBF_PACKAGE_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/LLVM.cmake)
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  include(cmake/Sanitizers.cmake)
endif()
include(cmake/SBF.cmake)

sbf_add_subdirectories(include)
sbf_add_subdirectories(lib)
sbf_add_subdirectories(runtime)
sbf_add_subdirectories(tools)
add_subdirectory(python)

file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS rules/*.mlir)
sbf_resource(rules rules ${rule_files})

include(cmake/Install.cmake)
