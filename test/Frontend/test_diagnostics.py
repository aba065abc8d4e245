"""The position and wording of each refusal. `$` marks where the error must point."""

import pytest

SYNTAX = [
    ("$del a", "'del' is not supported"),
    ("$try:\n    pass\nfinally:\n    pass", "test the condition first"),
    ("$with a:\n    pass", "'with' is not supported"),
    ("$import os", "move the import to module level"),
    ("$global TABLE", "module constants are read-only"),
    ("$def inner() -> None:\n    pass", "make it a @kernel at module level"),
    ("$class Inner:\n    pass", "move it to module level"),
    ("f = $lambda: 1", "'lambda' is not supported"),
    ("d = ${1: 2}", "make it a module constant"),
    ("g = $(x for x in row)", "write a 'for' loop"),
    ("$yield a", "'yield' is not supported"),
    ("x, *rest = $data", "must be known at build time"),
    ("return sum($*grid)", "'*' cannot spread"),
    ("$try:\n    pass\nexcept* ValueError:\n    pass", "(TryStar) is not supported"),
    ("row[$1:2] = [1]", "a slice cannot be assigned"),
    ("x = data[::$2]", "the only slice with a step"),
    ("assert $(a > 1, 'small')", "a tuple is always true"),
    ("$raise", "'raise' needs an error"),
    ("raise $a", "cannot raise int"),
    ("raise $OSError()", "'OSError' has no error code"),
    ("$ValueError('oops')", "write 'raise ValueError(...)'"),
    ("match a:\n    case ${1: x}:\n        pass", "a dict pattern"),
    ("match (a, b):\n    case (1, $x) | (x, 1):\n        pass", "cannot capture"),
    ("match line:\n    case $Point():\n        pass", "the subject is Line"),
    ("match line:\n    case Line(middle=$1):\n        pass", "Line has no such field"),
]

NAMES = [
    ("return $missing", "'missing' is not defined"),
    ("x = $x + 1", "'x' is used before it is assigned"),
    ("TABLE = $TABLE", "assigning it makes it a local"),
    ("if a:\n    x = 1\nreturn $x", "'x' may have no value here"),
    ("for i in range(a):\n    pass\nreturn $i", "'i' may have no value here"),
    ("while a:\n    a -= $x\n    x = 1", "'x' may have no value here"),
    ("for i in range(4):\n    if a:\n        continue\n    x = i\nreturn $x", "no value here"),
    ("if a or (x := b):\n    return $x", "'x' may have no value here"),
    ("s = sum(i for i in row)\nreturn $i", "'i' is not defined"),
    ("x = 1\nif a:\n    x = data\nreturn $x", "'x' is bytes on one path and int on another"),
    ("x = 1\nwhile a:\n    a = $x\n    x = data", "keep it to one type"),
    ("total = 1\nreturn $totl", "did you mean 'total'?"),
    ("x: $u64[4] = row", "an array is written Array[u64, Literal[4]]"),
    ("x: $u64 | bool = 1", "a union is 'T | None', or one of several @struct classes"),
    ("x: $(u8, u8) = 1, 2", "write tuple[A, B]"),
    ("x: u8 = 1\nx: $u16 = 2", "'x' is already declared u8"),
    ("return $line.middle", "Line has no attribute 'middle'; its fields are start, end"),
    ("$line.middle = 1", "Line has no field 'middle'"),
    ("return $math.tau2", "the module 'math' has no attribute 'tau2'"),
    ("$line.start.shift", "'shift' is a method; call it"),
    ("$log", "is not called here"),
]

