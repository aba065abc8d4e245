//===- LegalizeOps.td - Targets and rules, as data ---------*- tablegen -*-===//

#ifndef SBF_DIALECT_LEGALIZE_IR_LEGALIZEOPS_TD
#define SBF_DIALECT_LEGALIZE_IR_LEGALIZEOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Legalize_Dialect : Dialect {
  let name = "legalize";
  let cppNamespace = "::sbf::legalize";
  let summary = "What a target accepts, and how everything else becomes that";
  let description = [{
    A rule is directed: it matches an op and always replaces it, with ordinary
    MLIR. Rules are written at example types, so MLIR verifies them like any
    other code, and are interpreted at the types that they match. Whatever is
    decided at build time is an expression in parentheses.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

class Legalize_Op<string mnemonic, list<Trait> traits = []>
    : Op<Legalize_Dialect, mnemonic, traits>;

def Legalize_Expression : Attr<CPred<"::sbf::legalize::isExpression($_self)">, "expression"> {
  let storageType = "::mlir::ArrayAttr";
  let returnType = storageType;
  let convertFromStorage = "$_self";
}

//===--- Rule sets and targets --------------------------------------------===//

class Legalize_SetOp<string mnemonic> : Legalize_Op<mnemonic,
    [IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, Symbol, SymbolTable]> {
  let regions = (region SizedRegion<1>:$members);
}

def Legalize_RuleSetOp : Legalize_SetOp<"rule_set"> {
  let summary = "Rules and declarations that targets can share";
  let arguments = (ins SymbolNameAttr:$sym_name);
  let assemblyFormat = "$sym_name attr-dict-with-keyword $members";
}

def Legalize_TargetOp : Legalize_SetOp<"target"> {
  let summary = "A rule set that can be compiled for";
  let description = [{
    It has the listed features, and those of the SBPF version `arch`.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, OptionalAttr<StrAttr>:$arch,
                       OptionalAttr<StrArrayAttr>:$features);
  let assemblyFormat = [{
    $sym_name (`arch` $arch^)? (`features` $features^)? attr-dict-with-keyword $members
  }];
}

class Legalize_MemberOp<string mnemonic, list<Trait> traits = []>
    : Legalize_Op<mnemonic, traits # [ParentOneOf<["RuleSetOp", "TargetOp"]>]>;

def Legalize_IncludeOp : Legalize_MemberOp<"include"> {
  let summary = "Adds another rule set";
  let description = [{
    With `when`, the set is not read until an illegal op or a call satisfies the
    condition, or until no other rule applies. That only saves time.
  }];
  let arguments = (ins FlatSymbolRefAttr:$set, OptionalAttr<Legalize_Expression>:$condition);
  let assemblyFormat = "$set (`when` custom<Expression>($condition)^)? attr-dict";
}

def Legalize_LegalTypesOp : Legalize_MemberOp<"legal_types"> {
  let summary = "Declares each `type` that satisfies the condition legal";
  let description = [{ A struct or an array is legal if its members are. }];
  let arguments = (ins Legalize_Expression:$condition);
  let assemblyFormat = "custom<Expression>($condition) attr-dict";
}

def Legalize_LegalOp : Legalize_MemberOp<"legal"> {
  let summary = "Declares ops legal on legal types";
  let description = [{ A name may end in `*`. The cost is in CU, and is 1 by default. }];
  let arguments = (ins StrArrayAttr:$names, OptionalAttr<Legalize_Expression>:$condition,
                       OptionalAttr<Legalize_Expression>:$cost);
  let assemblyFormat = [{
    $names (`if` custom<Expression>($condition)^)? (`cost` custom<Expression>($cost)^)? attr-dict
  }];
}

def Legalize_IllegalOp : Legalize_MemberOp<"illegal"> {
  let summary = "Declares ops illegal, whatever else is declared";
  let arguments = (ins StrArrayAttr:$names, OptionalAttr<Legalize_Expression>:$condition);
  let assemblyFormat = "$names (`if` custom<Expression>($condition)^)? attr-dict";
}

def Legalize_HelpersOp : Legalize_MemberOp<"helpers"> {
  let summary = "Names functions that are imported from bitcode when a rule uses them";
  let description = [{ A call to a `pure` helper is dropped if its result is unused. }];
  let arguments = (ins UnitAttr:$pure, FlatSymbolRefArrayAttr:$names, StrAttr:$file);
  let assemblyFormat = "(`pure` $pure^)? $names `from` $file attr-dict";
}

def Legalize_GenericOp : Legalize_MemberOp<"generic"> {
  let summary = "Makes example types stand for others in this set's rules";
  let description = [{
    An integer, float or vector type stands for any type of its kind. A struct
    stands for any type at all.
  }];
  let arguments = (ins TypeArrayAttr:$examples);
  let assemblyFormat = "$examples attr-dict";
}

def Legalize_LetOp : Legalize_Op<"let"> {
  let summary = "Makes an example type stand for a computed one";
  let arguments = (ins TypeAttr:$example, Legalize_Expression:$definition,
                       Variadic<AnyType>:$inputs);
  let assemblyFormat = [{
    $example `=` custom<Expression>($definition, $inputs, type($inputs)) attr-dict
  }];
}

//===--- Rules ------------------------------------------------------------===//

class Legalize_MatcherOp<string mnemonic>
    : Legalize_MemberOp<mnemonic, [IsolatedFromAbove, Symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name, OptionalAttr<I64Attr>:$priority,
                       OptionalAttr<FlatSymbolRefAttr>:$overrides, UnitAttr:$early,
                       UnitAttr:$always);
  let regions = (region SizedRegion<1>:$pattern);
  let assemblyFormat = [{
    $sym_name `` custom<Rule>($pattern, $priority, $overrides, $early, $always)
    attr-dict-with-keyword
  }];
  let hasRegionVerifier = true;
}

def Legalize_RuleOp : Legalize_MatcherOp<"rule"> {
  let summary = "Replaces an illegal op";
  let description = [{
    The body is the pattern, whose last op is the one replaced, then guards, then
    `legalize.replace`. An `early` rule also runs before LLVM's optimiser. An
    `always` rule replaces legal ops too, but none that a rule has built.
  }];
}

def Legalize_RewriteOp : Legalize_MatcherOp<"rewrite"> {
  let summary = "Replaces a legal op where that is legal and cheaper";
}

def Legalize_DefineOp : Legalize_MemberOp<"define", [IsolatedFromAbove, Symbol]> {
  let summary = "An operation of the rule set's own";
  let description = [{
    The body says what `legalize.use` of this name means, and replaces it unless
    a rule matches it.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name);
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = "$sym_name `` custom<Definition>($body) attr-dict-with-keyword";
  let hasRegionVerifier = true;
}

def Legalize_RequireOp : Legalize_Op<"require", [ParentOneOf<["RuleOp", "RewriteOp"]>]> {
  let summary = "A guard: the rule applies only if the condition holds";
  let arguments = (ins Legalize_Expression:$condition, Variadic<AnyType>:$inputs);
  let assemblyFormat = "custom<Expression>($condition, $inputs, type($inputs)) attr-dict";
}

def Legalize_AnyOp : Legalize_Op<"any", [ParentOneOf<["RuleOp", "RewriteOp"]>]> {
  let summary = "Matches any of the named ops";
  let description = [{
    With neither operands nor results, it matches whatever operands and results
    the op has.
  }];
  let arguments = (ins StrArrayAttr:$names, Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = [{
    $names (`(` $inputs^ `)` `:` functional-type($inputs, $outputs))? attr-dict
  }];
}

def Legalize_ReplaceOp : Legalize_Op<"replace",
    [NoRegionArguments, ParentOneOf<["RuleOp", "RewriteOp"]>, Terminator]> {
  let summary = "The code that takes the place of the matched op";
  let description = [{
    It may branch, loop and have effects. A branch on a constant is taken while
    the rule is applied, and its other side is never built.
  }];
  let regions = (region MinSizedRegion<1>:$body);
  let assemblyFormat = "attr-dict-with-keyword $body";
  let hasRegionVerifier = true;
}

class Legalize_EndOp<string mnemonic>
    : Legalize_Op<mnemonic, [ParentOneOf<["ReplaceOp", "DefineOp"]>, Terminator]>;

def Legalize_YieldOp : Legalize_EndOp<"yield"> {
  let summary = "Gives the values that replace the matched op's results";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Legalize_PerLaneOp : Legalize_EndOp<"per_lane"> {
  let summary = "Builds the matched op once for each lane of its vectors";
  let assemblyFormat = "attr-dict";
}

def Legalize_RefuseOp : Legalize_EndOp<"refuse"> {
  let summary = "Fails the build with an error at the matched op";
  let arguments = (ins StrAttr:$message);
  let assemblyFormat = "$message attr-dict";
}

//===--- What replacements are made of, besides ordinary ops --------------===//

def Legalize_ConstOp : Legalize_Op<"const", [Pure]> {
  let summary = "An integer computed at build time, and wrapped to its type";
  let description = [{ In a pattern, it matches that constant. }];
  let arguments = (ins Legalize_Expression:$value, Variadic<AnyType>:$inputs);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = [{
    custom<Expression>($value, $inputs, type($inputs)) attr-dict `:` type($result)
  }];
}

def Legalize_SameOp : Legalize_Op<"same"> {
  let summary = "Builds the matched op on other operands, without its poison flags";
  let arguments = (ins Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = "`(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)";
}

def Legalize_UseOp : Legalize_Op<"use"> {
  let summary = "Applies a `legalize.define`, or calls a helper";
  let description = [{
    Types after a helper's name choose among its variants: `@add[f32]` calls
    `add_f32`.
  }];
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs,
                       OptionalAttr<TypeArrayAttr>:$variant);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = [{
    $callee `` ($variant^)? `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)
  }];
}

// These three see a value of any type as a string of bits, lowest first, with
// no padding between members. They cost nothing where they meet each other.

def Legalize_JoinOp : Legalize_Op<"join", [Pure]> {
  let summary = "The bits of the operands, one after another";
  let arguments = (ins Variadic<AnyType>:$pieces);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$pieces attr-dict `:` functional-type($pieces, $result)";
}

def Legalize_PartOp : Legalize_Op<"part", [Pure]> {
  let summary = "The bits of `whole` from an offset";
  let arguments = (ins AnyType:$whole, Legalize_Expression:$offset, Variadic<AnyType>:$inputs);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $whole `at` custom<Expression>($offset, $inputs, type($inputs)) attr-dict
    `:` type($whole) `to` type($result)
  }];
}

def Legalize_RepeatOp : Legalize_Op<"repeat", [Pure]> {
  let summary = "Copies of `piece`, as many as fill the result";
  let arguments = (ins AnyType:$piece);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$piece attr-dict `:` type($piece) `to` type($result)";
}

#endif // SBF_DIALECT_LEGALIZE_IR_LEGALIZEOPS_TD
