"""Frames of every size, in the VM: they work, or they stop the program."""

import pytest

import sbf

# Each frame holds a pattern of its own, which a callee that strays would change.
GUARDED = """
    OPAQUE void fill(volatile u64 *words, u64 count, u64 seed) {
      for (u64 i = 0; i < count; i += 7) words[i] = seed + i;
      words[count - 1] = seed;
    }
    OPAQUE u64 holds(volatile u64 *words, u64 count, u64 seed) {
      for (u64 i = 0; i + 1 < count; i += 7) if (words[i] != seed + i) return 0;
      return words[count - 1] == seed;
    }
    OPAQUE u64 last(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f, u64 g, u64 h) {
      u64 words[300];
      fill(words, 300, a);
      return holds(words, 300, a) * (g + h);
    }
"""


def nest(declaration, count):
    """`test(x)` gives 3 if three frames with such an object leave each other alone."""
    return f"""{GUARDED}
        OPAQUE u64 nest(u64 x, u64 b, u64 c, u64 d, u64 e, u64 f, u64 g, u64 depth) {{
          {declaration};
          volatile u64 small = depth;
          fill(words, {count}, depth);
          words[{count} - 2] = 0;
          fill(words, {count}, depth);
          u64 below = depth > 1 ? nest(x, 0, 0, 0, 0, 0, g, depth - 1)
                                : last(9, 0, 0, 0, 0, 0, g, -g);
          return below + (holds(words, {count}, depth) && small == depth);
        }}
        u64 test(u64 x) {{
          __auto_type volatile callee = nest;
          return callee(x, 0, 0, 0, 0, 0, x, 3);
        }}
    """


@pytest.mark.parametrize("count", [505, 512, 1200])
def test_large_frames(run_c, count):
    assert run_c(nest(f"u64 words[{count}]", count))(5) == 3


def test_frames_beyond_the_reach_of_an_offset(run_c, arch):
    source = nest("u64 words[9000]", 9000)
    if arch != "v0":
        assert run_c(source)(5) == 3
        return
    with pytest.raises(sbf.CompileError, match="the heap is too small"):
        run_c(source)


def test_many_objects_over_a_page(run_c):
    names = [f"words{i}" for i in range(6)]
    run = run_c(f"""{GUARDED}
        u64 test(u64 x) {{
          {"".join(f"u64 {name}[333]; fill({name}, 333, x + {i});" for i, name in enumerate(names))}
          return last(1, 0, 0, 0, 0, 0, 1, 1) +
                 {" + ".join(f"holds({name}, 333, x + {i})" for i, name in enumerate(names))};
        }}
    """)
    assert run(5) == 8


def test_variable_length_arrays(run_c, arch):
    run = run_c(nest("u64 words[x]", "x"))
    assert [run(count) for count in (2, 100, 511, 512)] == [3] * 4
    assert [run(count) for count in (513, 5000)] == [None if arch == "v0" else 3] * 2
    assert [run(count) for count in (20_000, 2**29, 2**61 + 2, 2**64 - 1)] == [None] * 4


def test_arrays_in_a_loop_reuse_the_stack(run_c):
    run = run_c(f"""{GUARDED}
        u64 test(u64 x) {{
          u64 total = 0, *kept = __builtin_alloca(8 * x);
          fill(kept, x, 77);
          for (u64 round = 1; round <= 200; ++round) {{
            u64 words[round + x];
            fill(words, round + x, round);
            total += last(0, 0, 0, 0, 0, 0, 0, 1) * holds(words, round + x, round);
          }}
          return total * holds(kept, x, 77);
        }}
    """)
    assert run(300) == 200


@pytest.mark.parametrize("alignment", [32, 1024, 8192])
def test_alignment(run_c, alignment):
    run = run_c(f"""
        OPAQUE u64 address(void *object) {{ void *volatile hidden = object; return (u64)hidden; }}
        OPAQUE u64 inner(void) {{ _Alignas({alignment}) char byte; return address(&byte); }}
        u64 test(u64 x) {{ char bytes[x]; return address(bytes) ? inner() % {alignment} : 1; }}
    """)
    assert run(9) == 0


def test_endless_recursion_stops(run_c):
    run = run_c(f"""{GUARDED}
        OPAQUE u64 test(u64 x) {{
          u64 words[400], more[400];
          fill(words, 400, x);
          fill(more, 400, x);
          return (x ? test(x - 1) : 0) + holds(words, 400, x) * holds(more, 400, x);
        }}
    """)
    assert (run(5), run(1000)) == (6, None)


def test_frame_larger_than_the_stack_is_refused(tmp_path):
    path = tmp_path / "large.c"
    path.write_text("\nlong entrypoint(long *in) { volatile char a[300000]; return a[*in]; }")
    with pytest.raises(
        sbf.CompileError, match=r"large.c:2.*'entrypoint' needs 300\d+ bytes of stack"
    ):
        sbf.compile(path)


def test_a_local_that_outgrows_the_heap_of_v0_is_refused(tmp_path, vm):
    source = "long entrypoint(long *i) { volatile char big[40000]; big[*i] = 7; return big[*i]; }"
    (tmp_path / "big.c").write_text(source)
    with pytest.raises(sbf.CompileError, match=r"big\.c:1:\d+: error: a local of 40000 bytes"):
        sbf.compile(tmp_path / "big.c", arch="v0")
    (tmp_path / "big.c").write_text(source + "const unsigned long sbf_heap_size = 65536;")
    vm.set_limits(heap_size=65536)
    assert vm.invoke(vm.load(sbf.compile(tmp_path / "big.c", arch="v0").bytes)).code == 7


def test_objects_that_never_live_at_once_share_their_room(run_c):
    """Side by side, on v0 they would take more pages than there are."""
    blocks = "".join(
        f"""{{ u64 a[200], b[{i + 100}]; fill(a, 200, x + {i}); fill(b, {i + 100}, x);
              good += holds(a, 200, x + {i}) & holds(b, {i + 100}, x); }}"""
        for i in range(50)
    )
    run = run_c(f"""{GUARDED}
        u64 test(u64 x) {{
          u64 good = 0, kept[300];
          fill(kept, 300, ~x);
          {blocks}
          return good + holds(kept, 300, ~x);
        }}
    """)
    assert run(5) == 51
