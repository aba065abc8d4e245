//===- Syscalls.td - The one description of the syscalls ---*- tablegen -*-===//
//
// The ops of the sbf dialect, the table that the back end and the linker read,
// the C header and the Python stubs all come from here.
//
//===----------------------------------------------------------------------===//

#ifndef SBF_PLATFORM_SYSCALLS_TD
#define SBF_PLATFORM_SYSCALLS_TD

// How a syscall uses an argument. The optimiser relies on this.
class Usage;
def Word : Usage;  // An integer.
def In : Usage;    // Reads the memory that it points at.
def Out : Usage;   // Writes there, though not on every outcome.
def InOut : Usage; // Reads and writes there.
def Deep : Usage;  // Reads there, and through the addresses that it finds.
def DeepInOut : Usage; // Reads and writes there and through those addresses.

// What a syscall leaves in r0.
class Outcome;
def Zero : Outcome;   // Always 0, which callers are not given.
def Answer : Outcome; // A status or a value.
def Stops : Outcome;  // Ends the program.

def args;

class Syscall<dag arguments, Outcome outcome, string summary, string cost> {
  string Name = NAME;
  dag Arguments = arguments;
  Outcome Result = outcome;
  string Summary = summary;
  string Cost = cost; // In compute units, besides the call instruction.
  bit Live = true;    // On mainnet.
  // C is given the 0, since existing programs pass it on. A failure never returns.
  bit HasStatus = false;
}

//===--- Stopping ---------------------------------------------------------===//

def abort : Syscall<(args), Stops, "Fails the transaction", "0">;
def sol_panic_ : Syscall<(args In:$file, Word:$length, Word:$line, Word:$column), Stops,
  "Fails the transaction and logs a source position", "length">;

//===--- Logs -------------------------------------------------------------===//

def sol_log_ : Syscall<(args In:$text, Word:$length), Zero,
  "Logs text, which must be UTF-8", "max(100, length)">;
def sol_log_64_ : Syscall<(args Word:$a, Word:$b, Word:$c, Word:$d, Word:$e), Zero,
  "Logs five integers in hexadecimal", "100">;
def sol_log_pubkey : Syscall<(args In:$key), Zero, "Logs an address in base58", "100">;
def sol_log_compute_units_ : Syscall<(args), Zero, "Logs the compute units left", "100">;
def sol_log_data : Syscall<(args Deep:$slices, Word:$count), Zero,
  "Logs byte slices in base64", "100 + 100 a slice + bytes">;

//===--- Memory -----------------------------------------------------------===//

defvar MemoryCost = "max(10, length / 250)";
def sol_memcpy_ : Syscall<(args Out:$target, In:$source, Word:$length), Zero,
  "Copies bytes, and fails the transaction if the ranges overlap", MemoryCost>;
def sol_memmove_ : Syscall<(args Out:$target, In:$source, Word:$length), Zero,
  "Copies bytes between ranges that may overlap", MemoryCost>;
def sol_memset_ : Syscall<(args Out:$target, Word:$byte, Word:$length), Zero,
  "Fills a range with a byte", MemoryCost>;
def sol_memcmp_ : Syscall<(args In:$left, In:$right, Word:$length, Out:$difference), Zero,
  "Stores the difference of the first unequal bytes, or 0, as an aligned i32", MemoryCost>;
let Live = false in
def sol_alloc_free_ : Syscall<(args Word:$size, Word:$freed), Answer,
  "Allocates from the heap, for programs that were deployed before it was retired", "0">;

//===--- Program derived addresses ----------------------------------------===//

def sol_create_program_address : Syscall<
  (args Deep:$seeds, Word:$count, In:$program_id, Out:$address), Answer,
  "Derives an address, or gives 1 if it is on the curve", "1500">;
def sol_try_find_program_address : Syscall<
  (args Deep:$seeds, Word:$count, In:$program_id, Out:$address, Out:$bump), Answer,
  "Derives the address with the highest valid bump, or gives 1", "1500 a try">;

//===--- Hashes and curves ------------------------------------------------===//

class Hash<string name> : Syscall<(args Deep:$slices, Word:$count, Out:$digest), Answer,
  "Hashes byte slices with " # name, "85 + max(10, length / 2) a slice">;
