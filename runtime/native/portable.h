// portable.h - Types for the syscalls that work off chain. One bitcode file
// serves every target, so nothing here may depend on the width of a pointer.

#ifndef SBF_NATIVE_PORTABLE_H
#define SBF_NATIVE_PORTABLE_H

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;

// A shorter address lies in the low half of its word.
typedef struct __attribute__((packed)) {
  u64 address, length;
} Slice;

#endif
