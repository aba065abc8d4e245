"""Each mistake in the tables here gets a message that has its place and says what to write."""

import contextlib
import io
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import sbf
from sbf import cli

TABLE = tomllib.loads("".join(map(Path.read_text, sorted(Path(__file__).parent.glob("*.toml")))))
PRELUDES = {kind: cases.pop("prelude", "") for kind, cases in TABLE.items()}
MARK = "#!"


def in_source(kind, code, root):
    text = PRELUDES[kind] + code
    Path("mine.py").write_text(text)
    with pytest.raises(sbf.CompileError) as caught:
        sbf.compile("mine.py", entry="f" if kind == "kernel" else None)
    marked = text[: text.index(MARK)].count("\n") + 1
    assert (caught.value.file, caught.value.line) == ("mine.py", marked), str(caught.value)
    return "\n".join(each.message for each in caught.value.diagnostics)


def in_test(kind, code, root):
    """Python's traceback gives the place."""
    shutil.copy(root / "examples" / "counter" / "counter.py", ".")
    scope = {}
    exec(PRELUDES[kind], scope)
    with pytest.raises(Exception) as caught:
        exec(code, scope)
    return str(caught.value)


def on_the_command_line(kind, code, root):
    for name in ["counter/counter.py", "swap.py"]:
        shutil.copy(root / "examples" / name, ".")
    Path("lib.rs").touch()
    with contextlib.redirect_stderr(io.StringIO()) as printed, pytest.raises(SystemExit) as ended:
        raise SystemExit(cli.run_command(shlex.split(code)))
    assert ended.value.code == 1 and "error: " in printed.getvalue()
    return printed.getvalue()


MAKERS = {"test": in_test, "command": on_the_command_line}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in TABLE for name in TABLE[kind]])
def test_the_message_says_what_to_write(kind, name, root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, advice = TABLE[kind][name]
    assert advice in MAKERS.get(kind, in_source)(kind, code, root)
