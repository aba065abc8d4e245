"""Each wrong rule is refuted, and its right twin is proved."""

import re

import pytest

from sbf.rules import Verdict


def rule(inputs, pattern, replacement, options="always"):
    """A rule named @it. Statements are separated by semicolons."""
    body = f"{pattern}\nlegalize.replace {{\n{replacement}\n}}".replace(";", "\n")
    return f"legalize.rule @it({inputs}) {options} {{\n{body}\n}}"


def binary(pattern, replacement, type="i64", options="always"):
    """The pattern defines %m and the replacement %r, both from %a and %b."""
    replacement = f"%zero = legalize.const (0) : T; %one = legalize.const (1) : T; {replacement}"
    text = rule("%a: T, %b: T", pattern, f"{replacement}; legalize.yield %r : T", options)
    return re.sub(r"\bT\b", type, text)


def needle(value):
    """Wrong for one value that no edge suggests."""
    return binary(
        "%m = llvm.add %a, %b : T",
        f"%needle = legalize.const ({value}) : T; %bits = llvm.xor %a, %b : T;"
        '%hit = llvm.icmp "eq" %bits, %needle : T; %sum = llvm.add %a, %b : T;'
        "%r = llvm.select %hit, %zero, %sum : i1, T",
    )


def average(flag):
    return rule(
        "%a: i64, %b: i64",
        f"%sum = llvm.add %a, %b {flag} : i64; %one = legalize.const (1) : i64;"
        "%m = llvm.lshr %sum, %one : i64",
        "%both = llvm.and %a, %b : i64; %either = llvm.xor %a, %b : i64;"
        "%half = llvm.lshr %either, %one : i64; %r = llvm.add %both, %half : i64;"
        "legalize.yield %r : i64",
    )


def negated_sum(flag):
    return binary(
        "%m = llvm.sub %a, %b : T",
        f"%minus = llvm.sub %zero, %b : T; %r = llvm.add %a, %minus {flag} : T",
    )


def conjunction(operand):
    return rule(
        "%c: i1, %x: i1",
        "%false = legalize.const (0) : i1; %m = llvm.select %c, %x, %false : i1, i1",
        f"%frozen = llvm.freeze %x : i1; %r = llvm.and %c, {operand} : i1; legalize.yield %r : i1",
    )


def rotation(mask):
    """The VM masks a count of 64 to 0, so running cannot tell these apart."""
    return rule(
        "%x: i64, %n: i64",
        "%m = llvm.intr.fshl(%x, %x, %n) : (i64, i64, i64) -> i64",
        "%c63 = legalize.const (63) : i64; %c64 = legalize.const (64) : i64;"
        f"%mask = legalize.const ({mask}) : i64; %up = llvm.and %n, %c63 : i64;"
        "%rest = llvm.sub %c64, %up : i64; %down = llvm.and %rest, %mask : i64;"
        "%high = llvm.shl %x, %up : i64; %low = llvm.lshr %x, %down : i64;"
        "%r = llvm.or %high, %low : i64; legalize.yield %r : i64",
        options="",
    )


def with_division(divisor):
    """It has a quotient that changes nothing."""
    return binary(
        "%m = llvm.xor %a, %b : T",
        "%odd = llvm.or %b, %one : T; %needle = legalize.const (0x5A3C91) : T;"
        f"%rare = llvm.xor %b, %needle : T; %q = llvm.udiv %a, {divisor} : T;"
        "%x = llvm.add %a, %q : T; %y = llvm.xor %x, %b : T; %z = llvm.xor %y, %x : T;"
        "%r = llvm.xor %z, %a : T",
        type="i24",
    )


def narrow_sum(bits):
    return binary(
        "%m = llvm.add %a, %b : T;"
        f"legalize.require (max(unsigned_bits(%a : T), unsigned_bits(%b : T)) <= {bits})",
        "%x = llvm.trunc %a : T to i32; %y = llvm.trunc %b : T to i32;"
        "%sum = llvm.add %x, %y : i32; %r = llvm.zext %sum : i32 to T",
    )


