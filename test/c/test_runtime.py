"""The parts of the C runtime that have no native twin, and the examples in docs/c.md."""

import subprocess
import sys
from pathlib import Path

import pytest
from solders.pubkey import Pubkey

import sbf
from manual import blocks
from sbf.testing import SYSTEM_PROGRAM, signer, writable

SHARE = Path(sbf.__file__).parent / "share"


@pytest.fixture
def build(tmp_path):
    def run(text, **options):
        source = tmp_path / "program.c"
        source.write_text(text)
        output = sbf.compile(source, **options)
        assert not output.warnings
        return output.bytes

    return run


def test_every_header_compiles_beside_the_others(build, vm):
    folder = SHARE / "include"
    includes = [f"#include <{path.relative_to(folder)}>\n" for path in sorted(folder.rglob("*.h"))]
    includes += [f"#include <{name}.h>\n" for name in ("float", "limits", "stdarg", "stdatomic")]
    elf = build("".join(includes) + "uint64_t entrypoint(void) { return SUCCESS; }")
    assert vm.invoke(vm.load(elf)).compute_units <= 2


def test_manual_examples(tmp_path):
    (tmp_path / "counter.c").write_text(blocks("docs/c.md", "c")[0])
    (tmp_path / "test_counter.py").write_text(blocks("docs/testing.md", "python")[0])
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, check=True)


def test_cmake_function(tmp_path, vm):
    (tmp_path / "CMakeLists.txt").write_text(blocks("docs/c.md", "cmake")[0])
    (tmp_path / "counter.c").write_text(
        "#include <base.h>\nlong entrypoint(void) { return BASE + STEP; }"
    )
    (tmp_path / "include").mkdir()
    cmake = Path(sys.prefix, "bin", "cmake")
    configure = [cmake, "-S.", "-Bout", "-GNinja", f"-DSBF_DIR={SHARE / 'cmake'}"]
    configure.append(f"-DCMAKE_MAKE_PROGRAM={cmake.with_name('ninja')}")
    subprocess.run(configure, cwd=tmp_path, check=True)
    for base in (10, 20):
        (tmp_path / "include/base.h").write_text(f"#define BASE {base}")
        subprocess.run([cmake, "--build", "out"], cwd=tmp_path, check=True)
        assert vm.invoke(vm.load((tmp_path / "out/counter.so").read_bytes())).code == base + 2


DESCRIBE = """
#include <solana_sdk.h>
uint64_t entrypoint(const uint8_t *input) {
  SolAccountInfo accounts[3];
  SolParameters params = {.ka = accounts};
  if (!sol_deserialize(input, &params, SOL_ARRAY_SIZE(accounts)))
    return ERROR_INVALID_ARGUMENT;
  sol_log_64(params.ka_num, SolPubkey_same(accounts[0].key, accounts[1].key),
             SolPubkey_same(accounts[0].key, accounts[2].key), accounts[1].rent_epoch, 0);
  params.ka_num = 3;
  sol_log_params(&params);
  return SUCCESS;
}
"""


def test_sdk_reads_the_input(build, vm):
    program = vm.load(build(DESCRIBE))
    first = vm.create_account(b"\5\6\7", owner=program, lamports=10**9)
    second = vm.create_account(lamports=2 * 10**9)
    unread = vm.create_account(bytes(13))
    metas = [writable(first), signer(second), first, unread, second]
    messages = vm.invoke(program, b"\x2a", metas).messages

    def words(*values):
        return ", ".join(map(hex, values))

    def account(address, owner, *facts, data=b""):
        return [str(address), str(owner), words(*facts)] + [
            words(0, 0, 0, *item) for item in enumerate(data)
        ]

    assert [line for line in messages if not line.startswith("account:")] == [
        words(5, 0, 1, 2**64 - 1, 0),
        "program id",
        str(program),
        *account(first, program, 0, 10**9, 0, 1, 0, data=b"\5\6\7"),
        *account(second, SYSTEM_PROGRAM, 1, 2 * 10**9, 1, 0, 0),
        *account(first, program, 2, 10**9, 0, 1, 0, data=b"\5\6\7"),
        "instruction data",
        words(0, 0, 0, 0, 0x2A),
    ]


PAY = """
#include <sol/cpi.h>
#include <sol/deserialize.h>
uint64_t entrypoint(const uint8_t *input) {
  SolAccountInfo accounts[3];
  SolParameters params = {.ka = accounts};
  sol_assert(sol_deserialize(input, &params, 3))
  SolAccountMeta metas[] = {{accounts[0].key, true, true}, {accounts[1].key, true, false}};
  uint8_t *data = sol_calloc(12, 1);
  data[0] = 2;
  sol_memcpy(data + 4, params.data, 8);
  SolInstruction transfer = {accounts[2].key, metas, 2, data, 12};
  if (accounts[0].is_signer)
    return sol_invoke(&transfer, accounts, 2);

  uint8_t bump;
  SolPubkey derived;
  SolSignerSeed seeds[] = {{(const uint8_t *)"vault", 5}, {&bump, 1}};
  sol_try_find_program_address(seeds, 1, params.program_id, &derived, &bump);
  if (sol_memcmp(&derived, accounts[0].key, SIZE_PUBKEY))
    return INVALID_SEEDS;
  return sol_invoke_signed(&transfer, accounts, 2, &(SolSignerSeeds){seeds, 2}, 1);
}
"""


