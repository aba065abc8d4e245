"""Random IR gives the same results in the VM as it does on the host."""

import ctypes
import random
import struct
import subprocess

from sbf.testing import VM
from Target.SBF.random_ir import generate, pick_number
from toolchain import LLVM_BIN

CASES = 60
INPUTS = 12

# The instruction data is a case's number and its three arguments.
ENTRYPOINT = """
declare void @sol_memset_(ptr, i8, i64)
declare void @sol_set_return_data(ptr, i64)
define i64 @entrypoint(ptr %input, ptr %data) {
  %out = alloca i64
  %words = load [4 x i64], ptr %data
  %index = extractvalue [4 x i64] %words, 0
  %a = extractvalue [4 x i64] %words, 1
  %b = extractvalue [4 x i64] %words, 2
  %c = extractvalue [4 x i64] %words, 3
  %slot = getelementptr ptr, ptr @cases, i64 %index
  %case = load ptr, ptr %slot
  %result = call i64 %case(i64 %a, i64 %b, i64 %c)
  store i64 %result, ptr %out
  call void @sol_set_return_data(ptr %out, i64 8)
  ret i64 0
}
"""

HOST_SYSCALLS = """
define void @sol_memset_(ptr %start, i8 %byte, i64 %length) {
  call void @llvm.memset(ptr %start, i8 %byte, i64 %length, i1 false)
  ret void
}
"""


def load_natively(text, path):
    command = [LLVM_BIN / "clang", "-w", "-O0", "-shared", "-fPIC", "-x", "ir", "-", "-o", path]
    subprocess.run(command, input=text + HOST_SYSCALLS, text=True, check=True)
    return ctypes.CDLL(path)


def test_agrees_with_the_host(arch, build_ir, tmp_path, fuzz_scale):
    vm = VM()
    table = ", ".join(f"ptr @case{index}" for index in range(CASES))
    for repeat in range(fuzz_scale):
        seed = f"{arch}-{repeat}"
        text = generate(seed, CASES, signed_division=arch == "v2")
        host = load_natively(text, tmp_path / f"{seed}.so")
        text += f"@cases = constant [{CASES} x ptr] [{table}]\n{ENTRYPOINT}"
        programs = {level: vm.load(build_ir(text, arch, level)) for level in (0, 2)}
        rng = random.Random(seed)
        for index in range(CASES):
            case = host[f"case{index}"]
            case.argtypes, case.restype = [ctypes.c_uint64] * 3, ctypes.c_uint64
            for _ in range(INPUTS):
                arguments = [pick_number(rng) for _ in range(3)]
                expected = struct.pack("<Q", case(*arguments))
                for level, program in programs.items():
                    outcome = vm.invoke(program, struct.pack("<4Q", index, *arguments))
                    where = f"seed {seed}, -O{level}, case{index}{tuple(arguments)}"
                    assert (outcome.fault, outcome.return_data) == (None, expected), where
