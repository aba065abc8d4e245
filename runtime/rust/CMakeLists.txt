sbf_resource(. rust linker.sh rustc.sh solana.rs)
