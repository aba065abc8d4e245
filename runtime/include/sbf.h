/* The platform: its syscalls, its memory and a program's input. */

#ifndef SBF_H
#define SBF_H

#include <sbf/syscalls.h>
#include <stddef.h>
#include <stdint.h>

#define SBF_HEAP_START 0x300000000UL
#define SBF_DEFAULT_HEAP_SIZE (32 * 1024UL)

/* How much heap `malloc` may use. A program whose transactions all request a
 * larger heap defines this itself. */
extern const size_t sbf_heap_size;

/* By how many bytes an account's data may grow in one invocation. */
#define SBF_MAX_DATA_GROWTH 10240

/* The result with which `entrypoint` reports the runtime's k-th error. */
#define SBF_BUILTIN_ERROR(k) ((uint64_t)(k) << 32)

/* Logs a string that ends in a zero byte. */
static inline void sbf_log(const char *text) {
  sol_log_(text, __builtin_strlen(text));
}

/* Embeds a security.txt. Each argument is a string literal, and any after the
 * policy is one or more SBF_SECURITY_FIELD(key, "value") in a row. */
#define SBF_SECURITY_TXT(name, project_url, contacts, policy, ...)             \
  __attribute__((used)) static const char sbf_security_txt[] =                 \
      "=======BEGIN SECURITY.TXT V1=======\0"                                  \
      "name\0" name "\0project_url\0" project_url "\0contacts\0" contacts      \
      "\0policy\0" policy "\0" __VA_ARGS__ "=======END SECURITY.TXT V1======="
#define SBF_SECURITY_FIELD(key, value) #key "\0" value "\0"

/* What the syscalls that take several byte strings take an array of. */
typedef struct {
  const void *data;
  uint64_t length __attribute__((aligned(8)));
} sbf_slice;

#define SBF_NOT_DUPLICATE 0xff

/* An account in the input. Of one that was passed before, only `duplicate_of`
 * is there, and holds the earlier position. */
typedef struct {
  uint8_t duplicate_of;
  uint8_t is_signer;
  uint8_t is_writable;
  uint8_t is_executable;
  uint32_t unused;
  uint8_t address[32];
  uint8_t owner[32];
  uint64_t lamports;
  uint64_t data_length;
  uint8_t data[];
} sbf_account;

static inline uint64_t sbf_account_count(const void *input) {
  return *(const uint64_t *)input;
}

static inline sbf_account *sbf_first_account(const void *input) {
  return (sbf_account *)((const uint64_t *)input + 1);
}

/* What follows an account whose length has not been changed. After the last one
 * comes the length of the instruction data. */
static inline sbf_account *sbf_next_account(const sbf_account *account) {
  if (account->duplicate_of != SBF_NOT_DUPLICATE)
    return (sbf_account *)((const uint64_t *)account + 1);
  uint64_t room = ((account->data_length + 7) & ~7UL) + SBF_MAX_DATA_GROWTH;
  return (sbf_account *)(account->data + room + sizeof(uint64_t));
}

/* These two take the second argument of `entrypoint`. */
static inline uint64_t sbf_data_length(const void *data) {
  return ((const uint64_t *)data)[-1];
}

static inline const uint8_t *sbf_program_id(const void *data) {
  return (const uint8_t *)data + sbf_data_length(data);
}

#endif
