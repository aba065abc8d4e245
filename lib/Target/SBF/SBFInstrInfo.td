//===- SBFInstrInfo.td - The instructions of all versions --*- tablegen -*-===//

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

// Relates the forms of one operation, for the tables at the end of this file.
class Form<string Name, string FormWidth, string FormSource> {
  string Operation = Name;
  string Width = FormWidth;
  string Source = FormSource;
}

let Constraints = "$dst = $lhs" in {
  class Binary<bits<8> Code, string Mnemonic, dag Source>
      : Slot<Code, (outs GPR:$dst), !con((ins GPR:$lhs), Source),
             Mnemonic # " $dst, $" # !getdagname(Source, 0)>;
  class Unary<bits<8> Code, string Mnemonic>
      : Slot<Code, (outs GPR:$dst), (ins GPR:$lhs), Mnemonic # " $dst">;
}

// Bit 3 of an opcode chooses a register over an immediate.
multiclass AluWidth<bits<8> Code, string Name, string Width, Operand Imm,
                    bit Commutes = false, bit Faults = false> {
  def ri : Binary<Code, Name#Width, (ins Imm:$imm)>, Form<Name, Width, "i">;
  let isCommutable = Commutes, hasSideEffects = Faults in
  def rr : Binary<!or(Code, 8), Name#Width, (ins GPRFP:$src)>,
           Form<Name, Width, "r">;
}

multiclass Alu<bits<8> Code64, bits<8> Code32, string Name,
               bit Commutes = false, Operand Imm64 = simm32,
               Operand Imm32 = imm32> {
  defm "64" : AluWidth<Code64, Name, "64", Imm64, Commutes>;
  defm "32" : AluWidth<Code32, Name, "32", Imm32, Commutes>;
}

multiclass Shift<bits<8> Code64, bits<8> Code32, string Name>
    : Alu<Code64, Code32, Name, false, shift64, shift32>;

// A zero in a register faults, so such a division must never be moved ahead of
// the test that guards it.
multiclass Division<bits<8> Code64, bits<8> Code32, string Name,
                    Operand Imm64 = sdivisor> {
  defm "64" : AluWidth<Code64, Name, "64", Imm64, false, true>;
  defm "32" : AluWidth<Code32, Name, "32", divisor, false, true>;
}

defm ADD  : Alu<0x07, 0x04, "add", true>;
defm SUB  : Alu<0x17, 0x14, "sub">;
defm OR   : Alu<0x47, 0x44, "or", true>;
defm AND  : Alu<0x57, 0x54, "and", true>;
defm XOR  : Alu<0xa7, 0xa4, "xor", true>;
defm LSH  : Shift<0x67, 0x64, "lsh">;
defm RSH  : Shift<0x77, 0x74, "rsh">;
defm ARSH : Shift<0xc7, 0xc4, "arsh">;

let Predicates = [NoPQR] in {
  defm MUL : Alu<0x27, 0x24, "mul", true>;
  defm DIV : Division<0x37, 0x34, "div">;
  defm MOD : Division<0x97, 0x94, "mod">;
}

// The unsigned operations of this class zero-extend their immediate.
let Predicates = [HasPQR], DecoderNamespace = "Reused" in {
  defm LMUL    : Alu<0x96, 0x86, "lmul", true>;
  defm UHMUL64 : AluWidth<0x36, "uhmul", "64", imm32, true>;
  defm SHMUL64 : AluWidth<0xb6, "shmul", "64", simm32, true>;
  defm UDIV    : Division<0x56, 0x46, "udiv", divisor>;
  defm UREM    : Division<0x76, 0x66, "urem", divisor>;
  defm SDIV    : Division<0xd6, 0xc6, "sdiv">;
  defm SREM    : Division<0xf6, 0xe6, "srem">;
}

let Predicates = [NoReverseSub] in {
  def NEG64 : Unary<0x87, "neg64">, Form<"neg", "64", "">;
  def NEG32 : Unary<0x84, "neg32">, Form<"neg", "32", "">;
}

foreach Bits = [16, 32, 64] in
  let imm = Bits in {
    def BE#Bits : Unary<0xdc, "be"#Bits>;
    def LE#Bits : Unary<0xd4, "le"#Bits>, Requires<[NoBigEndianOnly]>;
  }

def HOR64 : Binary<0xf7, "hor64", (ins imm32:$imm)>, Requires<[HasHor]>;

def ADJUST_FRAME : Slot<0x07, (outs), (ins framesize:$imm), "add64 r10, $imm">,
                   Requires<[HasDynamicFrames]> {
  let dst = 10;
  let isAsmParserOnly = true;
  let Defs = [R10];
  let hasSideEffects = true;
}

