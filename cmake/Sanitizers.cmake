# The build type Sanitize: our own code under ASan and UBSan, and cheap to compile.

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET runtime PARENT_PATH CMAKE_BUILD_RPATH)

# The checks of vptr and function need the whole program to be instrumented.
set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function)
add_compile_options(${sanitizers} -fno-sanitize-recover=all -O0 -gline-tables-only
  -fsanitize-address-outline-instrumentation)
add_link_options(${sanitizers} -shared-libsan)

# Python is not instrumented, so it has to be given the runtime. Nor are LLVM's archives: they
# would use what our copies of LLVM's containers and allocators have poisoned.
set(SBF_LAUNCHER_ENVIRONMENT "export LD_PRELOAD=${runtime} UBSAN_OPTIONS=print_stacktrace=1:exitcode=99 \
ASAN_OPTIONS=detect_leaks=0:detect_container_overflow=0:allow_user_poisoning=0:exitcode=99:\
allocator_may_return_null=1:malloc_context_size=8:quarantine_size_mb=64")
configure_file(cmake/sitecustomize.py python/sitecustomize.py COPYONLY)
