"""Fixed-point numbers: against exact fractions, in CPython and in the VM, and at no extra cost."""

import importlib.util
import math
import pickle
import runpy
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest

import sbf
from sbf.fixed import I80F48, Q64, Bps, Fixed, Round, Wad, divide
from sbf.run import call
from sbf.testing import VM, Client, InstructionError

SOURCE = Path(__file__).parent / "inputs" / "loans.py"
ROUNDED = {
    Round.DOWN: math.floor,
    Round.UP: math.ceil,
    Round.TO_ZERO: math.trunc,
    Round.NEAREST: lambda exact: math.floor(exact + Fraction(1, 2)),
}
PRELUDE = """
from sbf import ceil_div, kernel, u16, u64, u128
from sbf.fixed import Bps, Q64, Round, Wad, divide
"""


def samples(random, count, bits, signed=False):
    for _ in range(count):
        number = random.choice((random.getrandbits(random.randint(1, bits)), 1 << 47, 5 * 10**17))
        yield -number if signed and random.random() < 0.5 else number


@pytest.mark.parametrize("rounding", Round)
def test_python_rounds_the_exact_value(rounding):
    random, rounded = Random(0), ROUNDED[rounding]
    for x, y in zip(samples(random, 300, 90, True), samples(random, 300, 90, True), strict=True):
        a, b = I80F48.from_raw(x), Wad.from_raw(y or 1)
        p, q = Fraction(x, 1 << 48), Fraction(y or 1, 10**18)
        assert a.mul(b, rounding).raw == rounded(p * q * 2**48)
        assert a.div(b, rounding).raw == rounded(p / q * 2**48)
        assert a.to(Wad, rounding).raw == rounded(p * 10**18)
        assert a.to_int(rounding) == rounded(p)
        assert divide(x, b, rounding) == rounded(x / q)
        assert Wad.ratio(a, 7, rounding).raw == rounded(p / 7 * 10**18)
        assert (a < b, a <= b, a > b, a >= b, a == b) == (p < q, p <= q, p > q, p >= q, p == q)
        # The root to 200 more bits is exact, or lies strictly between two results.
        root = Fraction(math.isqrt(abs(x) << 448), 1 << 200)
        assert abs(a).sqrt(rounding).raw == rounded(root)


def test_python_values():
    assert Wad("0.05").raw == 5 * 10**16
    assert 1 - Wad("1/4") * 3 == Wad(Bps("0.25")) == Q64("0.25")
    assert Wad("1.5").pow(5, Round.DOWN) == Wad("7.59375")
    assert {Wad(2): "two"}[2] == "two"
    assert pickle.loads(pickle.dumps(Wad(3))) == sbf.copy(Wad(3)) == eval(repr(Wad(3))) == 3
    assert not Wad(0)
    assert sum([Wad(1), Wad(2)], Wad(0)) == 3
    assert [str(Wad("-1/20")), str(Q64("2.5")), repr(Bps(3))] == ["-0.05", "2.5", 'Bps("3")']
    with pytest.raises(ValueError, match="round it"):
        Bps("0.00001")
    for inexact in "Wad(0.5)", "Wad(1) * Wad(1)", "Wad(1) / 2", "Wad(1) + Q64(1)", "int(Wad(1))":
        with pytest.raises(TypeError):
            eval(inexact)
    with pytest.raises(TypeError, match="raw: u64"):
        type("Bare", (Fixed,), {"SCALE": 10})


@pytest.mark.parametrize("level", [0, 2])
def test_the_vm_agrees_with_python(level, fuzz_scale):
    spec = importlib.util.spec_from_file_location("fixed_numbers", SOURCE)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    client, random = Client(VM(), SOURCE, opt=level), Random(1)
    failures = 0
    for _ in range(150 * fuzz_scale):
        (x,), (y,) = samples(random, 1, 80, True), samples(random, 1, 100)
        rounding = random.choice(list(Round))
        for which in range(module.CASES):
            try:
                expected = sbf.i128(
                    module.compute(I80F48.from_raw(x), Wad.from_raw(y), rounding, which).raw
                )
            except ArithmeticError as error:
                expected = type(error).__name__
                failures += 1
            sent = client.instruction("compute", a=x, b=y, rounding=rounding.name, which=which)
            outcome = client.vm.send([sent])
            found = int.from_bytes(outcome.return_data, "little", signed=True)
            assert (found if outcome.ok else client.error_name(outcome)) == expected
    assert failures