//===----------------------------------------------------------------------===//
// Moves
//===----------------------------------------------------------------------===//

let isMoveReg = true in
def MOV64rr : Slot<0xbf, (outs GPR:$dst), (ins GPRFP:$src), "mov64 $dst, $src">,
              Form<"mov", "64", "r">;
def MOV32rr : Slot<0xbc, (outs GPR:$dst), (ins GPRFP:$src), "mov32 $dst, $src">,
              Form<"mov", "32", "r">;

let isReMaterializable = true, isAsCheapAsAMove = true, isMoveImm = true in {
  def MOV64ri : Slot<0xb7, (outs GPR:$dst), (ins simm32:$imm),
                     "mov64 $dst, $imm">, Form<"mov", "64", "i">;
  def MOV32ri : Slot<0xb4, (outs GPR:$dst), (ins imm32:$imm),
                     "mov32 $dst, $imm">, Form<"mov", "32", "i">;
  // The code emitter adds the second slot. Where there is no lddw, it becomes
  // movdw on the way to MC: mov32 and hor64, with the halves in the same places.
  let Size = 16, isAsCheapAsAMove = false, isAsmParserOnly = true in {
    def LDDW : Slot<0x18, (outs GPR:$dst), (ins imm64:$imm), "lddw $dst, $imm">,
               Requires<[NoHor]>;
    def MOVDW : Slot<0xb4, (outs GPR:$dst), (ins imm64:$imm),
                     "movdw $dst, $imm">, Requires<[HasHor]>;
  }
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

// The code generator knows the classic opcodes only. They are exchanged for the
// moved ones on the way to MC.
class Placement<string Mnemonic, bit Moved> {
  string Access = Mnemonic;
  bit IsMoved = Moved;
}

multiclass Access<bits<8> Classic, bits<8> Moved, string Mnemonic, dag Outs,
                  dag Ins, string Operands> {
  def "" : Slot<Classic, Outs, Ins, Mnemonic # Operands>,
           Placement<Mnemonic, false>, Requires<[NoMovedMemory]>;
  let DecoderNamespace = "Reused" in
  def _MOVED : Slot<Moved, Outs, Ins, Mnemonic # Operands>,
               Placement<Mnemonic, true>, Requires<[HasMovedMemory]>;
}

// All three take a value, a base and an offset, in that order.
multiclass Memory<string Suffix, bits<8> Classic, bits<8> Moved, Operand Imm> {
  let mayLoad = true, isReMaterializable = true in
  defm LDX#NAME : Access<!or(Classic, 1), !or(Moved, 0xc), "ldx"#Suffix,
                         (outs GPR:$dst), (ins GPRFP:$src, memoffset:$off),
                         " $dst, [$src$off]">;
  let mayStore = true in {
    defm ST#NAME : Access<!or(Classic, 2), !or(Moved, 0x7), "st"#Suffix, (outs),
                          (ins Imm:$imm, GPRFP:$dst, memoffset:$off),
                          " [$dst$off], $imm">;
    defm STX#NAME : Access<!or(Classic, 3), !or(Moved, 0xf), "stx"#Suffix,
                           (outs), (ins GPRFP:$src, GPRFP:$dst, memoffset:$off),
                           " [$dst$off], $src">;
  }
}

defm B  : Memory<"b", 0x70, 0x20, imm32>;
defm H  : Memory<"h", 0x68, 0x30, imm32>;
defm W  : Memory<"w", 0x60, 0x80, imm32>;
defm DW : Memory<"dw", 0x78, 0x90, simm32>;

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

multiclass JumpWidth<bits<8> Code, string Name, string Suffix, Operand Imm> {
  defvar Width = !if(!empty(Suffix), "64", Suffix);
  def ri : Slot<Code, (outs), (ins GPR:$dst, Imm:$imm, jumptarget:$off),
                Name # Suffix # " $dst, $imm, $off">, Form<Name, Width, "i">;
  def rr : Slot<!or(Code, 8), (outs),
                (ins GPR:$dst, GPRFP:$src, jumptarget:$off),
                Name # Suffix # " $dst, $src, $off">, Form<Name, Width, "r">;
}

multiclass Jump<bits<8> Code, string Name> {
  defm "64" : JumpWidth<!or(Code, 5), Name, "", simm32>;
  let Predicates = [HasJump32] in
  defm "32" : JumpWidth<!or(Code, 6), Name, "32", imm32>;
}

let isBranch = true, isTerminator = true in {
  defm JEQ  : Jump<0x10, "jeq">;
  defm JGT  : Jump<0x20, "jgt">;
  defm JGE  : Jump<0x30, "jge">;
  defm JSET : Jump<0x40, "jset">;
  defm JNE  : Jump<0x50, "jne">;
  defm JSGT : Jump<0x60, "jsgt">;
  defm JSGE : Jump<0x70, "jsge">;
  defm JLT  : Jump<0xa0, "jlt">;
  defm JLE  : Jump<0xb0, "jle">;
  defm JSLT : Jump<0xc0, "jslt">;
  defm JSLE : Jump<0xd0, "jsle">;

  let isBarrier = true in
  def JA : Slot<0x05, (outs), (ins jumptarget:$off), "ja $off">;
}

let isCall = true, hasSideEffects = true in {
  let src = 1 in
  def CALL : Slot<0x85, (outs), (ins calltarget:$imm), "call $imm">;
  let Defs = [R0] in
  def SYSCALL : Slot<0x85, (outs), (ins calltarget:$imm), "syscall $imm">;

  def CALLX_IMM : Slot<0x8d, (outs), (ins GPR:$imm), "callx $imm">,
                  Requires<[NoCallxSrc, NoCallxDst]>;
  let DecoderNamespace = "Reused" in
  def CALLX_SRC : Slot<0x8d, (outs), (ins GPR:$src), "callx $src">,
                  Requires<[HasCallxSrc]>;
  let DecoderNamespace = "ReusedAgain" in
  def CALLX_DST : Slot<0x8d, (outs), (ins GPR:$dst), "callx $dst">,
                  Requires<[HasCallxDst]>;
}

let isReturn = true, isTerminator = true, isBarrier = true in
def EXIT : Slot<0x95, (outs), (ins), "exit">;

foreach Name = ["add", "sub", "or", "and", "xor", "lsh", "rsh", "arsh", "mul",
                "div", "mod", "lmul", "uhmul", "shmul", "udiv", "urem", "sdiv",
                "srem", "neg", "mov", "hor"] in
  def : MnemonicAlias<Name, Name # "64">;
foreach Name = ["jeq", "jgt", "jge", "jset", "jne", "jsgt", "jsge", "jlt",
                "jle", "jslt", "jsle"] in
  def : MnemonicAlias<Name # "64", Name>;

//===----------------------------------------------------------------------===//
// Pseudo-instructions
//===----------------------------------------------------------------------===//

// The address of a stack object: a move and an addition.
let isReMaterializable = true, Size = 16 in
def FRAME_ADDRESS : Pseudo<(outs GPR:$dst), (ins GPRFP:$base, simm32:$off)>;

// The same plus an index. The offset moves into the accesses, if it can.
let Constraints = "$dst = $index" in
def FRAME_ELEMENT
    : Pseudo<(outs GPR:$dst), (ins GPR:$index, GPRFP:$base, simm32:$off)>;

let hasSideEffects = true in {
  // Stops the program.
  def TRAP : Pseudo<(outs), (ins)>;

  // Takes one more of the VM's frames, by calling the instruction after next.
  let Size = 16, Defs = [R10] in
  def PUSH_FRAME : Pseudo<(outs), (ins)>;

  // Copies r10, and stays in order with what moves it.
  def READ_STACK : Pseudo<(outs GPR:$dst), (ins)>;

  // Moves r10 until the stack in use includes the address.
  let Size = 32, mayStore = true, Defs = [R10] in
  def GROW_STACK : Pseudo<(outs), (ins GPR:$address)>;
}

//===----------------------------------------------------------------------===//
// Tables of related opcodes
//===----------------------------------------------------------------------===//

class FormMapping<list<string> Same, string Column, string From, string To>
    : InstrMapping {
  let FilterClass = "Form";
  let RowFields = Same;
  let ColFields = [Column];
  let KeyCol = [From];
  let ValueCols = [[To]];
}

def getImmediateForm : FormMapping<["Operation", "Width"], "Source", "r", "i">;
def getRegisterForm : FormMapping<["Operation", "Width"], "Source", "i", "r">;
def get32BitForm : FormMapping<["Operation", "Source"], "Width", "64", "32">;
def get64BitForm : FormMapping<["Operation", "Source"], "Width", "32", "64">;

def getMovedForm : InstrMapping {
  let FilterClass = "Placement";
  let RowFields = ["Access"];
  let ColFields = ["IsMoved"];
  let KeyCol = ["0"];
  let ValueCols = [["1"]];
}
