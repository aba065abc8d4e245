"""The stages of a build can be emitted, transformed and fed back."""

import pytest

import sbf
from sbf.ir import Module

PROGRAMS = {
    "swap": ("examples/swap.py", "swap_out"),
    "cpi": ("examples/rosetta/cpi.py", None),
    "transfer": ("examples/rosetta/transfer_lamports.py", None),
}


@pytest.fixture(params=PROGRAMS.values(), ids=PROGRAMS)
def program(request, root):
    path, entry = request.param
    return root / path, entry


@pytest.mark.parametrize("opt", ["0", "2"])
def test_the_named_pipeline_gives_the_same_bytes(tmp_path, tool, program, opt):
    path, entry = program
    sbf.compile(path, entry=entry, emit="kernel").write(tmp_path / "kernel.mlir")
    for command in [
        ["sbf-opt", f"--kernel-to-legalized=opt={opt}", "kernel.mlir", "-o", "legal.mlir"],
        ["sbf", "build", f"-O{opt}", "legal.mlir"],
    ]:
        result = tool(*command)
        assert result.returncode == 0, result.stderr
    direct = sbf.compile(path, entry=entry, opt=opt).bytes
    assert (tmp_path / "target/deploy/legal.so").read_bytes() == direct


@pytest.mark.parametrize("debug", [False, True])
@pytest.mark.parametrize("stage", ["kernel", "sbf", "legalized"])
def test_each_mlir_stage_builds_to_the_same_bytes(program, stage, debug):
    path, entry = program
    text = sbf.compile(path, entry=entry, emit=stage, debug=debug).text
    assert ("loc(" in text) == debug
    assert sbf.compile(Module(text)).bytes == sbf.compile(path, entry=entry).bytes


@pytest.mark.parametrize(
    ("stage", "mark"),
    [
        ("kernel", "kernel.func"),
        ("sbf", "sbf.sol_log_"),
        ("legalized", "sbf.legalized"),
        ("llvm", "@sol_log_("),
        ("asm", "exit"),
    ],
)
def test_text_stages_are_printed(tool, root, stage, mark):
    assert (
        mark
        in tool("sbf", "build", root / "examples/rosetta/helloworld.py", "--emit", stage).stdout
    )


def test_a_failed_pipeline_leaves_the_module_whole():
    module = Module("func.func @f() { return }")
    before = str(module)
    with pytest.raises(sbf.CompileError, match="unknown optimisation level"):
        module.run("standard-to-llvm,sbf-optimize{opt=9}")
    with pytest.raises(sbf.CompileError, match="no-such-pass"):
        module.run("no-such-pass")
    assert str(module) == before


def test_the_pipeline_example_reads_each_stage(tool, root):
    result = tool("python", root / "examples/pipeline.py")
    assert result.returncode == 0, result.stderr
    stages = [line for line in result.stdout.splitlines() if line.startswith("==")]
    assert len(stages) == 5
    assert "the same bytes as a direct build" in result.stdout


def test_every_syscall_is_an_op_that_crosses_llvm():
    from inspect import getmembers, signature

    from sbf.unchecked import syscalls

    stubs = {
        name: signature(stub)
        for name, stub in getmembers(syscalls)
        if name.startswith("sol_") or name == "abort"
    }
    assert len(stubs) > 40
    text = ""
    for name, stub in stubs.items():
        operands = ["%n" if p.annotation is sbf.u64 else "%p" for p in stub.parameters.values()]
        result = "%result = " if stub.return_annotation is sbf.u64 else ""
        text += f"""llvm.func @calls_{name}(%p: !llvm.ptr, %n: i64) {{
            {result}sbf.{name} {", ".join(operands)}
            llvm.return
        }}"""
    module = Module(text)
    module.run("sbf-optimize")
    found = [name for name in module.operation_names() if name.startswith("sbf.")]
    assert found == [f"sbf.{name}" for name in stubs]
