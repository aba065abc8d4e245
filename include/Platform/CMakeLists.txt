sbf_tablegen(llvm Syscalls.td Syscalls.json --dump-json)

set(generator ${PROJECT_SOURCE_DIR}/tools/generate/syscalls.py)
set(records ${CMAKE_CURRENT_BINARY_DIR}/Syscalls.json)
function(sbf_generate_syscalls format output)
  add_custom_command(OUTPUT ${output}
    COMMAND Python::Interpreter ${generator} ${format} ${records} ${output}
    DEPENDS ${generator} ${records} VERBATIM)
  sbf_build_with(sbf-generated ${output})
endfunction()

sbf_generate_syscalls(table ${CMAKE_CURRENT_BINARY_DIR}/Syscalls.inc)
sbf_generate_syscalls(ops ${CMAKE_CURRENT_BINARY_DIR}/SyscallOps.td)
sbf_generate_syscalls(c ${SBF_RESOURCE_DIR}/include/sbf/syscalls.h)
sbf_generate_syscalls(python ${SBF_PACKAGE_DIR}/unchecked/syscalls.py)
