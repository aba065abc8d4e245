"""Every kind of input, alone and mixed, gives a program that does what it says."""

import struct

import pytest

import sbf

LEVELS = ["0", "2", "s"]


def build(tmp_path, files, **options):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return sbf.compile([tmp_path / name for name in files], **options).bytes


@pytest.mark.parametrize("opt", LEVELS)
def test_c_llvm_and_mlir_call_one_another(tmp_path, vm, opt):
    files = {
        "main.c": """
            long triple(long), subtract(long, long);
            long entrypoint(void *input, long *data) { return subtract(triple(data[0]), data[1]); }
        """,
        "triple.ll": "define i64 @triple(i64 %x) {\n %y = mul i64 %x, 3\n ret i64 %y\n}",
        "subtract.mlir": """
            func.func @subtract(%a: i64, %b: i64) -> i64 {
              %c = arith.subi %a, %b : i64
              return %c : i64
            }
        """,
    }
    program = vm.load(build(tmp_path, files, opt=opt))
    assert vm.invoke(program, struct.pack("<2q", 100, 58)).code == 242


def test_objects_and_bitcode_link_with_sources(tmp_path, vm, tool):
    (tmp_path / "length.c").write_text("""
        #include <string.h>
        long scale(long);
        long length(const char *text) { return scale(strlen(text)); }
    """)
    (tmp_path / "scale.ll").write_text(
        "define i64 @scale(i64 %x) {\n %y = shl i64 %x, 1\n ret i64 %y\n}"
    )
    (tmp_path / "main.c").write_text("""
        long length(const char *);
        long entrypoint(void *input, const char *data) { return length(data); }
    """)
    assert tool("sbf", "build", "length.c", "--emit", "obj", "-o", "length.o").returncode == 0
    assert tool("python", "-c", "import os; os.system('llvm-as scale.ll')").returncode == 0
    program = sbf.compile([tmp_path / name for name in ["main.c", "length.o", "scale.bc"]])
    assert vm.invoke(vm.load(program.bytes), b"seven..\0").code == 14


@pytest.mark.parametrize("opt", ["0", "2"])
@pytest.mark.parametrize(
    ("layout", "offset", "size"),
    [("", 8, 24), ("e-m:e-p:64:64-i64:64-i128:128-n32:64-S128", 16, 32)],
)
def test_a_module_keeps_its_own_layout(tmp_path, vm, opt, layout, offset, size):
    declaration = f'target datalayout = "{layout}"' if layout else ""
    source = f"""{declaration}
        %pair = type {{ i64, i128 }}
        @table = constant [2 x %pair] [%pair {{ i64 1, i128 2 }}, %pair {{ i64 3, i128 4 }}]
        @last = constant ptr getelementptr ([2 x %pair], ptr @table, i64 0, i64 1, i32 1)
        declare void @sol_set_return_data(ptr, i64)
        define i64 @entrypoint(ptr %input, ptr %data) {{
          %index = load i64, ptr %data
          %field = getelementptr %pair, ptr @table, i64 %index, i32 1
          %expected = load volatile ptr, ptr @last
          %wrong = icmp ne ptr %field, %expected
          call void @sol_set_return_data(ptr @table, i64 {2 * size})
          %code = zext i1 %wrong to i64
          ret i64 %code
        }}
    """
    program = vm.load(build(tmp_path, {"pair.ll": source}, opt=opt))
    outcome = vm.invoke(program, struct.pack("<q", 1))
    expected = bytearray(2 * size)
    expected[0], expected[offset], expected[size], expected[size + offset] = 1, 2, 3, 4
    assert (outcome.code, outcome.return_data) == (0, expected)


def test_c_lays_out_wide_integers_as_solana_does(tmp_path, vm):
    source = """
        #include <stddef.h>
        struct pair { long small; unsigned __int128 wide; };
        long entrypoint(void) { return sizeof(struct pair) * 100 + offsetof(struct pair, wide); }
    """
    assert vm.invoke(vm.load(build(tmp_path, {"pair.c": source}))).code == 2408


@pytest.mark.parametrize("opt", ["0", "2"])
@pytest.mark.parametrize(
    "source",
    [
        'int sol_log_(const char *, int); long entrypoint(void) { return sol_log_("hi", 2); }',
        """static void (*const log_text)(const char *, long) = (void *)0x207559bd;
           long entrypoint(void) { log_text("hi", 2); return 0; }""",
        """void sol_log_(const char *, long);
           long entrypoint(void) {
             void (*volatile pointer)(const char *, long) = sol_log_;
             pointer("hi", 2);
             return 0;
           }""",
    ],
    ids=["own signature", "by hash", "by address"],
)
def test_syscalls_work_however_they_are_named(tmp_path, vm, opt, source):
    outcome = vm.invoke(vm.load(build(tmp_path, {"log.c": source}, opt=opt)))
    assert (outcome.code, outcome.messages) == (0, ["hi"])


