//===- SBFCallingConv.td - Where arguments and results go --*- tablegen -*-===//
//
// Every value arrives here as a 64-bit word; see GISel/SBFCallLowering.cpp.
//
//===----------------------------------------------------------------------===//

def CC_SBF : CallingConv<[
  CCAssignToReg<[R1, R2, R3, R4, R5]>,
  // With gaps between frames, r0 points at the words in memory instead.
  CCIf<"State.getMachineFunction().getSubtarget<SBFSubtarget>().hasFlatStack()",
       CCAssignToReg<[R0]>>,
  CCAssignToStack<8, 8>
]>;

def RetCC_SBF : CallingConv<[CCAssignToReg<[R0, R1, R2, R3, R4, R5]>]>;

// The VM saves and restores these itself, so no prologue has to.
def CSR_Call : CalleeSavedRegs<(sequence "R%u", 6, 10)>;
def CSR_Syscall : CalleeSavedRegs<(sequence "R%u", 1, 10)>;