def sol_sha256 : Hash<"SHA-256">;
def sol_keccak256 : Hash<"Keccak-256">;
let Live = false in {
  def sol_blake3 : Hash<"BLAKE3">;
  def sol_sha512 : Hash<"SHA-512">;
  def sol_big_mod_exp : Syscall<(args Deep:$numbers, Out:$power), Answer,
    "Raises a big number to a power under a modulus", "by size">;
}
def sol_poseidon : Syscall<
  (args Word:$parameters, Word:$endianness, Deep:$slices, Word:$count, Out:$digest), Answer,
  "Hashes field elements with Poseidon", "542 + 61 * count^2">;
def sol_secp256k1_recover : Syscall<
  (args In:$digest, Word:$recovery_id, In:$signature, Out:$key), Answer,
  "Recovers the key that signed a digest, or gives 1 to 3", "25000">;
def sol_curve_validate_point : Syscall<(args Word:$curve, In:$point), Answer,
  "Gives 0 if a point is on the curve", "159 or 169">;
def sol_curve_group_op : Syscall<
  (args Word:$curve, Word:$action, In:$left, In:$right, Out:$point), Answer,
  "Adds, subtracts or multiplies on a curve", "473 to 2208">;
def sol_curve_multiscalar_mul : Syscall<
  (args Word:$curve, In:$scalars, In:$points, Word:$count, Out:$point), Answer,
  "Sums the products of scalars and points", "about 2300 + 790 a further point">;
def sol_curve_decompress : Syscall<(args Word:$curve, In:$packed, Out:$point), Answer,
  "Unpacks a BLS12-381 point", "2100 or 3050">;
def sol_curve_pairing_map : Syscall<
  (args Word:$curve, Word:$count, In:$g1_points, In:$g2_points, Out:$product), Answer,
  "Computes a product of BLS12-381 pairings", "25445 + 13023 a further pair">;
class AltBn128<string summary, string cost> : Syscall<
  (args Word:$action, In:$source, Word:$length, Out:$target), Answer, summary, cost>;
def sol_alt_bn128_group_op : AltBn128<"Adds, multiplies or pairs on BN254", "from 334">;
def sol_alt_bn128_compression : AltBn128<"Packs or unpacks a BN254 point", "130 to 13710">;

//===--- The state of the cluster and the transaction ---------------------===//

class Sysvar<string name, string cost> : Syscall<(args Out:$target), Answer,
  "Reads the " # name # " sysvar", cost>;
def sol_get_clock_sysvar : Sysvar<"Clock", "140">;
def sol_get_rent_sysvar : Sysvar<"Rent", "124">;
def sol_get_epoch_schedule_sysvar : Sysvar<"EpochSchedule", "140">;
def sol_get_epoch_rewards_sysvar : Sysvar<"EpochRewards", "196">;
def sol_get_last_restart_slot : Sysvar<"LastRestartSlot", "108">;
def sol_get_sysvar : Syscall<(args In:$sysvar, Out:$target, Word:$offset, Word:$length), Answer,
  "Reads part of a sysvar, or gives 1 for a bad range and 2 for an unknown one",
  "100 + " # MemoryCost>;
def sol_get_epoch_stake : Syscall<(args In:$vote_account), Answer,
  "Gives the stake of a vote account, or of all for address 0", "110 or 100">;
def sol_get_stack_height : Syscall<(args), Answer,
  "Gives the depth of invocation, 1 at the top", "100">;
def sol_get_processed_sibling_instruction : Syscall<
  (args Word:$index, InOut:$lengths, Out:$program_id, Out:$data, Out:$accounts), Answer,
  "Reads an earlier instruction at this depth, and gives 1 if there is one", "100">;
let Live = false in
def sol_remaining_compute_units : Syscall<(args), Answer, "Gives the compute units left", "100">;

//===--- Other programs ---------------------------------------------------===//

def sol_set_return_data : Syscall<(args In:$data, Word:$length), Zero,
  "Sets up to 1024 bytes of return data", "100 + length / 250">;
def sol_get_return_data : Syscall<(args Out:$data, Word:$capacity, Out:$program_id), Answer,
  "Reads the return data of the last call, and gives its whole length", "100 + length / 250">;
class Invoke<string layout> : Syscall<
  (args Deep:$instruction, DeepInOut:$infos, Word:$info_count, Deep:$signers, Word:$signer_count),
  Zero, "Calls another program, described in " # layout # " structs",
  "946 + bytes / 250 + the callee"> {
  let HasStatus = true;
}
def sol_invoke_signed_c : Invoke<"C">;
def sol_invoke_signed_rust : Invoke<"Rust">;

#endif // SBF_PLATFORM_SYSCALLS_TD
