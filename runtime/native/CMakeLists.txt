file(GLOB sources CONFIGURE_DEPENDS *.c)
sbf_bitcode(runtime/native.bc ${sources} FLAGS -fno-strict-aliasing -fno-unroll-loops)
