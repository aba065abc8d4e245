"""Every key of a switch, and its neighbours, reach the right block in the VM."""

import random


def make_switch(chance):
    bits = chance.choice([8, 16, 32, 64])
    keys = set()
    for _ in range(chance.choice([1, 1, 2, 6])):
        start = chance.choice([0, -3, 2**31 - 3, chance.getrandbits(64)])
        step = chance.choice([1, 1, 2, 1000])
        keys |= {(start + step * n) % 2**bits for n in range(chance.choice([1, 3, 9, 30]))}
    arms = chance.choice([1, 2, 7, 50])
    return bits, {key: chance.randint(0, arms) for key in sorted(keys)}, chance.random() < 0.8


def write_function(number, bits, cases, has_default, chance):
    listed = " ".join(f"i{bits} {key}, label %arm{arm}" for key, arm in cases.items())
    weights = ", ".join(f"i32 {chance.choice([0, 1, 1, 9, 10**6])}" for _ in range(len(cases) + 1))
    profile = f', !prof !{{!"branch_weights", {weights}}}' if chance.random() < 0.5 else ""
    text = f"define i64 @f{number}(i64 %x) {{\nstart:\n  %key = "
    text += f"trunc i64 %x to i{bits}\n" if bits < 64 else "add i64 %x, 0\n"
    text += f"  switch i{bits} %key, label %{'arm0' if has_default else 'never'} [{listed}]"
    text += f"{profile}\nnever:\n  unreachable\n"
    edges = [*cases.values(), *[0] * has_default]
    for arm in sorted(set(edges)):
        incoming = ", ".join([f"[{arm}, %start]"] * edges.count(arm))
        text += f"arm{arm}:\n  %r{arm} = phi i64 {incoming}\n  ret i64 %r{arm}\n"
    return text + "}\n"


def test_random_switches(run_ir, arch, fuzz_scale):
    for seed in range(2 * fuzz_scale):
        chance = random.Random(f"{seed} {arch}")
        text, checks = "", ""
        for number in range(25):
            bits, cases, has_default = switch = make_switch(chance)
            text += write_function(number, *switch, chance)
            steps = (-1, 0, 1) if has_default else (0,)
            for key in sorted({(key + step) % 2**bits for key in cases for step in steps}):
                # The bits above the key's are not to matter.
                argument = (key + (chance.getrandbits(8) << bits)) % 2**64
                checks += f"  %v{number}.{key} = call i64 @f{number}(i64 {argument})\n"
                checks += f"  call void @note(ptr %wrong, i64 %v{number}.{key}, "
                checks += f"i64 {cases.get(key, 0)})\n"
        run = run_ir(f"""{text}
            define void @note(ptr %wrong, i64 %value, i64 %expected) {{
              %differs = icmp ne i64 %value, %expected
              %step = zext i1 %differs to i64
              %old = load i64, ptr %wrong
              %new = add i64 %old, %step
              store i64 %new, ptr %wrong
              ret void
            }}
            define i64 @test(i64 %x) {{
              %wrong = alloca i64
              store i64 %x, ptr %wrong
            {checks}
              %count = load i64, ptr %wrong
              ret i64 %count
            }}
        """)
        assert run(0) == 0
