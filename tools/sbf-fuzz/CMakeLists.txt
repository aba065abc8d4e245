# Built only on request. It has its own copy, with sanitizers, of all our code that
# reads untrusted files; LLVM's libraries come as they are.
set(lib ${PROJECT_SOURCE_DIR}/lib)
set(target ${lib}/Target/SBF)
file(GLOB sources CONFIGURE_DEPENDS ${lib}/Inspect/*.cpp ${lib}/Linker/*.cpp ${lib}/Platform/*.cpp
  ${target}/AsmParser/*.cpp ${target}/Disassembler/*.cpp ${target}/MCTargetDesc/*.cpp
  ${target}/TargetInfo/*.cpp)
add_executable(sbf-fuzz EXCLUDE_FROM_ALL sbf-fuzz.cpp ${sources})
add_dependencies(sbf-fuzz sbf-generated)
target_include_directories(sbf-fuzz PRIVATE ${target})
target_include_directories(sbf-fuzz SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/lib/Target/SBF)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
target_compile_options(sbf-fuzz PRIVATE -O0 -fno-exceptions ${sanitizers})
# Outside clang-tidy's database, which would otherwise check these files twice.
set_target_properties(sbf-fuzz PROPERTIES EXPORT_COMPILE_COMMANDS OFF CXX_COMPILER_LAUNCHER "")
target_precompile_headers(sbf-fuzz PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled/llvm.h)
target_link_options(sbf-fuzz PRIVATE ${sanitizers})
target_link_libraries(sbf-fuzz PRIVATE
  -Wl,--start-group ${LLVM_ARCHIVES} -Wl,--end-group ${LLVM_SYSTEM_LIBRARIES})
