//===- SBFRegisterInfo.td - Registers, classes and a bank --*- tablegen -*-===//

let Namespace = "SBF" in
foreach Number = 0...10 in
  def R#Number : Register<"r"#Number>, DwarfRegNum<[Number]> {
    let HWEncoding = Number;
  }

// r0 comes last, so that the zero it holds on entry and after a syscall often
// survives until the return. A function without calls starts with r6-r9, which
// the VM restores for nothing, and so leaves more of r1-r5 to its callers.
def GPR : RegisterClass<"SBF", [i64], 64,
                        (add (sequence "R%u", 1, 9), R0)> {
  let AltOrders = [(add (sequence "R%u", 6, 9), (sequence "R%u", 5, 1), R0)];
  let AltOrderSelect = [{ return !MF.getFrameInfo().hasCalls(); }];
}

// The verifier allows r10 as a source or a base, but not as the destination of
// an operation or on the left of a comparison.
def GPRFP : RegisterClass<"SBF", [i64], 64, (add GPR, R10)>;

def GPRBank : RegisterBank<"GPRB", [GPRFP]>;
