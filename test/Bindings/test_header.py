"""Headers are clean C and C++, and C that uses them agrees with Python and with the IDL."""

import subprocess
from pathlib import Path
from random import Random

import pytest
from solders.pubkey import Pubkey

import sbf
from Foreign.structs import PRELUDE, make_structs
from sbf.borsh import Codec
from sbf.testing import VM
from toolchain import LLVM_BIN

MARKET = Path(__file__).parent / "Inputs/market.py"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
COMPILERS = [
    ["gcc", "-xc", "-std=c99"],
    ["g++", "-xc++", "-std=c++11"],
    [LLVM_BIN / "clang", "-xc", "-std=c23"],
    [LLVM_BIN / "clang", "-xc++", "-std=c++20"],
]
CALLER = r"""
#include "market.h"
#include "market.h"
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  uint8_t small;
  assert(delete_(1, 6, 3, &small) == 0 && small == 3);
  assert(delete_(1, 6, 0, &small) == SBF_ERROR_ZeroDivisionError);
  assert(delete_(0, 201, 1, &small) == MARKET_ERROR_InsufficientFunds);
  assert(!strcmp(market_error_name(delete_(201, 0, 1, &small)), "TooLarge"));
  uint64_t rounded;
  assert(round_(129, &rounded) == 0 && rounded == 120);

  Order book[2] = {{Side_Bid, 5, 1, true}, {Side_Ask, 7, (sbf_u128)3 << 100, false}};
  sbf_u128 largest;
  assert(größte(book, 1, &largest) == 0 && largest == book[1].größe && book[1].price == 8);
  assert(merge(&book[0], &book[1]) == 0 && book[0].price == 13 && book[0].signed_);

  sbf_u256 large = {{0, 0, 4, 0}};
  sbf_i128 factor = -1;
  sbf_i256 product;
  assert(wide(&large, &factor, &product) == 0 && !product.words[1] && !~product.words[2]);

  Vec_u8_4 values = {2, {8, 9}};
  Option_u8 last;
  assert(memory(&values, "", &last) == 0 && last.present && last.value == 9 && values.length == 1);

  char text[8];
  uint8_t data[8];
  size_t text_length = 8, data_length = 8;
  sbf_pubkey key = {{0}};
  assert(!greet("hi", 2, key.bytes, 5, 1, &key, true, text, &text_length, data, &data_length));
  assert(text_length == 3 && !memcmp(text, "hi!", 3) && data_length == 4);

  Particle particle = {2, {1, 2, 3}};
  float by[3] = {1, 0, 2}, scaled[3];
  assert(move(&particle, by, scaled) == 0 && particle.position[2] == 5 && scaled[2] == 4);
  Vec_Level_2 levels = {0, {0}};
  Vec_String names = {0, {0}};
  Option_String title = {true, {1, {'x'}}};
  Level level;
  assert(promote(&levels, &names, &title, &level) == 0 && levels.items[0] == Level_Full);
  assert(level.tag == Level_Partial && level.as.partial.note.items[0] == 'x');

  uint32_t numbers[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  uint64_t totals[2] = {0, 0};
  assert(sums_group(1, 2, numbers, totals) == 0 && totals[0] == 0 && totals[1] == 26);
  assert(sums(2, numbers, totals) == 0 && totals[0] == 10);

  Unused unused = {3};
  return unused.int_ - (int)sizeof unused - 1;
}
"""


