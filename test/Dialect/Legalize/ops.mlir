// Every op survives printing and parsing.
// RUN: sbf-opt %s | sbf-opt | FileCheck %s
// RUN: sbf-opt %root/rules/vectors.mlir | sbf-opt | FileCheck %s --check-prefix=VECTORS
// VECTORS: legalize.per_lane

// CHECK: legalize.target @toy arch "v2" features ["fast"] {
legalize.target @toy arch "v2" features ["fast"] {
  // CHECK: legalize.include @toy_rules when (named("llvm.") and not is_float(type))
  legalize.include @toy_rules when (named("llvm.") and not is_float(type))
  // CHECK: legalize.legal_types ((type < 8 or type >= 32) and type <> 48)
  legalize.legal_types ((type < 8 or type >= 32) and type <> 48)
  // CHECK: legalize.legal ["llvm.add"] if (result(0) == 64) cost (1 - (2 - 3) * 4 mod 5)
  legalize.legal ["llvm.add"] if (result(0) == 64) cost (1 - (2 - 3) * 4 mod 5)
  // CHECK: legalize.illegal ["llvm.intr.*"]
  legalize.illegal ["llvm.intr.*"]
}

// CHECK: legalize.rule_set @toy_rules {
legalize.rule_set @toy_rules {
  // CHECK: legalize.generic [i200, f32]
  legalize.generic [i200, f32]
  // CHECK: legalize.let i100 = (int(i200 / 2))
  legalize.let i100 = (int(i200 / 2))
  // CHECK: legalize.helpers pure [@f] from "f.bc"
  legalize.helpers pure [@f] from "f.bc"

  // CHECK: legalize.define @fail(%{{.*}}: i200) {
  legalize.define @fail(%x: i200) {
    // CHECK: legalize.refuse "no"
    legalize.refuse "no"
  }

  // CHECK: legalize.rule @rule(%[[A:.*]]: i200) priority -2 overrides @other early always {
  legalize.rule @rule(%a: i200) always early overrides @other priority -2 {
    // CHECK: legalize.any ["llvm.add", "llvm.or"](%[[A]], %[[A]]) : (i200, i200) -> i200
    %r = legalize.any ["llvm.add", "llvm.or"](%a, %a) : (i200, i200) -> i200
    // CHECK: legalize.require (unsigned_max(%[[A]] : i200) <= 18446744073709551616)
    legalize.require (unsigned_max(%a : i200) <= 0x10000000000000000)
    legalize.replace {
      // CHECK: %[[P:.*]] = legalize.part %[[A]] at (i100) : i200 to i100
      %p = legalize.part %a at (i100) : i200 to i100
      // CHECK: %[[S:.*]] = legalize.same(%[[P]], %[[P]]) : (i100, i100) -> i100
      %s = legalize.same(%p, %p) : (i100, i100) -> i100
      // CHECK: %[[U:.*]] = legalize.use @f[f32](%[[S]]) : (i100) -> i1
      %u = legalize.use @f[f32](%s) : (i100) -> i1
      // CHECK: %[[C:.*]] = legalize.repeat %[[U]] : i1 to i100
      %c = legalize.repeat %u : i1 to i100
      // CHECK: %[[J:.*]] = legalize.join %[[S]], %[[C]] : (i100, i100) -> i200
      %j = legalize.join %s, %c : (i100, i100) -> i200
      // CHECK: legalize.yield %[[J]] : i200
      legalize.yield %j : i200
    }
  }

  // CHECK: legalize.rewrite @rewrite(%{{.*}}: i200) {
  legalize.rewrite @rewrite(%a: i200) {
    // CHECK: legalize.const (0 - 1) : i200
    %ones = legalize.const (-1) : i200
    %r = llvm.and %a, %ones : i200
    legalize.replace {
      legalize.yield %a : i200
    }
  }
}
