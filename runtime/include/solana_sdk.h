/* The names that programs written for Solana's C SDK use, on top of sbf.h. */

#ifndef SBF_SOLANA_SDK_H
#define SBF_SOLANA_SDK_H

#include <assert.h>
#include <sbf.h>
#include <stdbool.h>
#include <sys/types.h>

/* Results of `entrypoint`. */
#define SUCCESS 0
#define TO_BUILTIN(error) SBF_BUILTIN_ERROR(error)
#define ERROR_CUSTOM_ZERO TO_BUILTIN(1)
#define ERROR_INVALID_ARGUMENT TO_BUILTIN(2)
#define ERROR_INVALID_INSTRUCTION_DATA TO_BUILTIN(3)
#define ERROR_INVALID_ACCOUNT_DATA TO_BUILTIN(4)
#define ERROR_ACCOUNT_DATA_TOO_SMALL TO_BUILTIN(5)
#define ERROR_INSUFFICIENT_FUNDS TO_BUILTIN(6)
#define ERROR_INCORRECT_PROGRAM_ID TO_BUILTIN(7)
#define ERROR_MISSING_REQUIRED_SIGNATURES TO_BUILTIN(8)
#define ERROR_ACCOUNT_ALREADY_INITIALIZED TO_BUILTIN(9)
#define ERROR_UNINITIALIZED_ACCOUNT TO_BUILTIN(10)
#define ERROR_NOT_ENOUGH_ACCOUNT_KEYS TO_BUILTIN(11)
#define ERROR_ACCOUNT_BORROW_FAILED TO_BUILTIN(12)
#define MAX_SEED_LENGTH_EXCEEDED TO_BUILTIN(13)
#define INVALID_SEEDS TO_BUILTIN(14)

/* Sizes and limits. */
#define SIZE_PUBKEY 32
#define SHA256_RESULT_LENGTH 32
#define KECCAK_RESULT_LENGTH 32
#define SECP256K1_RECOVER_RESULT_LENGTH 64
#define MAX_RETURN_DATA 1024
#define MAX_CPI_INSTRUCTION_DATA_LEN 10240
#define MAX_CPI_INSTRUCTION_ACCOUNTS 255
#define MAX_CPI_ACCOUNT_INFOS 128
#define MAX_PERMITTED_DATA_INCREASE SBF_MAX_DATA_GROWTH
#define HEAP_START_ADDRESS SBF_HEAP_START
#define HEAP_LENGTH SBF_DEFAULT_HEAP_SIZE

#define SECP256K1_RECOVER_ERROR_INVALID_HASH 1
#define SECP256K1_RECOVER_ERROR_INVALID_RECOVERY_ID 2
#define SECP256K1_RECOVER_ERROR_INVALID_SIGNATURE 3

#define SOL_ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* The syscalls fix the layout of all of these but SolParameters. */
typedef struct {
  uint8_t x[SIZE_PUBKEY];
} SolPubkey;

typedef struct {
  const uint8_t *addr;
  uint64_t len;
} SolBytes, SolSignerSeed;

typedef struct {
  const SolSignerSeed *addr;
  uint64_t len;
} SolSignerSeeds;

typedef struct {
  SolPubkey *key;
  uint64_t *lamports;
  uint64_t data_len;
  uint8_t *data;
  SolPubkey *owner;
  uint64_t rent_epoch;
  bool is_signer, is_writable, executable;
} SolAccountInfo;

typedef struct {
  SolPubkey *pubkey;
  bool is_writable, is_signer;
} SolAccountMeta;

typedef struct {
  SolPubkey *program_id;
  SolAccountMeta *accounts;
  uint64_t account_len;
  uint8_t *data;
  uint64_t data_len;
} SolInstruction;

typedef struct {
  SolAccountInfo *ka;
  uint64_t ka_num;
  const uint8_t *data;
  uint64_t data_len;
  const SolPubkey *program_id;
} SolParameters;

