"""The host and wasm32 targets leave code that is right, and needs no run-time library."""

import ctypes
import platform
import re
from types import SimpleNamespace

import pytest

from rules import float_cases, integer_cases
from rules.cases import check, import_program, run_llvm

RETURN_DATA = """
@returned = global [256 x i8] zeroinitializer
@length = global i64 0
define void @sol_set_return_data(ptr %data, i64 %length) {
  call void @llvm.memcpy(ptr @returned, ptr %data, i64 %length, i1 false)
  store i64 %length, ptr @length
  ret void
}
"""


class Library:
    """Stands where the VM does."""

    def load(self, path):
        return ctypes.CDLL(str(path))

    def invoke(self, library, data):
        library.entrypoint(None, ctypes.create_string_buffer(data))
        size = ctypes.c_int64.in_dll(library, "length").value
        returned = (ctypes.c_char * size).in_dll(library, "returned")
        return SimpleNamespace(ok=True, return_data=bytes(returned))


@pytest.mark.parametrize("target", ["host", f"host features={platform.machine()}", "wasm32"])
def test_native_target(target, tmp_path):
    single = float_cases.SINGLE
    cases = [*integer_cases.instructions(128), *integer_cases.instructions(200)]
    cases += [*float_cases.arithmetic(single), *float_cases.integer_conversions(single, 128)]
    cases += integer_cases.instructions(512)
    module = import_program(cases)
    module.run(f"legalize-apply{{target={target}}},legalize-verify{{target={target.split()[0]}}}")
    text = run_llvm("mlir-translate", "--mlir-to-llvmir", text=module.text())
    text = re.sub("target datalayout.*", "", text)

    triple = ["-mtriple=wasm32"] if target == "wasm32" else []
    run_llvm("llc", *triple, "-O1", "-filetype=obj", "-o", tmp_path / "code.o", text=text)
    undefined = run_llvm("llvm-nm", "--undefined-only", "-j", tmp_path / "code.o", text="").split()
    given = "__(stack|indirect)_" if target == "wasm32" else "[a-z]+f$"  # Or the maths library.
    assert [name for name in undefined if not re.match(given, name)] == ["sol_set_return_data"]

    # What is legal for wasm32 runs on the host too.
    library = tmp_path / "code.so"
    text = re.sub("declare void @sol_set_return_data.*", RETURN_DATA, text)
    run_llvm("clang", "-w", "-shared", "-fPIC", "-xir", "-", "-lm", "-o", library, text=text)
    check(Library(), library, cases, 20)
