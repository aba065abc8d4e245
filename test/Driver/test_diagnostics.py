"""Bad input gives status 1 and a located error, and loses nothing."""

import pytest

import sbf

KERNEL = "from sbf import kernel, u64\n\n\n@kernel\ndef f(x: u64) -> u64:\n"
GOOD_C = "long entrypoint(void) { return 0; }\n"

CASES = {
    "python syntax": ("a.py", KERNEL + "    return x +\n", "6:15", "invalid syntax"),
    "python type": ("a.py", KERNEL + "    return x / 2\n", "6:12", "//"),
    "python construct": ("a.py", KERNEL + "    return (lambda: x)()\n", "6:13", "lambda"),
    "c syntax": ("a.c", "long entrypoint(void) {\n  return 1 +;\n}\n", "2:13", "expected"),
    "c undefined": (
        "a.c",
        "long nowhere(void);\nlong entrypoint(void) {\n  return nowhere();\n}\n",
        "3:10",
        "undefined symbol 'nowhere'",
    ),
    "c undefined in a table": (
        "a.c",
        "long a(void), b(void);\nstatic long (*const all[])(void) = {a, a, a};\n"
        "long entrypoint(long *i) {\n  return all[*i]() + all[i[1]]();\n}\n",
        "4:10",
        "undefined symbol 'a'",
    ),
    "c syscall arguments": (
        "a.c",
        'void sol_log_(const char *);\nlong entrypoint(void) {\n  sol_log_("");\n  return 0;\n}\n',
        "3:3",
        "'sol_log_' takes 2",
    ),
    "c entry signature": ("a.c", "\ndouble entrypoint(void) { return 1; }\n", "2:1", "returns"),
    "c no entry": ("a.c", "long other(void) { return 1; }\n", "1:1", "'entrypoint'"),
    "llvm syntax": ("a.ll", "define i64 @entrypoint() {\n  ret i64 %x\n}\n", "2:11", "%x"),
    "llvm undefined": (
        "a.ll",
        "declare i64 @nowhere()\ndefine i64 @entrypoint() {\n  %x = call i64 @nowhere()\n"
        "  ret i64 %x\n}\n",
        "3:3",
        "undefined symbol 'nowhere'",
    ),
    "llvm other target": ("a.ll", 'target datalayout = "E"\n', "1:1", "big-endian"),
    "mlir syntax": ("a.mlir", "func.func @f() {\n  nothing.here\n}\n", "2:3", "nothing"),
    "mlir undefined": (
        "a.mlir",
        "func.func private @nowhere() -> i64\nfunc.func @entrypoint() -> i64 {\n"
        "  %x = call @nowhere() : () -> i64\n  return %x : i64\n}\n",
        "3:8",
        "undefined symbol 'nowhere'",
    ),
    "unknown kind": ("a.txt", "text\n", "1:1", "unknown kind of input"),
}


@pytest.mark.parametrize(("name", "text", "position", "cause"), CASES.values(), ids=CASES)
def test_error_has_its_position_and_line(tmp_path, tool, name, text, position, cause):
    (tmp_path / name).write_text(text)
    (tmp_path / "out.so").write_text("earlier")
    entry = ["--entry", "f"] if name.endswith(".py") else []
    result = tool("sbf", "build", name, "-o", "out.so", *entry)
    heading, source, *_ = result.stderr.splitlines()
    assert result.returncode == 1
    assert heading.startswith(f"{name}:{position}: error: ")
    assert cause in heading
    assert source == text.splitlines()[int(position.split(":")[0]) - 1]
    assert sorted(path.name for path in tmp_path.iterdir()) == [name, "out.so"]
    assert (tmp_path / "out.so").read_text() == "earlier"


@pytest.mark.parametrize("name", ["no.py", "no.c", "no.ll", "no.mlir", "no.o"])
def test_missing_file(tool, name):
    result = tool("sbf", "build", name)
    assert result.returncode == 1
    assert result.stderr.startswith(f"{name}:1:1: error: ")
    assert "No such file" in result.stderr


@pytest.mark.parametrize("name", ["bad.bc", "bad.o", "bad.ll", "bad.mlir", "bad.py"])
def test_binary_rubbish(tmp_path, name):
    (tmp_path / name).write_bytes(b"BC\xc0\xde" + bytes(range(256)))
    with pytest.raises(sbf.CompileError, match=rf"{name}:\d+:\d+: error: "):
        sbf.compile(tmp_path / name)


def test_duplicate_symbol_names_both_places(tmp_path, tool):
    (tmp_path / "a.c").write_text(GOOD_C)
    (tmp_path / "b.c").write_text("\n" + GOOD_C)
    errors = tool("sbf", "build", "a.c", "b.c").stderr
    assert "b.c:2:1: error: duplicate symbol 'entrypoint'" in errors
    assert "a.c:1:1: note: " in errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--arch", "v9"], "v9"),
        (["-O7"], "invalid choice"),
        (["--emit", "kernel"], "already past"),
        (["--entry", "f"], "needs a Python file"),
        (["-o", "a.c"], "would overwrite the input"),
        (["-o", "a.c/out.so"], "cannot write"),
        (["-o", "."], "cannot write"),
    ],
)
def test_bad_options(tmp_path, tool, arguments, cause):
    (tmp_path / "a.c").write_text(GOOD_C)
    result = tool("sbf", "build", "a.c", *arguments)
    assert result.returncode == 1
    assert "error: " in result.stderr
    assert cause in result.stderr
    assert (tmp_path / "a.c").read_text() == GOOD_C
