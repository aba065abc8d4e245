# What find_package(SBF) gives a C project.

# The bin folder is four above this one in the build tree, and six once installed.
find_program(SBF_EXECUTABLE sbf REQUIRED HINTS
  ${CMAKE_CURRENT_LIST_DIR}/../../../../bin ${CMAKE_CURRENT_LIST_DIR}/../../../../../../bin)

# sbf_add_program(NAME SOURCE... [ARCH v0|v1|v2|v3] [OPTIMIZE 0|2|s]
#                 [INCLUDE_DIRECTORIES FOLDER...] [DEFINITIONS NAME[=VALUE]...])
# Adds the target NAME, which makes NAME.so in the current binary folder.
function(sbf_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ARCH;OPTIMIZE" "INCLUDE_DIRECTORIES;DEFINITIONS")
  list(TRANSFORM arg_ARCH PREPEND --arch=)
  list(TRANSFORM arg_OPTIMIZE PREPEND -O)
  list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND -I)
  list(TRANSFORM arg_DEFINITIONS PREPEND -D)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name}.so)
  # Run on every build, so that no edit to a header can leave a stale program.
  add_custom_target(${name} ALL
    COMMAND ${SBF_EXECUTABLE} build ${arg_UNPARSED_ARGUMENTS} -o ${program}
      ${arg_ARCH} ${arg_OPTIMIZE} ${arg_INCLUDE_DIRECTORIES} ${arg_DEFINITIONS}
    BYPRODUCTS ${program} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
endfunction()