TYPES = [
    ("return $a / b", "for whole numbers write '//'"),
    ("$a /= b", "for whole numbers write '//'"),
    ("return a * $1e18", "a float cannot mix with an integer"),
    ("x = float(a) > $0", "write 2.0 for 2"),
    ("x: f32 = $1", "'x' is declared f32, but this is int; convert it with float(...)"),
    ("return $float(a)", "convert it with int(...)"),
    ("x = $float(a) ** 0.5", "depends on the maths library"),
    ("x = $math.exp(1.0)", "depends on the maths library"),
    ("x = $float(a) % 2.0", "floats have only"),
    ("x = math.sqrt($a)", "use math.isqrt"),
    ("x = $sum([0.1, 0.2])", "add them in a loop"),
    ("x = $(float(a), 1) == (float(b), 1)", "compare them one by one"),
    ("return a + $data", "expected an integer, but this is bytes"),
    ("return $side + 1", "use '.value', or an IntEnum"),
    ("return $data", "the result of 'main' is declared u64, but this is bytes"),
    ("$return", "the result of 'main' is declared u64, but this is None"),
    ("x: bool = $a", "'x' is declared bool, but this is int; write 'x != 0'"),
    ("x: Row = $[1, 2]", "'x' is declared Array[u64, Literal[4]], but this is a list of 2"),
    ("x: Pubkey = $b'abc'", "'x' is declared Pubkey, but this is 3 bytes"),
    ("x: bytes = $'abc'", 'write b"..."'),
    ("line.start.x = $data", "'Point.x' is declared u64, but this is bytes"),
    ("x = $a if b else data", "this can be int or bytes"),
    ("x = $(a, data)[b]", "use items of one type"),
    ("x = $(a, b)[2]", "out of range for a tuple of 2"),
    ("x = $a == data", "cannot compare int with bytes"),
    ("x = $side == 1", "cannot compare Side with int"),
    ("x = $line < line", "Line has no order"),
    ("x = $a is b", "compare with '=='"),
    ("if $log:\n    pass", "call it, or write the comparison"),
    ("for i in $a:\n    pass", "write range(...)"),
    ("$x, y = 1, 2, 3", "cannot unpack 3 items into 2"),
    ("$data[0] = 1", "the items of bytes cannot be assigned"),
    ("x = [0] * $a", "must be known at build time"),
    ("x = [0] * 4\n$x[a] = 1", "as in 'items: Array[u64, Literal[4]] = ...'"),
    ("$row += [1]", "a list has a fixed length"),
    ("$row.append(1)", "no method 'append'"),
    ("x = $row[:a]", "loop over it where it is made"),
    ("x = [i for i in row if $i]", "this filter must be known at build time"),
    ("x = $zip(row, row)", "an iterator cannot be kept"),
    ("x: $list[int] = [1]", "write Array[T, Literal[N]]"),
    ("x: $Array[u64] = [1]", "an array needs one length"),
    ("x: $Array[int, Literal[1]] = [1]", "'int' has none"),
    ("x: $Array[u64, Literal[1 << 40]] = [1]", "4 GiB"),
    ("x: $tuple[u8, ...] = (1,)", "a tuple's length is fixed"),
    ("x: $Vec[tuple[()]] = []", "give this Vec a capacity"),
    ("x: $u65 = 1", "NameError: name 'u65' is not defined"),
]

CALLS = [
    ("x = a or a > b\nlog(str($x))", "which print differently"),
    ("x = 0\nfor i in row:\n    log(str($x))\n    x = max(i > 1, x)", "write int(...)"),
    ("$print(a)", "use sbf.log"),
    ("log($a)", "'log' takes a string"),
    ("x = $sorted(row)", "'sorted' is not available in a kernel"),
    ("x = $a(1)", "int cannot be called"),
    ("x = $len(row, row)", "'len' takes 1 argument"),
    ("x = $Point(1)", "'Point' needs a value for 'y'"),
    ("x = Point(1, 2, $3)", "'Point' takes 2 by position, but 3 are given"),
    ("x = Point(1, $z=2)", "takes no argument named 'z'"),
    ("x = Point(1, $x=2)", "'x' is given twice"),
    ("line.start.shift($data)", "'step' of 'Point.shift' is declared u64"),
    ("x = a.to_bytes($b, 'little')", "the length must be known at build time"),
    ("x = a.to_bytes(8, $'middle')", "the byte order must be"),
    ("x = $Pubkey('111')", "a Pubkey has 32 bytes, not 3"),
    ("x = unchecked.load(u8, $a)", "is declared Address, but this is int"),
    ("x = unchecked.address_of($a)", "has an address"),
    ("x = $unchecked.address_of(data) * 2", "an Address has only"),
]

