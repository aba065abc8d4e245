"""Merged loads and stores move the same bytes as the narrow ones they replace."""

import random

import pytest

import sbf

SIZE = 32


class Program:
    """C that moves bytes between two ranges which may overlap, with its meaning in Python."""

    def __init__(self, chance):
        self.chance = chance
        self.c, self.python = [], []
        for _ in range(chance.randint(1, 4)):
            chance.choice([self.gather, self.scatter, self.copy, self.fill])()

    def pieces(self):
        """Offsets and bit positions of a run of bytes, now and then with a flaw."""
        count = self.chance.choice([2, 3, 4, 4, 8, 8])
        start = self.chance.randrange(SIZE - count)
        shifts = [8 * index for index in range(count)][:: self.chance.choice([1, -1])]
        offsets = list(range(start, start + count))
        if self.chance.random() < 0.2:
            offsets[self.chance.randrange(count)] = self.chance.randrange(SIZE)
        pieces = list(zip(offsets, shifts, strict=True))
        if self.chance.random() < 0.3:
            self.chance.shuffle(pieces)
        return self.chance.choice("ab"), pieces

    def add(self, statement):
        self.c.append(statement + ";")
        self.python.append(statement.replace("(uint64_t)", ""))
        if self.chance.random() < 0.03:
            self.add(f"{self.chance.choice('ab')}[{self.chance.randrange(SIZE)}] ^= 90")

    def gather(self):
        name, pieces = self.pieces()
        self.add("x = 0")
        for offset, shift in pieces:
            self.add(f"x {self.chance.choice('|+^')}= (uint64_t){name}[{offset}] << {shift}")
        self.add("y ^= x")

    def scatter(self):
        name, pieces = self.pieces()
        for offset, shift in pieces:
            self.add(f"{name}[{offset}] = y >> {shift} & 255")

    def copy(self):
        (target, pieces), (source, _) = self.pieces(), self.pieces()
        start = self.chance.randrange(SIZE - 8)
        for offset, shift in pieces:
            self.add(f"{target}[{offset}] = {source}[{start + shift // 8}]")

    def fill(self):
        name, pieces = self.pieces()
        for offset, _ in pieces:
            self.add(f"{name}[{offset}] = {self.chance.choice([0, 0, 1, 128, 255])}")

    def run(self, memory, distance):
        memory = bytearray(memory)
        names = {"a": memoryview(memory), "b": memoryview(memory)[distance:]}
        names["y"] = int.from_bytes(memory[-8:], "little")
        exec("\n".join(self.python), names)
        return memory[:-8] + names["y"].to_bytes(8, "little")


def build(tmp_path, bodies, emit=None):
    cases = "\n".join(f"case {index}: {body} break;" for index, body in enumerate(bodies))
    (tmp_path / "moves.c").write_text(f"""
        #include <sbf.h>
        uint64_t entrypoint(void *input, uint8_t *data) {{
          uint8_t *a = data + 8, *b = a + data[1];
          uint64_t *last = (uint64_t *)(a + {2 * SIZE}), x, y = *last;
          switch (data[0]) {{ {cases} }}
          *last = y;
          sol_set_return_data(a, {2 * SIZE + 8});
          return 0;
        }}
    """)
    return sbf.compile(tmp_path / "moves.c", emit=emit)


def test_random_moves(tmp_path, vm, fuzz_scale):
    for seed in range(fuzz_scale):
        chance = random.Random(f"{vm.gates} {seed}")
        programs = [Program(chance) for _ in range(100)]
        address = vm.load(build(tmp_path, [" ".join(item.c) for item in programs]).bytes)
        for index, program in enumerate(programs):
            for distance in [0, 1, chance.randrange(SIZE), SIZE]:
                memory = chance.randbytes(2 * SIZE + 8)
                outcome = vm.invoke(address, bytes([index, distance, 0, 0, 0, 0, 0, 0]) + memory)
                assert outcome.return_data == program.run(memory, distance), program.c


@pytest.mark.parametrize(
    "body",
    [
        "y = b[1] << 8 | b[2];",
        "y = " + " | ".join(f"(uint64_t)b[{i}] << {56 - 8 * i}" for i in range(8)) + ";",
        "for (int i = 0; i < 8; i++) b[i] = y >> (56 - 8 * i);",
        "b[3] = 1; b[0] = 2; b[2] = 3; b[1] = 4;",
        "a[9] = a[1]; a[10] = a[2]; a[11] = a[3]; a[12] = a[4]; y += (uint64_t)b;",
    ],
)
def test_no_single_byte_is_left(tmp_path, body):
    assembly = build(tmp_path, [body], emit="asm").text
    assert assembly.count("ldxb") == 2  # The case and the distance.
    assert "stb" not in assembly
    assert "stxb" not in assembly