def doubling(guard):
    """It is off by two at one width."""
    return rule(
        "%a: !N",
        f"%m = llvm.add %a, %a : !N; legalize.require ({guard})",
        "%all = legalize.const (-1) : !N; %less = llvm.sub %a, %all : !N;"
        "%two = legalize.const (if(!N == 33, 3, 1)) : !N; %next = llvm.add %less, %a : !N;"
        "%r = llvm.sub %next, %two : !N; legalize.yield %r : !N",
    )


def short_load(type):
    return rule(
        "%p: !llvm.ptr",
        "%m = llvm.load %p : !llvm.ptr -> i24",
        f"%r = llvm.load %p {{alignment = 1}} : !llvm.ptr -> {type};"
        f"%low = legalize.part %r at (0) : {type} to i24; legalize.yield %low : i24",
    )


def without_freeze(result):
    return rule(
        "%x: i64",
        "%m = llvm.freeze %x : i64",
        f"%r = llvm.freeze %x : i64; legalize.yield {result} : i64",
    )


def guarded_shift(options):
    """It branches on a value that is poison when the count is too large."""
    return binary(
        "%m = llvm.shl %a, %b : T",
        '%r = llvm.shl %a, %b : T; %is_zero = llvm.icmp "eq" %r, %zero : T;'
        "llvm.cond_br %is_zero, ^none, ^some; ^none:; legalize.yield %zero : T; ^some:",
        options=options,
    )


def by_helper(operation):
    helper = f"""llvm.func @my_helper(%a: i64, %b: i64) -> i64 {{
      %either = llvm.or %a, %b : i64
      %both = llvm.and %a, %b : i64
      %r = llvm.{operation} %either, %both : i64
      llvm.return %r : i64
    }}
    """
    call = "%r = legalize.use @my_helper(%a, %b) : (T, T) -> T"
    return helper + binary("%m = llvm.xor %a, %b : T", call)


TWINS = {
    "a flag that is needed": (average("overflow<nuw>"), average(""), "the result is"),
    "a flag that is added": (negated_sum(""), negated_sum("overflow<nsw>"), "is poison only"),
    "poison in select": (conjunction("%frozen"), conjunction("%x"), "%x = poison"),
    "freeze": (without_freeze("%r"), without_freeze("%x"), "%x = poison"),
    "a shift count": (rotation(63), rotation(127), "is poison only"),
    "division by zero": (with_division("%odd"), with_division("%rare"), "%b = 0x5a3c91"),
    "the edge of a guard": (narrow_sum(31), narrow_sum(32), "zero-extended from i32"),
    "one width": (doubling("!N <> 33"), doubling("!N > 0"), "(i33, i33) -> i33"),
    "a byte too many": (short_load("i24"), short_load("i32"), "reads or writes a byte"),
    "a branch on poison": (guarded_shift("always"), guarded_shift("early always"), "a branch"),
    "a helper": (by_helper("sub"), by_helper("add"), "the result is"),
}


@pytest.mark.parametrize("name", TWINS)
def test_twins(name, findings):
    right, wrong, evidence = TWINS[name]
    proved = findings(right)["it"]
    assert proved.verdict is Verdict.PROVED, proved
    refuted = findings(wrong, instances=None)["it"]
    assert refuted.verdict is Verdict.FAILED
    assert "@it is wrong" in refuted.errors[0]
    assert evidence in refuted.errors[0]


def test_the_solver_finds_what_running_misses(findings):
    (error,) = findings(needle(0x1234_5678_9ABC_DEF1))["it"].errors
    a, b = (int(value, 0) for value in re.findall(r"%[ab] = (\w+)", error))
    assert a ^ b == 0x1234_5678_9ABC_DEF1
    assert "and 0 in the replacement" in error


def test_a_hard_product_is_proved_smaller(findings):
    by_halves = binary(
        "%m = llvm.mul %a, %b : T",
        "%mask = legalize.const (pow2(32) - 1) : T; %c32 = legalize.const (32) : T;"
        "%low = llvm.and %b, %mask : T; %high = llvm.lshr %b, %c32 : T;"
        "%first = llvm.mul %a, %low : T; %second = llvm.mul %a, %high : T;"
        "%raised = llvm.shl %second, %c32 : T; %r = llvm.add %first, %raised : T",
    )
    found = findings(by_halves)["it"]
    assert found.verdict is Verdict.PROVED_SMALLER
    assert "8 bits to a word" in found.detail
