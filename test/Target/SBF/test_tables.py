"""Lookups in constant tables, whose addresses are pinned on v3 while there is room."""

import sbf

SHAPES = [("char", 3), ("long", 5000), ("short", 7), ("int", 7000), ("long", 600), ("char", 9)]


def item(table, index):
    return (index * index + table) % 127


def test_lookups(run_c):
    text = "".join(
        f"static const {kind} t{n}[] = {{{', '.join(str(item(n, i)) for i in range(size))}}};\n"
        for n, (kind, size) in enumerate(SHAPES)
    )
    terms = " + ".join(f"((u64)t{n}[x % {size}] << {8 * n})" for n, (_, size) in enumerate(SHAPES))
    run = run_c(f"""{text}
        static const char *const names[] = {{"ab", "cd", "ef"}};
        OPAQUE u64 first(const short *items) {{ return (u64)items % 2 + items[0]; }}
        u64 test(u64 x) {{
          const short *volatile escaped = t2;
          return {terms} + ((u64)names[x % 3][1] << 48) + (first(escaped) << 56);
        }}
    """)
    for x in [0, 1, 2, 599, 4999, 6999, 2**64 - 1]:
        expected = sum(item(n, x % size) << 8 * n for n, (_, size) in enumerate(SHAPES))
        assert run(x) == expected + (b"bdf"[x % 3] << 48) + (item(2, 0) << 56)


def test_the_address_is_in_the_load_and_survives_assembly(tmp_path, vm):
    (tmp_path / "digit.c").write_text(
        'long entrypoint(void *in, unsigned char *data) { return "qwertyui"[*data] & 255; }'
    )
    (tmp_path / "digit.s").write_text(sbf.compile(tmp_path / "digit.c", emit="asm").text)
    for name in "digit.c", "digit.s":
        outcome = vm.invoke(vm.load(sbf.compile(tmp_path / name).bytes), b"\4")
        assert (outcome.code, outcome.compute_units) == (ord("t"), 3)
