"""`define` and `-D`."""

import re
import subprocess
import sys

import pytest

import sbf
from manual import blocks
from sbf.run import call
from sbf.testing import VM, Client

KEY = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"
SOURCE = """import enum
from sbf import Pubkey, define, f64, i8, kernel, u16, u64

class Cluster(enum.Enum):
    DEVNET = 1
    MAINNET = 2

ORACLE = define("ORACLE", Pubkey)
FEE = define("FEE", u16, default=30)
SHIFT = define("SHIFT", i8, default=-1)
SCALE = define("SCALE", f64, default=0.5)
PAUSED = define("PAUSED", bool, default=False)
SEED = define("SEED", bytes, default=b"ab")
LABEL = define("LABEL", str, default="")
CLUSTER = define("CLUSTER", Cluster, default=Cluster.MAINNET)

@kernel
def show() -> tuple[Pubkey, u16, i8, f64, bool, u64, u64, u64]:
    return ORACLE, FEE, SHIFT, SCALE, PAUSED, SEED[0], len(LABEL.encode()), CLUSTER.value
"""


def show(build_text, defines):
    program, vm = build_text(SOURCE, "x.py", entry="show", defines=defines), VM()
    return call(vm, vm.load(program), program.interface, []).value


def test_defaults_words_and_values(build_text):
    key = sbf.Pubkey(KEY)
    assert show(build_text, [f"ORACLE={KEY}"]) == (key, 30, -1, 0.5, False, 97, 0, 2)
    words = f"ORACLE={KEY} FEE=0x10 SHIFT=-128 SCALE=2 PAUSED SEED=ff00 LABEL=a=é CLUSTER=DEVNET"
    assert show(build_text, words.split()) == (key, 16, -128, 2.0, True, 255, 4, 1)
    values = {"ORACLE": key, "FEE": 1_000, "PAUSED": False, "SEED": b"\7", "LABEL": "two words"}
    assert show(build_text, values) == (key, 1000, -1, 0.5, False, 7, 9, 2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "x.py:8:10: error: .*ORACLE has no value; pass -D ORACLE=VALUE"),
        ("ORACEL=$", "ORACLE has no value; -D ORACEL is given instead"),
        ("ORACLE=0OIl", "x.py:8:10: error: .*does not give an address in base58"),
        ("ORACLE=$ FEE=65536", "x.py:9:7: error: .*does not give an integer from 0 to 65535"),
        ("ORACLE=$ FEE", "-D FEE does not give an integer"),
        ("ORACLE=$ PAUSED=no", "does not give true or false"),
        ("ORACLE=$ CLUSTER=testnet", "does not give one of DEVNET, MAINNET"),
        ("ORACLE=$ FEES=1", "nothing uses -D FEES; did you mean 'FEE'"),
        ("ORACLE=$ OTHER=1", "nothing uses -D OTHER; the program defines ORACLE, FEE"),
        ("ORACLE=$ FEE=1 FEE=2", "-D gives 'FEE' two values"),
    ],
)
def test_refusals(build_text, words, message):
    with pytest.raises(sbf.CompileError, match=message):
        show(build_text, words.replace("$", KEY).split())


def test_a_name_may_be_for_the_c_beside_it(build_text, tmp_path):
    (tmp_path / "a.c").write_text('#include "a.h"\n')
    (tmp_path / "a.h").write_text("#if !FOR_C\n#error\n#endif\n")
    given = {"ORACLE": KEY, "FOR_C": True}
    assert build_text(SOURCE, "x.py", tmp_path / "a.c", entry="show", defines=given).bytes
    with pytest.raises(sbf.CompileError, match="nothing uses -D FOR"):
        build_text(SOURCE, "x.py", tmp_path / "a.c", entry="show", defines=given | {"FOR": 1})


def test_the_commands(tool, tmp_path):
    (tmp_path / "x.py").write_text(SOURCE)
    assert (
        f"'{KEY}'), 7, " in tool("sbf", "run", "x.py:show", f"-DORACLE={KEY}", "-D", "FEE=7").stdout
    )
    done = tool("sbf", "build", "x.py", "--entry", "show", f"-DORACLE={KEY}", "-DFEES=7")
    assert done.returncode == 1 and not (tmp_path / "target").exists()


def test_the_example_in_the_manual(root, tmp_path):
    (tmp_path / "shop.py").write_text(blocks("docs/verified-builds.md", "python")[0])
    for fee in (5, 6):
        vm = VM()
        treasury = vm.create_wallet()
        shop = Client(vm, tmp_path / "shop.py", defines={"TREASURY": treasury, "FEE_BPS": fee})
        receipt = shop.fee(amount=10_000)
        assert (receipt.value, receipt.accounts.treasury) == (fee, treasury)

    (tmp_path / "x.py").write_text(SOURCE + 'WRONG: str = define("WRONG", u64)\n')
    command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", root / ".mypy_cache"]
    done = subprocess.run(
        [*command, "shop.py", "x.py"], cwd=tmp_path, text=True, capture_output=True
    )
    assert re.findall(r"(\w+\.py:\d+): error", done.stdout) == ["x.py:20"], done.stdout
