// hashes.c - SHA-256 (FIPS 180-4) and Keccak-256, off chain.

#include "portable.h"

// Feeds each whole block of the slices to `absorb`, and leaves the rest in
// `block`. Returns their total length.
static inline __attribute__((always_inline)) u64
feed(const Slice *slices, u64 count, u8 *block, u32 size, void *state,
     void absorb(void *, const u8 *)) {
  u64 total = 0;
  u32 filled = 0;
  for (; count; --count, ++slices) {
    const u8 *next = (const u8 *)slices->address;
    total += slices->length;
    for (u64 left = slices->length; left;) {
      u32 part = left < size - filled ? left : size - filled;
      __builtin_memcpy(block + filled, next, part);
      next += part;
      left -= part;
      filled += part;
      if (filled == size) {
        absorb(state, block);
        filled = 0;
      }
    }
  }
  __builtin_memset(block + filled, 0, size - filled);
  return total;
}

// The first bits of the fractions of the cube roots of the first primes.
static const u32 ROOTS[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1,
    0x923f82a4, 0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3,
    0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786,
    0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147,
    0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13,
    0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
    0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a,
    0x5b9cca4f, 0x682e6ff3, 0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208,
    0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

#define ROTATE __builtin_rotateright32

static __attribute__((noinline)) void compress(void *words, const u8 *block) {
  u32 *state = words, schedule[64];
  __builtin_memcpy(schedule, block, 64);
  for (int i = 0; i < 16; ++i)
    schedule[i] = __builtin_bswap32(schedule[i]);
  for (int i = 16; i < 64; ++i) {
    u32 x = schedule[i - 15], y = schedule[i - 2];
    schedule[i] = schedule[i - 16] + (ROTATE(x, 7) ^ ROTATE(x, 18) ^ x >> 3) +
                  schedule[i - 7] + (ROTATE(y, 17) ^ ROTATE(y, 19) ^ y >> 10);
  }
  u32 a = state[0], b = state[1], c = state[2], d = state[3];
  u32 e = state[4], f = state[5], g = state[6], h = state[7];
  for (int i = 0; i < 64; ++i) {
    u32 first = h + (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25)) +
                ((e & f) ^ (~e & g)) + ROOTS[i] + schedule[i];
    u32 second = (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) +
                 ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + first;
    d = c, c = b, b = a, a = first + second;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
  state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

u64 sol_sha256(const Slice *slices, u64 count, u8 *digest) {
  u32 state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                  0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  u8 block[64];
  u64 total = feed(slices, count, block, sizeof block, state, compress);
  block[total % 64] = 0x80;
  if (total % 64 >= 56) {
    compress(state, block);
    __builtin_memset(block, 0, sizeof block);
  }
  u64 bits = __builtin_bswap64(8 * total);
  __builtin_memcpy(block + 56, &bits, sizeof bits);
  compress(state, block);
  for (int i = 0; i < 8; ++i)
    state[i] = __builtin_bswap32(state[i]);
  __builtin_memcpy(digest, state, sizeof state);
  return 0;
}

enum { RATE = 136 };

static __attribute__((noinline)) void permute(void *words, const u8 *block) {
  u64 *lanes = words;
  for (int i = 0; i < RATE; ++i)
    ((u8 *)words)[i] ^= block[i];
  u8 feedback = 1;
  for (int round = 0; round < 24; ++round) {
    u64 parity[5];
    for (int x = 0; x < 5; ++x)
      parity[x] = lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^
                  lanes[x + 20];
#pragma unroll
    for (int i = 0; i < 25; ++i)
      lanes[i] ^=
          parity[(i + 4) % 5] ^ __builtin_rotateleft64(parity[(i + 1) % 5], 1);

    u64 moving = lanes[1];
#pragma unroll
    for (int step = 1, x = 1, y = 0; step <= 24; ++step) {
      int row = (2 * x + 3 * y) % 5;
      x = y, y = row;
      u64 displaced = lanes[x + 5 * y];
      lanes[x + 5 * y] = __builtin_rotateleft64(moving, step * (step + 1) / 2);
      moving = displaced;
    }

    for (u64 *row = lanes; row != lanes + 25; row += 5) {
      u64 old[5] = {row[0], row[1], row[2], row[3], row[4]};
#pragma unroll
      for (int x = 0; x < 5; ++x)
        row[x] ^= ~old[(x + 1) % 5] & old[(x + 2) % 5];
    }

    for (int bit = 0; bit < 7; ++bit) {
      lanes[0] ^= (u64)(feedback & 1) << ((1 << bit) - 1);
      feedback = feedback << 1 ^ (feedback >> 7) * 0x71;
    }
  }
}

u64 sol_keccak256(const Slice *slices, u64 count, u8 *digest) {
  u64 lanes[25] = {0};
  u8 block[RATE];
  block[feed(slices, count, block, RATE, lanes, permute) % RATE] = 1;
  block[RATE - 1] |= 0x80;
  permute(lanes, block);
  __builtin_memcpy(digest, lanes, 32);
  return 0;
}
