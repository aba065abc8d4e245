//===- SBFInstrGISel.td - Generic opcodes of our own -------*- tablegen -*-===//
//
// s64 is the only legal integer type. These keep what the width of a narrower
// operation meant, where the machine has an instruction for it.
//
//===----------------------------------------------------------------------===//

class SBFGeneric<dag Outs, dag Ins> : GenericInstruction {
  let Namespace = "SBF";
  let OutOperandList = Outs;
  let InOperandList = Ins;
  let hasSideEffects = false;
}

// Reads the low halves of its operands and zero-extends its result.
foreach Name = ["LSHR", "ASHR", "UDIV", "UREM", "SDIV", "SREM"] in {
  def G_#Name#32 : SBFGeneric<(outs type0:$dst), (ins type0:$lhs, type0:$rhs)>;
  def sbf_#!tolower(Name)#32 : SDNode<"SBFISD::"#Name#32, SDTIntBinOp>;
  def : GINodeEquiv<!cast<Instruction>("G_"#Name#32),
                    !cast<SDNode>("sbf_"#!tolower(Name)#32)>;
}

// Reverses the low bytes and clears the rest.
foreach Bits = [16, 32] in {
  def G_BSWAP#Bits : SBFGeneric<(outs type0:$dst), (ins type0:$src)>;
  def sbf_bswap#Bits : SDNode<"SBFISD::BSWAP"#Bits, SDTIntUnaryOp>;
  def : GINodeEquiv<!cast<Instruction>("G_BSWAP"#Bits),
                    !cast<SDNode>("sbf_bswap"#Bits)>;
}

// Compares the low $bits bits, 32 or 64, and branches. There is no other
// comparison after legalization.
def G_BRCMP : SBFGeneric<(outs), (ins type0:$lhs, type0:$rhs, unknown:$target,
                                      unknown:$predicate, unknown:$bits)> {
  let isBranch = true;
  let isTerminator = true;
}