def run(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.mark.parametrize("target", ["host", "sbf"])
def test_c_and_cpp_call_kernels(tmp_path, target):
    sbf.compile(MARKET, target=target, emit="header").write(tmp_path / "market.h")
    sbf.compile(MARKET, target="host", emit="obj").write(tmp_path / "market.o")
    (tmp_path / "caller.c").write_text(CALLER)
    for compiler in COMPILERS:
        run(tmp_path, *compiler, *STRICT, "-fsyntax-only", "market.h")
        if target == "host":
            run(tmp_path, *compiler, *STRICT, "caller.c", "-xnone", "market.o", "-o", "caller")
            run(tmp_path, "./caller")


@pytest.mark.parametrize("triple", ["i686-linux-gnu", "aarch64-apple-darwin", "wasm32"])
def test_layouts_follow_the_target(build_text, tmp_path, triple):
    structs = make_structs(Random(1), 60, ("c", "packed", "scalar", "std430"))
    source = PRELUDE + "".join(struct.define_in_python() for struct in structs)
    where = {"target": "wasm32"} if triple == "wasm32" else {"target": "host", "triple": triple}
    build_text(source, "types.py", emit="header", **where).write(tmp_path / "types.h")
    assert (tmp_path / "types.h").read_text().count("SBF_ASSERT(sizeof") == len(structs)
    options = [f"--target={triple}", "-ffreestanding", "-fsyntax-only", *STRICT]
    run(tmp_path, LLVM_BIN / "clang", *options, "types.h")


def test_the_headers_of_all_examples_go_together(root, tmp_path):
    sources = [path for path in root.glob("examples/*/*.py") if path.stem == path.parent.name]
    for source in sources:
        sbf.compile(source, emit="header").write(tmp_path / f"{source.stem}.h")
    for compiler in COMPILERS[1:3]:
        run(tmp_path, *compiler, *STRICT, "-fsyntax-only", *(f"{each.stem}.h" for each in sources))


def to_plain(type, value):
    if hasattr(type, "fields"):
        return {f"f{i}": to_plain(field, value[i]) for i, field in enumerate(type.fields)}
    return [to_plain(type.element, item) for item in value] if isinstance(value, list) else value


def test_c_python_and_the_idl_agree(build_text, tmp_path, fuzz_scale):
    """The IDL encodes each struct, and both a Python program and a C program test every field."""
    for seed in range(fuzz_scale):
        random = Random(seed)
        structs = make_structs(random, 30, ("c", "packed", "scalar", "std430"))
        values = [struct.sample(random) for struct in structs]
        python = PRELUDE + f'from sbf import Program\nprogram = Program("{"1" * 31}2")\n'
        c = '#include "shared.h"\n#include <string.h>\nuint64_t entrypoint(void *_, char *data) {\n'
        for index, (struct, value) in enumerate(zip(structs, values, strict=True)):
            leaves = list(struct.leaves("given", value))
            python += struct.define_in_python()
            python += f"@program.instruction\ndef take{index}(n: u8, given: S{index}) -> None:\n"
            python += "".join(f"    assert {path} == {item}\n" for path, _, item in leaves)
            tests = " || ".join(f"args->{p} != {type.in_c(item)}" for p, type, item in leaves)
            c += f"""  if (!memcmp(data, (uint8_t[])take{index}_DISCRIMINATOR, 8)) {{
                const take{index}_args *args = (void *)(data + 8);
                return ((uint64_t *)data)[-1] != 8 + sizeof *args || {tests};
            }}\n"""
        program = build_text(python, "shared.py")
        sbf.compile(tmp_path / "shared.py", emit="header").write(tmp_path / "shared.h")
        vm = VM()
        addresses = [
            vm.load(program.bytes, Pubkey.from_string(program.idl["address"])),
            vm.load(build_text(c + "  return 2;\n}\n", "reader.c").bytes),
        ]
        codec = Codec(program.idl["types"])
        for entry, struct, value in zip(program.idl["instructions"], structs, values, strict=True):
            encoded = codec.encode(entry["args"][1]["type"], to_plain(struct, value))
            for address in addresses:
                outcome = vm.invoke(address, bytes([*entry["discriminator"], 0]) + encoded)
                assert outcome.ok, (struct, outcome)


def test_account_types(root, build_text, tmp_path):
    counter = root / "examples/counter/counter.py"
    sbf.compile(counter, emit="header").write(tmp_path / "counter.h")
    (tmp_path / "show.c").write_text("""
    #include "counter.h"
    #include <stdio.h>
    int main(void) {
      Counter counter = {.authority = {COUNTER_ID}, .count = 7};
      uint8_t tag[] = Counter_DISCRIMINATOR;
      for (size_t i = 0; i < sizeof tag; i++) printf("%02x", tag[i]);
      for (size_t i = 0; i < sizeof counter; i++) printf("%02x", ((uint8_t *)&counter)[i]);
    }""")
    run(tmp_path, "gcc", "show.c", "-o", "show")
    data, idl = bytes.fromhex(run(tmp_path, "./show")), sbf.compile(counter, emit="idl").idl
    assert list(data[:8]) == idl["accounts"][0]["discriminator"]
    decoded = Codec(idl["types"]).decode({"defined": {"name": "Counter"}}, data[8:])
    assert (str(decoded.authority), decoded.count) == (idl["address"], 7)
