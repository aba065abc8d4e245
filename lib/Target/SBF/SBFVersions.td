//===- SBFVersions.td - The SBPF versions, described once --*- tablegen -*-===//
//
// A feature is a departure from v0. Versions are not a ladder: v3 derives from
// v0 and has nothing of v1 or v2. Code outside the back end asks for a feature
// by name, through sbf::archHasFeature.
//
//===----------------------------------------------------------------------===//

// Defines Feature<NAME>, the predicates Has<NAME> and No<NAME>, and the
// subtarget's has<NAME>().
multiclass SBFFeature<string Name, string Description> {
  def Feature#NAME : SubtargetFeature<Name, "Has"#NAME, "true", Description>;
  defvar Feature = !cast<SubtargetFeature>("Feature"#NAME);
  def Has#NAME : Predicate<"Subtarget->has"#NAME#"()">,
                 AssemblerPredicate<(all_of Feature), Name>;
  def No#NAME : Predicate<"!Subtarget->has"#NAME#"()">,
                AssemblerPredicate<(all_of (not Feature)), "no "#Name>;
}

// Instructions.
defm PQR : SBFFeature<"pqr",
  "Signed division and high multiplication; replaces mul, div and mod">;
defm Jump32 : SBFFeature<"jmp32", "32-bit compare-and-jump">;
defm ExplicitSext : SBFFeature<"explicit-sext",
  "add32 and sub32 zero-extend, and mov32 between registers sign-extends">;
defm Hor : SBFFeature<"hor", "mov32 and hor64 replace lddw">;
defm ReverseSub : SBFFeature<"reverse-sub",
  "sub with an immediate computes imm - rd, and replaces neg">;
defm BigEndianOnly : SBFFeature<"be-only", "No le16, le32 or le64">;
defm MovedMemory : SBFFeature<"moved-memory",
  "Loads and stores have opcodes in the ALU classes">;
defm CallxSrc : SBFFeature<"callx-src", "callx names its register in src">;
defm CallxDst : SBFFeature<"callx-dst", "callx names its register in dst">;

// Stack.
defm DynamicFrames : SBFFeature<"dynamic-frames",
  "A function lowers r10 itself; otherwise each call gets 4 KiB">;
defm FlatStack : SBFFeature<"flat-stack",
  "No unmapped gaps lie between frames">;

// File format.
defm StaticSyscalls : SBFFeature<"static-syscalls",
  "A syscall holds the hash of its name and needs no relocation">;
defm Segments : SBFFeature<"segments",
  "The loader reads program headers, not sections">;
defm LowRodata : SBFFeature<"low-rodata",
  "Read-only data starts at address 0, so its addresses fit an immediate">;

class SBFVersion<int Number, list<SubtargetFeature> Features>
    : ProcessorModel<"v"#Number, NoSchedModel, Features>;

def : SBFVersion<0, []>;
def : SBFVersion<1, [FeatureDynamicFrames, FeatureFlatStack]>;
def : SBFVersion<2, [FeatureDynamicFrames, FeatureFlatStack, FeaturePQR,
                     FeatureExplicitSext, FeatureHor, FeatureReverseSub,
                     FeatureBigEndianOnly, FeatureMovedMemory,
                     FeatureCallxSrc]>;
def : SBFVersion<3, [FeatureFlatStack, FeatureJump32, FeatureCallxDst,
                     FeatureStaticSyscalls, FeatureSegments, FeatureLowRodata]>;
