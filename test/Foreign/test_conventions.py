"""Kernels pass random structs by value to callees that clang compiled, on every target.

The callees come as an object, which only the real convention can reach, and then as C, which is
inlined once each call has been matched with its definition.
"""

import shutil
import subprocess
from random import Random

import pytest

import sbf
from Bindings.node import build_module, needs_node, run_script
from Foreign.structs import PRELUDE, SCALARS, make_structs
from kernels.harness import machines
from sbf.run import call
from toolchain import LLVM_BIN

CALLS = 60
START = """
void *memcpy(void *to, const void *from, unsigned long size) {
  while (size--) ((volatile char *)to)[size] = ((const char *)from)[size];
  return to;
}
uint64_t first_wrong(uint64_t *result);
#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
  uint64_t result = 254;
  if (first_wrong(&result)) result = 255;
#ifdef __x86_64__
  __asm__ volatile("syscall" : : "a"(60), "D"(result));
#else
  __asm__ volatile("mov x0, %0; mov x8, 93; svc 0" : : "r"(result) : "x0", "x8");
#endif
}
"""


def make_call(random, index, structs):
    """A function of C that tests its arguments, and a kernel that tests its result."""
    count = random.choice((1, 2, 3, 5, 9))
    types = [random.choice(random.choice((structs, structs, SCALARS))) for _ in range(count)]
    result = random.choice(random.choice((structs, structs, structs, SCALARS)))
    given, returned = [type.sample(random) for type in types], result.sample(random)

    tests = "".join(
        f"  wrong |= {path} != {scalar.in_c(value)};\n"
        for i, type in enumerate(types)
        for path, scalar, value in type.leaves(f"a{i}", given[i])
    )
    leaves = list(result.leaves("result", returned))
    stores = "".join(f"  {path} = {scalar.in_c(value)};\n" for path, scalar, value in leaves)
    parameters = ", ".join(type.declare(f"a{i}") for i, type in enumerate(types))
    c = (
        f"{result.declare(f'callee{index}')}({parameters}) {{\n"
        f"  {result.declare('result')};\n{tests}{stores}  return result;\n}}\n"
    )
    python = f"""
@extern
def callee{index}({", ".join(f"a{i}: {t.python}" for i, t in enumerate(types))}) -> {result.python}:
    ...

@cold
def case{index}() -> bool:
    result = callee{index}({", ".join(t.in_python(given[i]) for i, t in enumerate(types))})
    return not was_wrong() and {" and ".join(f"{path} == {value}" for path, _, value in leaves)}
"""
    return c, python


@pytest.fixture
def sources(fuzz_scale, tmp_path):
    """For each seed, the Python text and the C file. `first_wrong` counts cases from 1."""

    def generate(first_seed):
        for seed in range(first_seed, first_seed + fuzz_scale):
            random = Random(seed)
            structs = make_structs(random, 40)
            c, python = zip(*(make_call(random, i, structs) for i in range(CALLS)), strict=True)
            (tmp_path / "callees.c").write_text(
                "#include <stdint.h>\nstatic _Bool wrong;\n"
                "_Bool was_wrong(void) { return wrong; }\n"
                + "".join(struct.define_in_c() for struct in structs)
                + "".join(c)
            )
            text = PRELUDE + "".join(struct.define_in_python() for struct in structs)
            text += "\n@extern\ndef was_wrong() -> bool: ...\n" + "".join(python)
            text += "\n@kernel\ndef first_wrong() -> u64:\n"
            text += "".join(
                f"    if not case{i}():\n        return {i + 1}\n" for i in range(CALLS)
            )
            yield text + "    return 0\n", tmp_path / "callees.c"

    return generate


def clang(triple, source):
    output = source.with_suffix(".o")
    command = [LLVM_BIN / "clang", f"--target={triple}", "-O1", "-ffreestanding", "-c", source]
    subprocess.run([*command, "-o", output], check=True)
    return output


@pytest.mark.parametrize("form", ["object", "source"])
def test_on_chain(sources, build_text, form):
    for python, c in sources(0):
        if form == "object":
            sbf.compile(c, emit="obj").write(c := c.with_suffix(".o"))
        program = build_text(python, "calls.py", c, entry="first_wrong", opt=2 * (form == "source"))
        vm = machines()[0]
        result = call(vm, vm.load(program.bytes), program.interface, [])
        assert (result.error, result.value) == (None, 0)


@pytest.mark.parametrize("form", ["object", "source"])
@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_on_linux(sources, build_text, tmp_path, machine, form):
    emulator = [] if machine == "x86_64" else ["qemu-aarch64"]
    if emulator and not shutil.which(emulator[0]):
        pytest.skip("needs Debian's qemu-user")
    triple = f"{machine}-linux-gnu"
    (tmp_path / "start.c").write_text("#include <stdint.h>\n" + START)
    start = clang(triple, tmp_path / "start.c")
    for python, c in sources(1000):
        others, objects = ([c], []) if form == "source" else ([], [clang(triple, c)])
        options = {"target": "host", "triple": triple, "emit": "obj"}
        build_text(python, "calls.py", *others, **options).write(tmp_path / "calls.o")
        link = [LLVM_BIN / "ld.lld", "-o", "calls", "calls.o", start, *objects]
        subprocess.run(link, cwd=tmp_path, check=True)
        assert subprocess.run([*emulator, tmp_path / "calls"]).returncode == 0


@needs_node
@pytest.mark.parametrize("form", ["object", "source"])
def test_in_wasm(sources, tmp_path, form):
    for python, c in sources(2000):
        build_module(tmp_path, python, others=[c if form == "source" else clang("wasm32", c)])
        script = 'import { first_wrong } from "./kernels.mjs"; console.log(first_wrong());'
        assert run_script(tmp_path, script) == "0n\n"