def test_sdk_invokes_another_program(build, vm):
    program = vm.deploy(build(PAY))
    vault, _ = Pubkey.find_program_address([b"vault"], program)
    vm.create_account(address=vault, lamports=10**10)
    wallet, target = vm.create_account(lamports=10**10), vm.new_address()

    def pay(source):
        amount = (10**9).to_bytes(8, "little")
        return vm.invoke(program, amount, [source, writable(target), SYSTEM_PROGRAM]).error

    assert pay(writable(vault)) is None
    assert pay(signer(wallet, writable=True)) is None
    assert pay(writable(wallet)) == "InvalidSeeds"
    assert vm.account(target).lamports == 2 * 10**9


STOP = """#include <assert.h>
#include <stdlib.h>
long entrypoint(void *input, const char *data) {
  assert(data[0] != 1);
  if (data[0] == 2)
    exit(0);
  return 0;
}
"""


def test_assert_and_exit(build, vm):
    program = vm.load(build(STOP))
    assert vm.invoke(program, b"\0").ok
    outcome = vm.invoke(program, b"\1")
    assert outcome.messages == ["assertion failed: data[0] != 1"]
    assert "program.c at 4:0" in outcome.fault
    assert vm.invoke(program, b"\2").fault
    assert vm.invoke(vm.load(build(STOP, defines=["NDEBUG"])), b"\1").ok


EXHAUST = """
#include <sbf.h>
#include <stdlib.h>
#ifdef HEAP
const size_t sbf_heap_size = HEAP;
#endif
static void *volatile blocks[300];
long entrypoint(void) {
  int count = 0;
  while ((blocks[count] = malloc(1016)))
    ++count;
  for (int start = 0; start < 2; ++start)
    for (int i = start; i < count; i += 2)
      free(blocks[count - 1 - i]);
  blocks[0] = malloc(SIZE_MAX), blocks[1] = calloc(1UL << 32, 1UL << 32);
  blocks[2] = malloc(sbf_heap_size - 24), blocks[3] = malloc(0);
  return blocks[0] || blocks[1] || !blocks[2] || blocks[3] ? 1000 : count;
}
"""


@pytest.mark.parametrize(("defines", "kibibytes"), [([], 32), (["HEAP=262144"], 256)])
def test_heap_fills_and_empties(build, vm, defines, kibibytes):
    vm.set_limits(heap_size=kibibytes * 1024)
    assert vm.invoke(vm.load(build(EXHAUST, defines=defines))).code == kibibytes - 1


def test_int128_has_the_layout_of_solanas_tools(build, vm):
    elf = build("long entrypoint(void) { return sizeof(struct { long a; __int128 b; }); }")
    assert vm.invoke(vm.load(elf)).code == 24


DEEP = "".join(f"long f{i}(void) {{ return f{i + 1}() + 1; }} " for i in reversed(range(70)))


@pytest.mark.parametrize(
    ("declarations", "statement", "message"),
    [
        ("long missing(void);", "return missing();", "undefined symbol 'missing'"),
        ("#include <stdio.h>", 'return puts("x");', "undefined symbol 'puts'"),
        ("#include <sbf.h>", "return sol_blake3(0, 0, 0);", "not available on mainnet"),
        ("volatile char big[300000];", "return big[1];", "the largest is 'big'"),
    ],
)
def test_link_errors_have_a_line(build, declarations, statement, message):
    with pytest.raises(sbf.CompileError, match=f"program.c:3:.*{message}"):
        build(f"{declarations}\nlong entrypoint(void) {{\n  {statement}\n}}\n")


def test_call_chain_that_is_too_deep(build):
    text = f"long f70(void) {{ return 0; }} {DEEP}\nlong entrypoint(void) {{ return f0(); }}"
    with pytest.raises(sbf.CompileError, match=r"program.c:1:.*entrypoint -> f0 -> f1 -> "):
        build(text, opt="0")


SEPARATE = {
    "parse.c": """
        int calls = 40;
        const long limits[] = {5, 7};
        long *parse(const char *text) {
          long *value = malloc(sizeof *value);
          *value = (unsigned long)strtol(text, NULL, 10) + ++calls;
          return value;
        }""",
    "main.c": """
        extern int calls;
        extern const long limits[];
        long *parse(const char *text);
        long entrypoint(void *input, const char *data) {
          long *own = calloc(1, sizeof *own), *first = parse(data);
          parse("99999999999999999999x" + atoi(data) % 2);
          return *own + *first + calls + limits[1] + errno;
        }""",
}


@pytest.mark.parametrize("arch", ["v0", "v3"])
def test_objects_share_globals_and_the_library(tmp_path, vm, arch):
    objects = []
    for name, text in SEPARATE.items():
        source = tmp_path / name
        source.write_text(f"#include <errno.h>\n#include <stdlib.h>\n{text}")
        objects.append(source.with_suffix(".o"))
        sbf.compile(source, emit="obj", arch=arch).write(objects[-1])
    program = vm.load(sbf.compile(objects, arch=arch).bytes)
    erange = 34
    assert vm.invoke(program, b"100\0").code == 141 + 42 + 7 + erange
