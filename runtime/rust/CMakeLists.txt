sbf_resource(. rust linker.sh rustc.sh solana.rs)
sbf_bitcode(runtime/rust_malloc.bc malloc.c FLAGS -fno-strict-aliasing)
