file(GLOB sources CONFIGURE_DEPENDS *.c)
sbf_bitcode(runtime/libc.bc ${sources} FLAGS -fno-strict-aliasing)

# Solana's C SDK also offers its contents under these names.
foreach(name assert constants cpi deserialize entrypoint keccak log pubkey
    return_data secp256k1 sha string types)
  file(CONFIGURE OUTPUT ${SBF_RESOURCE_DIR}/include/sol/${name}.h
    CONTENT "#include <solana_sdk.h>\n")
endforeach()
