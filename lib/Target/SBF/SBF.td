//===- SBF.td - The root of the SBF target description -----*- tablegen -*-===//

include "llvm/Target/Target.td"

include "SBFVersions.td"
include "SBFRegisterInfo.td"
include "SBFCallingConv.td"
include "SBFInstrFormats.td"
include "SBFInstrInfo.td"
include "SBFInstrGISel.td"
include "SBFInstrPatterns.td"
include "SBFCombine.td"

defm : RemapAllTargetPseudoPointerOperands<GPR>;

def SBFInstrInfo : InstrInfo;

def SBFAsmParserVariant : AsmParserVariant {
  let TokenizingCharacters = "[]";
}

def SBF : Target {
  let InstructionSet = SBFInstrInfo;
  let AssemblyParserVariants = [SBFAsmParserVariant];
  let AllowRegisterRenaming = true;
}
