"""`sbf run`."""

import re

import pytest

import sbf
from kernels.harness import build, complete
from sbf.cli.run import run

KEY = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"
SYSTEM = "1" * 32
SOURCE = '''
class TooBig(Exception):
    """The amount is too big"""

class Side(Enum):
    BUY = 1
    SELL = 2

@struct
class Order:
    side: Side
    owner: Pubkey
    size: u128

def add(a: i64, b: i64) -> i64:
    log("adding")
    if a > 1000:
        raise TooBig
    return a + b

def main(order: Order, flags: Array[bool, Literal[2]], data: bytes) -> tuple[Order, bool, bytes]:
    return order, flags[1], data
'''


@pytest.fixture(scope="module")
def echo():
    return build(complete(SOURCE))


@pytest.fixture
def sbf_run(tool, tmp_path):
    (tmp_path / "case.py").write_text(complete(SOURCE))
    return lambda *arguments: tool("sbf", "run", *arguments)


def test_logs_result_and_cost(sbf_run):
    process = sbf_run("case.py:add", "-0x10", "-1_000", "--gates", "all", "-O0")
    assert (process.returncode, process.stderr) == (0, "")
    assert re.fullmatch(r"log: adding\nresult: -1016\ncompute units: \d+\n", process.stdout)


def test_a_kernel_error(sbf_run):
    process = sbf_run("case.py:add", "1001", "-1")
    assert process.returncode == 1
    assert "log: adding\nerror: TooBig (code 6000)" in process.stdout


def test_an_error_can_log_its_line(sbf_run):
    line = complete(SOURCE).splitlines().index("    return a + b") + 1
    process = sbf_run("case.py:add", "-1", str(-(2**63)), "--log-errors")
    assert f"log: adding\nlog: error at case.py:{line}\n" in process.stdout


def test_a_bad_argument(sbf_run):
    process = sbf_run("case.py:add", "1", str(2**63))
    assert (process.returncode, process.stdout) == (1, "")
    assert process.stderr.startswith(f"sbf: error: argument b: {2**63} does not fit i64")


@pytest.mark.parametrize("key", [KEY, SYSTEM])
@pytest.mark.parametrize(
    "order",
    [
        "{{'side': 'SELL', 'owner': '{}', 'size': {}}}",
        "{{side: SELL, owner: {}, size: {}}}",
        "Order(side=Side.SELL, owner=Pubkey('{}'), size={})",
    ],
)
def test_literals(echo, capsys, order, key):
    size = int("1" * 33)
    assert run(echo, [order.format(key, size), "[False, true]", r'b"a\x00"'], "mainnet") == 0
    printed = f"Order(side=Side.SELL, owner=Pubkey('{key}'), size={size})"
    assert capsys.readouterr().out.startswith(f"result: ({printed}, True, b'a\\x00')\n")


@pytest.mark.parametrize(
    "arguments, message",
    [
        ([], r"main\(order, flags, data\) takes 3 arguments, not 0"),
        (["{", "[]", "b''"], "argument order: '{' is not a Python literal"),
        (["print(1)", "[]", "b''"], "argument order: .* is not a Python literal"),
        (["{[]: 1}", "[]", "b''"], "argument order: .* is not a Python literal"),
        (["5", "[]", "b''"], "argument order: expected the fields of Order"),
        ([f"{{side: BUY, owner: {KEY}, size: 1}}", "[1, no]", "b''"], r"argument flags\[1\]"),
        ([f"{{side: BUY, owner: {KEY}, size: 1}}", "1, 0", repr(b"a" * 66_000)], "holds 65,535"),
    ],
)
def test_unsuitable_arguments(echo, arguments, message):
    with pytest.raises(sbf.CompileError, match=message):
        run(echo, arguments, "mainnet")