DEFINITIONS = [
    ("@kernel\ndef f($x) -> None: ...", "the parameter 'x' needs a type"),
    ("@unchecked.entrypoint\ndef f(x: $int) -> None: ...", "use a type such as u64 or i64"),
    ("@kernel\ndef f(*$x: u8) -> None: ...", "a fixed list of parameters"),
    ("@kernel\n$def f(x: u8): ...", "'f' needs a result type"),
    ("@kernel\n$async def f() -> None: ...", "cannot be 'async'"),
    ("@kernel\n$def f(x: u8) -> u8:\n    if x:\n        return 1", "can reach its end"),
    ("def g(): ...\n@kernel\ndef f() -> None:\n    $g()", "write @kernel above it"),
    ("@kernel\ndef f() -> None:\n    $f()", "this call of 'f' is recursive"),
    ("class C: ...\n@kernel\ndef f(c: $C) -> None: ...", "write @struct above the class"),
    ("D = bytearray(1)\n@kernel\ndef f() -> u8:\n    return $D[0]", "a value of type 'bytearray'"),
    ("L = []\nL.append(L)\n@kernel\ndef f() -> u8:\n    return len($L)", "contains itself"),
    ("T: Row = [1]\n@kernel\ndef f() -> u8:\n    return $T[0]", "but has 1 items"),
    ("T: Row = [-1] * 4\n@kernel\ndef f(i: u8) -> u8:\n    return $T[i]", "does not fit"),
    ("@struct\nclass S:\n    n: $int\n@kernel\ndef f(s: S) -> None: ...", "needs a fixed size"),
    ("@struct\nclass S:\n    n: $'S'\n@kernel\ndef f(s: S) -> None: ...", "would contain itself"),
    (
        "@struct\nclass S:\n    def __post_init__(self): ...\n@kernel\ndef f(s: $S) -> None: ...",
        "'S' has the method '__post_init__', which kernels would ignore",
    ),
    ("@unchecked.entrypoint\n$def f(x: u8) -> None: ...", "takes an unchecked.Input"),
    ("@unchecked.entrypoint\ndef f() -> $bool: ...", "its exit code as a u64"),
    (
        "@unchecked.entrypoint\ndef f() -> None: ...\n@unchecked.entrypoint\n$def g() -> None: ...",
        "only one @entrypoint",
    ),
    (
        "from sbf.unchecked.syscalls import sol_remaining_compute_units as left\n"
        "@kernel\ndef f() -> u64:\n    return $left()",
        "not available on mainnet",
    ),
    (
        "class E(Exception):\n    code = 0\n@kernel\ndef f() -> None:\n    raise $E",
        "other than 0",
    ),
    (
        "import enum\nclass May(enum.IntFlag):\n    READ = 1\n"
        "@kernel\ndef f(a: u8) -> u8:\n    return a & ~$May.READ",
        "a Flag has its own '~'",
    ),
    (
        "class Wad(int):\n    def __mul__(self, other): return int(self) * other // 10**18\n"
        "RATE = Wad(5)\n@kernel\ndef f(a: u8) -> u8:\n    return $RATE * a",
        "'Wad' has the method '__mul__'",
    ),
]


@pytest.mark.parametrize(("text", "message"), SYNTAX + NAMES + TYPES + CALLS + DEFINITIONS)
def test_refusal(refused, text, message):
    refused(text, message)


def test_each_function_reports_its_first_error(translate):
    source = "@kernel\ndef f() -> u8:\n    return x + y\n@kernel\ndef g() -> u8:\n    return z"
    with pytest.raises(Exception, match=r"(?s)'x' is not defined.*'z' is not defined") as caught:
        translate(source)
    assert "'y'" not in str(caught.value)


def test_long_chains_compile(translate):
    assert translate("return " + " + ".join(["a"] * 900)).count("kernel.add") == 899
    cases = "".join(f"elif a == {n}:\n    return {n}\n" for n in range(900))
    assert translate(f"if b:\n    pass\n{cases}").count("kernel.cmp eq") == 900


@pytest.mark.parametrize("terms", [2_500, 50_000])
def test_deep_nesting_is_an_error(translate, terms):
    with pytest.raises(Exception, match=r"case.py:\d+:\d+: error: .*nested"):
        translate("return " + " + ".join(["a"] * terms))
