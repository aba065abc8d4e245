// Logs the numbers 0, 1 and 2.
func.func @entrypoint(%input: !llvm.ptr) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  scf.for %turn = %zero to %three step %one : i64 {
    sbf.sol_log_64_ %turn, %zero, %zero, %zero, %zero
  }
  return %zero : i64
}