/* Describes the first `capacity` accounts in `params->ka`. `params->ka_num`
 * counts all that were passed, so it can be larger. */
static inline bool sol_deserialize(const uint8_t *input, SolParameters *params,
                                   uint64_t capacity) {
  if (!input || !params)
    return false;
  uint64_t count = sbf_account_count(input);
  sbf_account *account = sbf_first_account(input);
  for (uint64_t i = 0; i < count; ++i, account = sbf_next_account(account)) {
    if (i >= capacity)
      continue;
    SolAccountInfo *info = &params->ka[i];
    if (account->duplicate_of != SBF_NOT_DUPLICATE) {
      *info = params->ka[account->duplicate_of];
      continue;
    }
    info->key = (SolPubkey *)account->address;
    info->lamports = &account->lamports;
    info->data_len = account->data_length;
    info->data = account->data;
    info->owner = (SolPubkey *)account->owner;
    info->rent_epoch = ((const uint64_t *)sbf_next_account(account))[-1];
    info->is_signer = account->is_signer;
    info->is_writable = account->is_writable;
    info->executable = account->is_executable;
  }
  params->ka_num = count;
  params->data = (const uint8_t *)account + sizeof(uint64_t);
  params->data_len = sbf_data_length(params->data);
  params->program_id = (const SolPubkey *)sbf_program_id(params->data);
  return true;
}

static inline bool SolPubkey_same(const SolPubkey *a, const SolPubkey *b) {
  return __builtin_memcmp(a, b, sizeof(SolPubkey)) == 0;
}

/* Memory. Built-ins, so that a program may still define the standard names. */
static inline void *sol_memcpy(void *target, const void *source, size_t n) {
  return __builtin_memmove(target, source, n);
}

static inline void *sol_memset(void *target, int byte, size_t n) {
  return __builtin_memset(target, byte, n);
}

static inline int sol_memcmp(const void *left, const void *right, size_t n) {
  return __builtin_memcmp(left, right, n);
}

static inline size_t sol_strlen(const char *text) {
  return __builtin_strlen(text);
}

static inline void *sol_calloc(size_t count, size_t size) {
  return __builtin_calloc(count, size);
}

/* Memory from sol_calloc lasts for the invocation, and programs rely on it. */
static inline void sol_free(void *memory) { (void)memory; }

/* Calls to other programs. */
#define sol_invoke_signed sol_invoke_signed_c

static inline uint64_t sol_invoke(const SolInstruction *instruction,
                                  const SolAccountInfo *accounts,
                                  uint64_t count) {
  return sol_invoke_signed(instruction, accounts, count, NULL, 0);
}

/* Failing. */
#define sol_panic()                                                            \
  sol_panic_(__FILE_NAME__, sizeof(__FILE_NAME__) - 1, __LINE__, 0)
/* A statement that needs no semicolon, which some programs leave out. */
#define sol_assert(condition)                                                  \
  if (condition) {                                                             \
  } else {                                                                     \
    sol_panic();                                                               \
  }

/* Logs. */
#define sol_log(text) sbf_log(text)
#define sol_log_64 sol_log_64_
#define sol_log_compute_units sol_log_compute_units_

static inline void sol_log_array(const uint8_t *bytes, uint64_t length) {
  for (uint64_t i = 0; i < length; ++i)
    sol_log_64(0, 0, 0, i, bytes[i]);
}

static inline void sol_log_params(const SolParameters *params) {
  sol_log("program id");
  sol_log_pubkey(params->program_id);
  for (uint64_t i = 0; i < params->ka_num; ++i) {
    const SolAccountInfo *info = &params->ka[i];
    sol_log("account: address; owner; position, lamports, signer, writable, "
            "executable; data");
    sol_log_pubkey(info->key);
    sol_log_pubkey(info->owner);
    sol_log_64(i, *info->lamports, info->is_signer, info->is_writable,
               info->executable);
    sol_log_array(info->data, info->data_len);
  }
  sol_log("instruction data");
  sol_log_array(params->data, params->data_len);
}

#endif
