//===- SBFInstrPatterns.td - From generic ops to ours ------*- tablegen -*-===//
//
// Values narrower than 64 bits carry anything in their upper bits. Extensions
// that turn out to be needless are removed afterwards, by SBFSimplifyBits.cpp.
//
//===----------------------------------------------------------------------===//

def p0 : PtrValueType<i64, 0>;

// An operand that SBFInstructionSelector matches with `Selector`.
multiclass Complex<string Selector, int Operands = 1, ValueType Type = i64> {
  def "" : ComplexPattern<Type, Operands, "">;
  def : GIComplexOperandMatcher<s64, Selector>,
        GIComplexPatternEquiv<!cast<ComplexPattern>(NAME)>;
}

defm Address : Complex<"selectAddress", 2, iPTR>;
// A constant, or an address, that survives sign extension from 32 bits.
defm SImm32 : Complex<"selectSImm32">;
defm PointerImm32 : Complex<"selectSImm32", 1, p0>;
defm NegatedSImm32 : Complex<"selectNegatedSImm32">;
// The low half of any constant.
defm LowHalf : Complex<"selectLowHalf">;
// Divisors exclude zero, which the verifier refuses as an immediate.
defm SDivisor : Complex<"selectSignedDivisor">;
defm UDivisor : Complex<"selectUnsignedDivisor">;
defm Divisor32 : Complex<"selectLowHalfDivisor">;
defm Count64 : Complex<"selectShiftCount<64>">;
defm Count32 : Complex<"selectShiftCount<32>">;

def UImm32 : ImmLeaf<i64, [{ return isUInt<32>(Imm) && !isInt<32>(Imm); }]>;

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

