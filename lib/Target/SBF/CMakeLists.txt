sbf_tablegen(llvm SBF.td SBFGenAsmMatcher.inc -gen-asm-matcher)
sbf_tablegen(llvm SBF.td SBFGenAsmWriter.inc -gen-asm-writer)
sbf_tablegen(llvm SBF.td SBFGenCallingConv.inc -gen-callingconv)
sbf_tablegen(llvm SBF.td SBFGenDisassemblerTables.inc -gen-disassembler)
sbf_tablegen(llvm SBF.td SBFGenGlobalISel.inc -gen-global-isel -warn-on-skipped-patterns)
sbf_tablegen(llvm SBF.td SBFGenInstrInfo.inc -gen-instr-info)
sbf_tablegen(llvm SBF.td SBFGenMCCodeEmitter.inc -gen-emitter)
sbf_tablegen(llvm SBF.td SBFGenRegisterBank.inc -gen-register-bank)
sbf_tablegen(llvm SBF.td SBFGenRegisterInfo.inc -gen-register-info
  BYPRODUCTS SBFGenRegisterInfoEnums.inc SBFGenRegisterInfoHeader.inc
    SBFGenRegisterInfoMCDesc.inc SBFGenRegisterInfoTargetDesc.inc)
sbf_tablegen(llvm SBF.td SBFGenSubtargetInfo.inc -gen-subtarget)
foreach(stage PreLegalizer PostLegalizer)
  sbf_tablegen(llvm SBF.td SBFGen${stage}Combiner.inc
    -gen-global-isel-combiner -combiners=SBF${stage}Combiner)
endforeach()

sbf_library(SBFTarget PCH llvm)
