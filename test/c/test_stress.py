"""llvm-stress's random modules must compile, verify and load."""

import subprocess

import sbf
from c.harness import CONFIGURATIONS, get_vms
from toolchain import LLVM_BIN

# The optimiser can learn nothing of arguments that come from the input.
ENTRY = """
define i64 @entrypoint(ptr %input, ptr %data) {{
  %word = load i64, ptr %data
  %other = inttoptr i64 %word to ptr
  %half = load i32, ptr %input
  %byte = load i8, ptr %other
  call void @autogen_SD{seed}(ptr %input, ptr %data, ptr %other, i32 %half, i64 %word, i8 %byte)
  ret i64 0
}}
"""


def pytest_generate_tests(metafunc):
    scale = metafunc.config.getoption("--fuzz-scale")
    metafunc.parametrize("seed", range(len(CONFIGURATIONS) if scale == 1 else 500 * scale))


def test_stress(seed, tmp_path):
    source = tmp_path / "random.ll"
    command = [LLVM_BIN / "llvm-stress", f"--seed={seed}", "--size=100"]
    source.write_text(subprocess.check_output(command, text=True) + ENTRY.format(seed=seed))
    arch, opt = CONFIGURATIONS[seed % len(CONFIGURATIONS)]
    elf = sbf.compile(source, arch=arch, opt=opt).bytes
    for vm in get_vms():
        assert vm.account(vm.load(elf)).executable
