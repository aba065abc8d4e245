#!/bin/sh
# What cargo runs as rustc, from the folder that holds the standard libraries.
# Build scripts and procedural macros get the user's compiler as it is.
case " $* " in
*" --target sbpf-solana-solana "* | *" --target=sbpf-solana-solana "*) ;;
*) exec "$SBF_RUSTC" "$@" ;;
esac

# A target that rustc does not ship counts as an unstable feature.
export RUSTC_BOOTSTRAP=1
cd -P .
# The profile and RUSTFLAGS override what comes before the arguments.
exec "$SBF_RUSTC" -Cdebuginfo=line-tables-only \
  "--remap-path-prefix=$PWD=" ${OUT_DIR:+"--remap-path-prefix=$OUT_DIR=out"} \
  "$@" "@${0%/*}/flags" --sysroot "${0%/*}"