multiclass BinaryPats<SDPatternOperator Op, string Name, ComplexPattern Imm> {
  def : Pat<(i64 (Op GPR:$lhs, GPR:$rhs)),
            (!cast<Instruction>(Name#"rr") GPR:$lhs, GPR:$rhs)>;
  def : Pat<(i64 (Op GPR:$lhs, (i64 (Imm i64imm:$imm)))),
            (!cast<Instruction>(Name#"ri") GPR:$lhs, $imm)>;
}

defm : BinaryPats<add, "ADD64", SImm32>;
defm : BinaryPats<and, "AND64", SImm32>;
defm : BinaryPats<or, "OR64", SImm32>;
defm : BinaryPats<xor, "XOR64", SImm32>;
defm : BinaryPats<shl, "LSH64", Count64>;
defm : BinaryPats<srl, "RSH64", Count64>;
defm : BinaryPats<sra, "ARSH64", Count64>;
defm : BinaryPats<sbf_lshr32, "RSH32", Count32>;
defm : BinaryPats<sbf_ashr32, "ARSH32", Count32>;

let Predicates = [NoPQR] in {
  defm : BinaryPats<mul, "MUL64", SImm32>;
  defm : BinaryPats<udiv, "DIV64", SDivisor>;
  defm : BinaryPats<urem, "MOD64", SDivisor>;
  defm : BinaryPats<sbf_udiv32, "DIV32", Divisor32>;
  defm : BinaryPats<sbf_urem32, "MOD32", Divisor32>;
}

let Predicates = [HasPQR] in {
  defm : BinaryPats<mul, "LMUL64", SImm32>;
  defm : BinaryPats<mulhu, "UHMUL64", UDivisor>;
  defm : BinaryPats<mulhs, "SHMUL64", SImm32>;
  defm : BinaryPats<udiv, "UDIV64", UDivisor>;
  defm : BinaryPats<urem, "UREM64", UDivisor>;
  defm : BinaryPats<sdiv, "SDIV64", SDivisor>;
  defm : BinaryPats<srem, "SREM64", SDivisor>;
  defm : BinaryPats<sbf_udiv32, "UDIV32", Divisor32>;
  defm : BinaryPats<sbf_urem32, "UREM32", Divisor32>;
  defm : BinaryPats<sbf_sdiv32, "SDIV32", Divisor32>;
  defm : BinaryPats<sbf_srem32, "SREM32", Divisor32>;
}

// The meaning of `sub rd, imm` depends on the version; `add` serves them all.
def : Pat<(i64 (sub GPR:$lhs, GPR:$rhs)), (SUB64rr GPR:$lhs, GPR:$rhs)>;
def : Pat<(i64 (sub GPR:$lhs, (NegatedSImm32 i64imm:$imm))),
          (ADD64ri GPR:$lhs, $imm)>;
def : Pat<(i64 (sub 0, GPR:$rhs)), (NEG64 GPR:$rhs)>, Requires<[NoReverseSub]>;
def : Pat<(i64 (sub (SImm32 i64imm:$imm), GPR:$rhs)), (SUB64ri GPR:$rhs, $imm)>,
      Requires<[HasReverseSub]>;

def : Pat<(p0 (ptradd (p0 GPR:$base), (i64 GPR:$offset))),
          (ADD64rr GPR:$base, GPR:$offset)>;
def : Pat<(p0 (ptradd (p0 GPR:$base), (i64 (SImm32 i64imm:$imm)))),
          (ADD64ri GPR:$base, $imm)>;
def : Pat<(p0 (ptradd (p0 (PointerImm32 i64imm:$imm)), (i64 GPR:$offset))),
          (ADD64ri GPR:$offset, $imm)>;

def : Pat<(i64 (sbf_bswap16 GPR:$value)), (BE16 GPR:$value)>;
def : Pat<(i64 (sbf_bswap32 GPR:$value)), (BE32 GPR:$value)>;
def : Pat<(i64 (bswap GPR:$value)), (BE64 GPR:$value)>;

//===----------------------------------------------------------------------===//
// Extensions from 32 bits
//===----------------------------------------------------------------------===//

def : Pat<(i64 (and GPR:$value, UImm32:$mask)), (AND32ri GPR:$value, imm:$mask)>;

// Unlike `and32`, `mov32` leaves its source intact.
let Predicates = [NoExplicitSext], AddedComplexity = 10 in {
  def : Pat<(i64 (and GPR:$value, 0xffffffff)), (MOV32rr GPR:$value)>;
  def : Pat<(i64 (sext_inreg GPR:$value, i32)), (ADD32ri GPR:$value, 0)>;
}
def : Pat<(i64 (sext_inreg GPR:$value, i32)), (MOV32rr GPR:$value)>,
      Requires<[HasExplicitSext]>;

//===----------------------------------------------------------------------===//
// Memory and control flow
//===----------------------------------------------------------------------===//

multiclass MemoryPats<PatFrags Load, PatFrags Store, string Suffix,
                      ComplexPattern Imm, ValueType Type = i64> {
  def : Pat<(Type (Load (Address GPRFP:$base, memoffset:$off))),
            (!cast<Instruction>("LDX"#Suffix) $base, $off)>;
  def : Pat<(Store (Type GPR:$value), (Address GPRFP:$base, memoffset:$off)),
            (!cast<Instruction>("STX"#Suffix) GPR:$value, $base, $off)>;
  def : Pat<(Store (Type (Imm i64imm:$imm)),
                   (Address GPRFP:$base, memoffset:$off)),
            (!cast<Instruction>("ST"#Suffix) $imm, $base, $off)>;
}

defm : MemoryPats<zextloadi8, truncstorei8, "B", LowHalf>;
defm : MemoryPats<zextloadi16, truncstorei16, "H", LowHalf>;
defm : MemoryPats<zextloadi32, truncstorei32, "W", LowHalf>;
defm : MemoryPats<load, store, "DW", SImm32>;
defm : MemoryPats<load, store, "DW", PointerImm32, p0>;

def : Pat<(br bb:$target), (JA bb:$target)>;
def : Pat<(trap), (TRAP)>;