@pytest.mark.parametrize("opt", ["0", "2"])
@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("int entrypoint(void *input, int *data) { return *data - 2; }", 2**32 - 1),
        ("void entrypoint(void *input, volatile int *data) { *data += 5; }", 0),
    ],
)
def test_a_narrow_result_is_a_clean_code(tmp_path, vm, opt, source, code):
    program = vm.load(build(tmp_path, {"narrow.c": source}, opt=opt))
    assert vm.invoke(program, struct.pack("<i", 1)).code == code


@pytest.mark.parametrize("opt", ["0", "2"])
def test_constructors_and_destructors_run_in_order(tmp_path, vm, opt):
    source = """
        #include <sbf.h>
        __attribute__((constructor(200))) static void second(void) { sol_log_("2", 1); }
        __attribute__((constructor(101))) static void first(void) { sol_log_("1", 1); }
        __attribute__((destructor)) static void last(void) { sol_log_("4", 1); }
        long entrypoint(void) { sol_log_("3", 1); return 0; }
    """
    outcome = vm.invoke(vm.load(build(tmp_path, {"order.c": source}, opt=opt)))
    assert outcome.messages == ["1", "2", "3", "4"]


def test_include_folders_and_definitions_reach_c(tmp_path, vm):
    folder = tmp_path / "my headers"
    folder.mkdir()
    (folder / "base.h").write_text("#define BASE 40\n")
    source = '#include "base.h"\nlong entrypoint(void) { return BASE + EXTRA; }'
    program = build(tmp_path, {"sum.c": source}, include_dirs=[folder], defines=["EXTRA=2"])
    assert vm.invoke(vm.load(program)).code == 42


def test_definitions_may_be_a_dict(tmp_path, vm):
    program = build(
        tmp_path, {"fee.c": "long entrypoint(void) { return FEE; }"}, defines={"FEE": 5}
    )
    assert vm.invoke(vm.load(program)).code == 5


def test_an_unknown_target_is_refused(tmp_path, tool):
    (tmp_path / "zero.c").write_text("long entrypoint(void) { return 0; }")
    assert tool("sbf", "build", "zero.c", "--target", "sbf").returncode == 0
    refused = tool("sbf", "build", "zero.c", "--target", "gpu")
    assert refused.returncode == 1 and "unknown target 'gpu'" in refused.stderr


def test_a_long_table_of_structs_keeps_its_layout(tmp_path, vm):
    """It crosses the bridge in rows, since one piece would take quadratic time."""
    entries = ",".join(f'{{"{n}", {n % 251}}}' for n in range(700))
    source = f"""
        const struct {{ char tag; struct {{ const char *name; char code; }} at[700]; char end; }}
            table = {{1, {{{entries}}}, 2}};
        long entrypoint(void *input, long *data) {{
            return table.at[*data].code & 255 | table.at[*data].name[0] << 8;
        }}
    """
    address = vm.load(build(tmp_path, {"table.c": source}))
    for n in (0, 255, 256, 511, 512, 699):
        assert vm.invoke(address, struct.pack("<q", n)).code == n % 251 | ord(str(n)[0]) << 8
    assert "array<256 x" in sbf.compile(tmp_path / "table.c", emit="legalized").text


def test_neither_folder_nor_time_reaches_the_program(tmp_path):
    source = """
        #include <sbf.h>
        static const char stamp[] = __FILE__ __DATE__ __TIME__;
        long entrypoint(void) { sol_log_(stamp, sizeof stamp - 1); return 0; }
    """
    programs = []
    for name in ["one", "another földer"]:
        (tmp_path / name).mkdir()
        programs.append(build(tmp_path / name, {"stamp.c": source}))
    assert programs[0] == programs[1]
    assert b"stamp.cJan  1 197000:00:00" in programs[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.c", "long entrypoint(void) {\n\treturn 7;\n}\n"),
        ("a.ll", "define i64 @entrypoint() {\n\tret i64 7\n}\n"),
        (
            "a.mlir",
            "func.func @entrypoint() -> i64 {\n%c = arith.constant 7 : i64\nreturn %c : i64}",
        ),
    ],
)
def test_a_file_saved_on_windows_gives_the_same_bytes(tmp_path, name, text):
    clean = build(tmp_path, {name: text})
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert sbf.compile(tmp_path / name).bytes == clean