def test_a_number_is_stored_as_its_integer_and_checked_only_then(vm):
    client = Client(vm, SOURCE)
    (loan,) = (entry for entry in client.idl["types"] if entry["name"] == "Loan")
    assert [field["type"] for field in loan["type"]["fields"]] == ["u128", {"array": ["u16", 2]}]
    address = client.lend(payer=vm.create_wallet()).accounts.loan
    assert client.fetch(address).rates == [300, 1]
    client.settle(paid=Wad(150), lent=Wad(60).raw)
    assert client.fetch(address).debt == Wad(13).raw
    with pytest.raises(InstructionError, match=r"^OverflowError"):
        client.settle(paid=Wad(14).raw, lent=0)


@pytest.mark.parametrize(
    ("types", "fixed", "plain"),
    [
        ("u64 Bps", "(b * a).to_int(Round.UP)", "ceil_div(b * a, 10_000)"),
        ("Wad Wad", "(a.mul(b, Round.DOWN) - b + a).raw", "a * b // 10**18 - b + a"),
        ("Q64 Q64", "max(a.div(b, Round.UP), a).raw", "max(ceil_div(a << 64, b), a)"),
        ("u64 Wad", "divide(a, b, Round.DOWN)", "a * 10**18 // b"),
        ("Wad Bps", "a > b", "a > b * 10**14"),
    ],
)
def test_it_costs_no_more_than_integers(build_text, types, fixed, plain):
    stored = {"u64": "u64", "Bps": "u16", "Wad": "u128", "Q64": "u128"}
    raws = [stored[name] for name in types.split()]
    vm, programs = VM(), []
    for (a, b), body in (types.split(), fixed), (raws, plain):
        text = f"{PRELUDE}@kernel\ndef f(a: {a}, b: {b}) -> u128:\n    return {body}\n"
        programs.append(vm.load(build_text(text, "cost.py", entry="f").bytes))
    for numbers in (5, 3), (2**63, 9999), (2**100 + 1, 2**70 + 1):
        sizes = [int(raw[1:]) // 8 for raw in raws]
        data = b"".join(n.to_bytes(16, "little")[:s] for n, s in zip(numbers, sizes, strict=True))
        ours, theirs = (vm.invoke(program, data) for program in programs)
        assert (ours.code, ours.return_data) == (theirs.code, theirs.return_data)
        assert ours.compute_units <= theirs.compute_units


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("a * a", "a.mul(b, Round.DOWN)"),
        ("a / a", "has to round"),
        ("2 // a", "has to round"),
        ("a + b", "different scales"),
        ("Wad(b)", "too coarse"),
        ("Wad(int(a))", ".to_int("),
        ("Wad(0.5)", 'Wad("0.5")'),
        ("max(a, 0)", "of the same type"),
        ('Wad("1/3")', "round it"),
        ("a if a else b", "Q64"),
        ("sum([a, a])", "Wad(0))"),
        ("b", "declared Wad"),
        ("a.raw", "declared Wad"),
    ],
)
def test_what_would_round_silently_is_refused(build_text, body, advice):
    text = f"{PRELUDE}@kernel\ndef f(a: Wad, b: Q64) -> Wad:\n    return {body}\n"
    with pytest.raises(sbf.CompileError, match=r"wrong\.py:6:") as caught:
        build_text(text, "wrong.py", entry="f")
    assert advice in str(caught.value)


def test_f_strings_give_what_python_does(tmp_path):
    source = """
from sbf import i16, i128, kernel, u16, u128, u256
from sbf.fixed import I80F48, Bps, Fixed, Wad
class Twelfths(Fixed):
    raw: i16
    SCALE = 12
class Q255(Fixed):
    raw: u256
    SCALE = 2**255
@kernel
def main(a: u16, b: u128, c: i128, d: i16) -> str:
    text = f"{Bps.from_raw(a)} {Wad.from_raw(b)} {I80F48.from_raw(c)} {Twelfths.from_raw(d)}"
    return f"{text} {Q255.from_raw(a)} {Wad('0.05')}"
"""
    path = tmp_path / "text.py"
    path.write_text(source)
    original = runpy.run_path(path)["main"].py_func
    vm = VM()
    for opt in 0, 2:
        program = sbf.compile(path, entry="main", opt=opt)
        address = vm.load(program.bytes)
        for raws in (0, 0, 0, 0), (1, 2**128 - 1, -1, -4), (25_000, 10**18, -(2**127), -15):
            assert call(vm, address, program.interface, raws).value == original(*raws)
