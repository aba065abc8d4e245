"""Control flow that the machine has no instruction for, in the VM."""

import pytest

from sbf.testing import VM


def test_computed_goto(run_c):
    run = run_c("""
        u64 test(u64 code) {
          static const void *const steps[] = {&&stop, &&increment, &&twice, &&square};
          u64 value = 1;
        #define NEXT do { u64 step = code % 4; code /= 4; goto *steps[step]; } while (0)
          NEXT;
        increment: value += 1; NEXT;
        twice: value *= 2; NEXT;
        square: value *= value; NEXT;
        stop: return value;
        }
    """)
    assert [run(int(digits, 4)) for digits in ("0", "1", "321", "13121")] == [1, 2, 16, 26]


def test_unreachable_stops_the_program(run_ir):
    run = run_ir("""
        define void @returns() { ret void }
        define i64 @test(i64 %x) {
          switch i64 %x, label %fine [i64 1, label %nowhere i64 2, label %promised]
        fine:
          ret i64 7
        nowhere:
          unreachable
        promised:
          call void @returns() noreturn
          unreachable
        }
    """)
    assert [run(x) for x in (0, 1, 2)] == [7, None, None]


@pytest.mark.parametrize("level", [0, 2])
def test_jumps_beyond_16_bits(build_ir, level):
    """A loop around a switch whose arms, and one block among them, are out of reach."""
    lengths = [5000, 36_000, 9000, 21_000]
    arms = ""
    for index, length in enumerate(lengths):
        arms += f"arm{index}:\n" + "store volatile i8 0, ptr %slot\n" * length + "br label %next\n"
    program = build_ir(
        f"""
        define i64 @entrypoint(ptr %input, ptr %data) {{
        start:
          %slot = alloca i8
          br label %head
        head:
          %cursor = phi ptr [%data, %start], [%after, %next]
          %digits = phi i64 [0, %start], [%more, %next]
          %byte = load i8, ptr %cursor
          switch i8 %byte, label %done [{" ".join(f"i8 {i}, label %arm{i}" for i in range(4))}]
        {arms}
        next:
          %digit = phi i64 {", ".join(f"[{i + 1}, %arm{i}]" for i in range(4))}
          %shifted = mul i64 %digits, 10
          %more = add i64 %shifted, %digit
          %after = getelementptr i8, ptr %cursor, i64 1
          br label %head
        done:
          ret i64 %digits
        }}
        """,
        "v3",
        level,
    )
    vm = VM()
    outcome = vm.invoke(vm.load(program), bytes([3, 0, 2, 1, 0, 9]))
    assert outcome.code == 41321
    assert outcome.compute_units < 1.005 * (sum(lengths) + lengths[0])
