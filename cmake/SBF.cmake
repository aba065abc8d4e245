# The functions with which each directory adds its part to the build.

# The stable_sort of libstdc++ 12 uses a function that it has itself deprecated.
add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-deprecated-declarations)
add_link_options(-fuse-ld=lld)
include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIR})

# All of our C++, with the parts of LLVM and MLIR that it uses.
add_library(SBF SHARED)
target_link_libraries(SBF PRIVATE
  -Wl,--start-group ${LLVM_ARCHIVES} -Wl,--end-group ${LLVM_SYSTEM_LIBRARIES})
target_link_options(SBF PRIVATE
  LINKER:-Bsymbolic,--no-undefined,--gc-sections,-z,pack-relative-relocs
  $<$<CONFIG:Release>:LINKER:--strip-debug>)

# Stands for every generated header.
add_custom_target(sbf-generated)

# Adds every directory below `root` that has a CMakeLists.txt.
function(sbf_add_subdirectories root)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${root}/CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH directory)
    add_subdirectory(${directory})
  endforeach()
endfunction()

# Makes `parent` build `file`, which a custom command of this directory writes.
function(sbf_build_with parent file)
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_BINARY_DIR} OUTPUT_VARIABLE name)
  string(MAKE_C_IDENTIFIER ${name} name)
  add_custom_target(${name} DEPENDS ${file})
  add_dependencies(${parent} ${name})
endfunction()

# sbf_tablegen(mlir|llvm INPUT.td OUTPUT.inc FLAG... [DEPENDS GENERATED.td...]
#               [BYPRODUCTS FILE.inc...])
# OUTPUT lands in this directory's twin in the build tree: below include/, it is
# included like the headers beside INPUT.
function(sbf_tablegen project input output)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "DEPENDS;BYPRODUCTS")
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${output})
  add_custom_command(OUTPUT ${path} BYPRODUCTS ${arg_BYPRODUCTS}
    COMMAND ${LLVM_BIN_DIR}/${project}-tblgen ${arg_UNPARSED_ARGUMENTS}
      ${CMAKE_CURRENT_SOURCE_DIR}/${input} -I ${PROJECT_BINARY_DIR}/include
      -I ${CMAKE_CURRENT_SOURCE_DIR} -I ${PROJECT_SOURCE_DIR}/include -I ${LLVM_INCLUDE_DIR}
      --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${input} ${arg_DEPENDS} DEPFILE ${path}.d VERBATIM)
  sbf_build_with(sbf-generated ${path})
endfunction()

# A precompiled header makes most files several times cheaper to compile.
function(sbf_precompile name)
  set(header ${PROJECT_SOURCE_DIR}/cmake/precompiled/${name}.h)
  add_library(precompiled-${name} OBJECT ${header})
  set_source_files_properties(${header} PROPERTIES LANGUAGE CXX)
  set_target_properties(precompiled-${name} PROPERTIES CXX_COMPILER_LAUNCHER "")
  target_compile_options(precompiled-${name} PRIVATE -fno-exceptions
    "SHELL:-x c++-header" -fpch-instantiate-templates "SHELL:-Xclang -fno-pch-timestamp")
  set(pch ${PROJECT_BINARY_DIR}/${name}.pch)
  add_custom_command(OUTPUT ${pch}
    COMMAND ${CMAKE_COMMAND} -E create_hardlink $<TARGET_OBJECTS:precompiled-${name}> ${pch}
    DEPENDS precompiled-${name} $<TARGET_OBJECTS:precompiled-${name}>)
  sbf_build_with(sbf-generated ${pch})
  # The precompiled header holds absolute paths. ccache never stores it, and
  # hashes this in its place, so that checkouts in different folders share objects.
  file(SHA256 ${header} hash)
  file(CONFIGURE OUTPUT ${pch}.sum CONTENT "${LLVM_VERSION} ${hash}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
endfunction()
sbf_precompile(llvm)
sbf_precompile(mlir)

# sbf_library(NAME [PCH llvm|mlir] [SOURCE...])
# Adds the sources, by default every .cpp file here and below, to libSBF. They
# can include what is in this directory and what is generated for it.
function(sbf_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PCH "")
  set(sources ${arg_UNPARSED_ARGUMENTS})
  if(NOT sources)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(${name} OBJECT ${sources})
  add_dependencies(${name} sbf-generated)
  target_compile_options(${name} PRIVATE -fno-exceptions)
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${name} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  if(arg_PCH)
    set(pch ${PROJECT_BINARY_DIR}/${arg_PCH}.pch)
    target_compile_options(${name} PRIVATE "SHELL:-include-pch \"${pch}\"")
    set_source_files_properties(${sources} PROPERTIES OBJECT_DEPENDS ${pch})
  endif()
  target_sources(SBF PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

# sbf_tool(NAME SOURCE)
# A `main` for build/bin. Its work belongs in libSBF, which has no more of LLVM
# than it uses itself.
function(sbf_tool name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE SBF)
endfunction()

# Stands for everything in the package that is not compiled C++.
add_custom_target(sbf-resources ALL)

# Copies each file from below `source` to the same place below `destination`.
function(sbf_copy source destination)
  cmake_path(ABSOLUTE_PATH source)
  foreach(file ${ARGN})
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${source} OUTPUT_VARIABLE name)
    add_custom_command(OUTPUT ${destination}/${name}
      COMMAND ${CMAKE_COMMAND} -E copy ${file} ${destination}/${name} DEPENDS ${file} VERBATIM)
    sbf_build_with(sbf-resources ${destination}/${name})
  endforeach()
endfunction()

# sbf_resource(SOURCE_DIR RESOURCE_DIR FILE...)
# Makes SOURCE_DIR/x available as getResourcePath("RESOURCE_DIR/x").
function(sbf_resource source destination)
  sbf_copy(${source} ${SBF_RESOURCE_DIR}/${destination} ${ARGN})
endfunction()

# sbf_bitcode(RESOURCE SOURCE... [FLAGS FLAG...])
# Compiles C as `sbf build` does, at -O2, into the one bitcode file
# getResourcePath(RESOURCE).
function(sbf_bitcode resource)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FLAGS)
  set(flags ${PROJECT_SOURCE_DIR}/runtime/clang.cfg)
  foreach(source ${arg_UNPARSED_ARGUMENTS})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/${stem}.bc)
    add_custom_command(OUTPUT ${module}
      COMMAND ${LLVM_BIN_DIR}/clang --config=${flags} -O2 -Wall -Werror ${arg_FLAGS}
        -isystem ${PROJECT_SOURCE_DIR}/runtime/include -isystem ${SBF_RESOURCE_DIR}/include
        -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -MD -MF ${module}.d -c ${source} -o ${module}
      DEPENDS ${source} ${flags} sbf-generated DEPFILE ${module}.d VERBATIM)
    list(APPEND modules ${module})
  endforeach()
  set(output ${SBF_RESOURCE_DIR}/${resource})
  cmake_path(GET output PARENT_PATH directory)
  file(MAKE_DIRECTORY ${directory})
  add_custom_command(OUTPUT ${output}
    COMMAND ${LLVM_BIN_DIR}/llvm-link ${modules} -o ${output} DEPENDS ${modules} VERBATIM)
  sbf_build_with(sbf-resources ${output})
endfunction()
