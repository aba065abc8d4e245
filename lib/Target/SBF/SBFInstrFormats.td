//===- SBFInstrFormats.td - The slot and its operands ------*- tablegen -*-===//

class SBFInst<dag Outs, dag Ins, string Asm> : Instruction {
  let Namespace = "SBF";
  let OutOperandList = Outs;
  let InOperandList = Ins;
  let AsmString = Asm;
  let Size = 8;
  let hasSideEffects = false;
  let mayLoad = false;
  let mayStore = false;
}

class Pseudo<dag Outs, dag Ins> : SBFInst<Outs, Ins, ""> {
  let isPseudo = true;
  let isCodeGenOnly = true;
}

// A field is encoded from the operand of the same name, and is otherwise zero.
class Slot<bits<8> Code, dag Outs, dag Ins, string Asm>
    : SBFInst<Outs, Ins, Asm> {
  defvar Operands = !con(!setdagop(Outs, ins), Ins);
  defvar Names = !foreach(Index, !range(!size(Operands)),
                          !getdagname(Operands, Index));
  bits<4> dst = !if(!empty(!filter(N, Names, !eq(N, "dst"))), 0, ?);
  bits<4> src = !if(!empty(!filter(N, Names, !eq(N, "src"))), 0, ?);
  bits<16> off = !if(!empty(!filter(N, Names, !eq(N, "off"))), 0, ?);
  bits<32> imm = !if(!empty(!filter(N, Names, !eq(N, "imm"))), 0, ?);

  field bits<64> Inst;
  let Inst{7...0} = Code;
  let Inst{11...8} = dst;
  let Inst{15...12} = src;
  let Inst{31...16} = off;
  let Inst{63...32} = imm;
}

class SBFAsmOperand<string Class, string Expected> : AsmOperandClass {
  let Name = Class;
  let RenderMethod = "addImmOperands";
  let DiagnosticString = "expected " # Expected;
}

class SBFOperand<string Class, string Expected, ValueType Type = i64>
    : Operand<Type> {
  let ParserMatchClass = SBFAsmOperand<Class, Expected>;
  let OperandType = "OPERAND_IMMEDIATE";
  let DecoderMethod = "decodeSigned<32>";
}

// The immediate of a 64-bit operation is sign-extended, so 0xffffffff is not
// one; a 32-bit operation takes either spelling.
def simm32 : SBFOperand<"SImm32", "a signed 32-bit immediate">;
def imm32 : SBFOperand<"Imm32", "a 32-bit immediate">;
def sdivisor : SBFOperand<"SDivisor", "a non-zero signed 32-bit immediate">;
def divisor : SBFOperand<"Divisor", "a non-zero 32-bit immediate">;
def shift64 : SBFOperand<"Shift64", "a shift count from 0 to 63">;
def shift32 : SBFOperand<"Shift32", "a shift count from 0 to 31">;
def framesize : SBFOperand<"FrameSize", "a multiple of 64">;

def imm64 : SBFOperand<"Imm64", "a number or an address"> {
  let PrintMethod = "printWideImmediate";
}

def memoffset : SBFOperand<"MemOffset", "an offset from -32768 to 32767"> {
  let PrintMethod = "printOffset";
  let DecoderMethod = "decodeSigned<16>";
}

let PrintMethod = "printOffset", OperandType = "OPERAND_PCREL" in {
  let DecoderMethod = "decodeSigned<16>" in
  def jumptarget : SBFOperand<"JumpTarget",
                              "a label or a 16-bit count of slots", OtherVT>;
  def calltarget : SBFOperand<"CallTarget", "a function or a count of slots">;
}
