"""Calling conventions, in the VM."""

import struct

import pytest

WORD = 2**64


def test_many_arguments(run_c):
    count = 40
    parameters = ", ".join(f"u64 a{i}" for i in range(count))
    weighted = " + ".join(f"a{i} * {i + 1}" for i in range(count))
    arguments = ", ".join(f"x + {i}" for i in range(count))
    rotated = ", ".join(f"a{(i + 1) % count}" for i in range(count))
    run = run_c(f"""
        OPAQUE u64 weigh({parameters}) {{ return {weighted}; }}
        OPAQUE u64 rotate({parameters}) {{ return weigh({rotated}) + a{count - 1}; }}
        u64 test(u64 x) {{ __auto_type volatile callee = rotate; return callee({arguments}); }}
    """)
    assert run(7) == sum((7 + (i + 1) % count) * (i + 1) for i in range(count)) + 7 + count - 1


def test_more_arguments_than_fit_a_page(run_ir, arch):
    count = 300 if arch == "v0" else 700
    parameters = ", ".join(f"i64 %a{i}" for i in range(count))
    run = run_ir(f"""
        define i64 @pick({parameters}) {{
          %local = alloca [64 x i64]
          store volatile i64 -1, ptr %local
          %high = mul i64 %a{count - 1}, 1000
          %sum = add i64 %high, %a7
          ret i64 %sum
        }}
        define i64 @test(i64 %x) {{
          %result = call i64 @pick({", ".join(f"i64 {i}" for i in range(count))})
          ret i64 %result
        }}
    """)
    assert run(0) == (count - 1) * 1000 + 7


def test_structs_by_value(run_c):
    run = run_c("""
        typedef struct { u64 words[30]; char last; } Large;
        typedef struct { char bytes[11]; } Odd;
        OPAQUE Large change(Large value, Odd odd) {
          value.words[29] += odd.bytes[10];
          value.last++;
          return value;
        }
        u64 test(u64 x) {
          Large before = {.words[29] = x, .last = 3};
          Large after = change(change(before, (Odd){.bytes[10] = 5}), (Odd){.bytes[10] = 2});
          return before.words[29] * 10000 + after.words[29] * 100 + before.last * 10 + after.last;
        }
    """)
    assert run(10) == 10_17_35


def test_variadic_arguments(run_c):
    run = run_c("""
        #include <stdarg.h>
        typedef struct { float x, y, z; } Point;
        typedef struct { _Alignas(16) u64 word; } Aligned;
        typedef struct { u64 words[20]; } Large;
        OPAQUE u64 sum(const char *kinds, va_list list) {
          u64 total = 0;
          for (; *kinds; ++kinds) {
            total *= 10;
            switch (*kinds) {
            case 'i': total += -va_arg(list, int); break;
            case 'd': total += (u64)va_arg(list, double); break;
            case 'w': total += va_arg(list, __int128) >> 64; break;
            case 'p': total += (u64)va_arg(list, Point).z; break;
            case 'a': total += va_arg(list, Aligned).word; break;
            case 'l': total += va_arg(list, Large).words[19]; break;
            }
          }
          return total;
        }
        OPAQUE u64 twice(int a, int b, int c, int d, int e, int f, const char *kinds, ...) {
          va_list list, copy;
          va_start(list, kinds);
          va_copy(copy, list);
          u64 total = sum(kinds, list) + sum(kinds, copy);
          va_end(list);
          va_end(copy);
          return total + a + f;
        }
        u64 test(u64 x) {
          return twice(1, 0, 0, 0, 0, -1, "iadwpalai", -(int)x, (Aligned){2}, 3.5,
                       (__int128)4 << 64,
                       (Point){0, 0, 5}, (Aligned){6}, (Large){.words[19] = 7}, (Aligned){8}, -9) +
                 twice(0, 0, 0, 0, 0, 0, "");
        }
    """)
    assert run(1) == 2 * 123456789


def test_va_arg_instruction(run_ir):
    run = run_ir("""
        define i64 @digits(i32 %first, ...) {
          %list = alloca ptr
          call void @llvm.va_start(ptr %list)
          %narrow = va_arg ptr %list, i8
          %wide = va_arg ptr %list, i64
          call void @llvm.va_end(ptr %list)
          %extended = sext i8 %narrow to i64
          %result = mul i64 %extended, %wide
          ret i64 %result
        }
        define i64 @test(i64 %x) {
          %result = call i64 (i32, ...) @digits(i32 0, i8 -3, i64 %x)
          ret i64 %result
        }
    """)
    assert run(2**40) == -3 * 2**40 % WORD


def test_callers_that_disagree_on_extension(run_ir):
    run = run_ir("""
        define internal signext i8 @halve(i8 zeroext %x) {
          %half = udiv i8 %x, 2
          %result = or i8 %half, 128
          ret i8 %result
        }
        define i64 @test(i64 %x) {
          %byte = trunc i64 %x to i8
          %callee = freeze ptr @halve
          %result = call zeroext i8 %callee(i8 signext %byte)
          %wide = zext i8 %result to i64
          ret i64 %wide
        }
    """)
    assert run(0x1F0) == 0xF8


@pytest.mark.parametrize(
    ("result", "code"),
    [("signext i32 @entrypoint() {ret i32 -2}", 2**32 - 2), ("void @entrypoint() {ret void}", 0)],
)
def test_result_of_the_entrypoint(vm, build_ir, result, code):
    assert vm.invoke(vm.load(build_ir(f"define {result}", "v3", 2))).code == code


def test_entrypoint_that_calls_itself_knows_nothing_of_r0(vm, build_ir):
    program = build_ir(
        """
        define i64 @noise(i64 %x) { ret i64 %x }
        define i64 @entrypoint(ptr %input, ptr %data) {
          %inner = icmp eq ptr %input, null
          br i1 %inner, label %done, label %again
        again:
          %ignored = call i64 @noise(i64 5)
          %result = call i64 @entrypoint(ptr null, ptr %data)
          ret i64 %result
        done:
          ret i64 0
        }
        """,
        "v3",
        2,
    )
    assert vm.invoke(vm.load(program), struct.pack("<Q", 0)).code == 0
