"""Random LLVM IR of the kind that the back end takes, free of undefined behaviour."""

import random

WIDTHS = [1, 8, 8, 16, 32, 32, 32, 64, 64, 64, 3, 24, 33, 48, 63]
PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]
EDGES = [0, 1, 2, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0xFFFF, 2**31 - 1, 2**31, 2**32 - 1, 2**32]
EDGES += [2**63 - 1, 2**63] + [-edge % 2**64 for edge in EDGES]
MEMORY = 64


def pick_number(rng):
    return rng.choice(EDGES) if rng.random() < 0.6 else rng.getrandbits(rng.randint(1, 64))


class Function:
    """One function. `callees` are earlier ones that it may call."""

    def __init__(self, rng, name, callees, signed_division, public):
        self.rng, self.name, self.callees = rng, name, callees
        self.signed_division = signed_division
        self.lines, self.count, self.block = [], 0, "start"
        self.parameters = [(64, "")] * 3 if public else self.pick_scalars([0, 1, 3, 6, 7, 12])
        self.results = [(64, "")] if public else self.pick_scalars([1, 1, 1, 2, 6, 7])
        self.values = [(width, f"%p{i}") for i, (width, _) in enumerate(self.parameters)]

        self.emit(f"%memory = alloca [{MEMORY + 8} x i8], align 8")
        self.emit("%slot = alloca i64")
        for offset in range(0, MEMORY + 8, 8):
            self.emit(f"store i64 {self.operand(64)}, ptr {self.offset('%memory', offset)}")
        self.statements(rng.randint(5, 30) if public else rng.randint(1, 8), depth=0)
        self.finish()
        parameters = ", ".join(f"i{w} {ext} %p{i}" for i, (w, ext) in enumerate(self.parameters))
        linkage = "" if public or rng.random() < 0.3 else "internal"
        goal = "optsize" if rng.random() < 0.1 else ""
        body = "\n".join(self.lines)
        heading = f"define {linkage} {self.returns()} @{name}({parameters}) {goal}"
        self.text = f"{heading} {{\nstart:\n{body}\n}}\n"

    def pick_scalars(self, counts):
        widths = self.rng.choices(WIDTHS, k=self.rng.choice(counts))
        return [(w, self.rng.choice(["", "zeroext", "signext"]) if w < 64 else "") for w in widths]

    def result_type(self):
        types = ", ".join(f"i{width}" for width, _ in self.results)
        return types if len(self.results) == 1 else f"{{{types}}}"

    def returns(self):
        return f"{self.results[0][1] if len(self.results) == 1 else ''} {self.result_type()}"

    def emit(self, line):
        self.lines.append(f"  {line}")

    def fresh(self, prefix="%v"):
        self.count += 1
        return f"{prefix}{self.count}"

    def let(self, expression):
        name = self.fresh()
        self.emit(f"{name} = {expression}")
        return name

    def keep(self, width, expression):
        self.values.append((width, self.let(expression)))

    def enter(self, block):
        self.lines.append(f"{block}:")
        self.block = block

    def constant(self, width):
        return str(pick_number(self.rng) % 2**width)

    def convert(self, value, source, width):
        if source == width:
            return value
        cast = "trunc" if source > width else self.rng.choice(["zext", "sext"])
        return self.let(f"{cast} i{source} {value} to i{width}")

    def operand(self, width, constants=0.1):
        if not self.values or self.rng.random() < constants:
            return self.constant(width)
        alike = [value for value in self.values if value[0] == width]
        pool = alike if alike and self.rng.random() < 0.6 else self.values
        source, value = self.rng.choice(pool[-3:] if self.rng.random() < 0.6 else pool)
        return self.convert(value, source, width)

    def offset(self, base, amount):
        return self.let(f"getelementptr i8, ptr {base}, i64 {amount}")

    def address(self, base="%memory"):
        if self.rng.random() < 0.5:
            base = self.offset(base, self.let(f"and i64 {self.operand(64)}, {MEMORY // 2 - 1}"))
        if self.rng.random() < 0.1:
            far = self.rng.choice([32768, -32769, 100_000, 2**31, 2**40])
            return self.offset(self.let(f"freeze ptr {self.offset(base, -far)}"), far)
        return self.offset(base, self.rng.randrange(MEMORY // 2))

    def condition(self, depth=0):
        choice = self.rng.random()
        if depth < 2 and choice < 0.3:
            a, b = self.condition(depth + 1), self.condition(depth + 1)
            forms = [f"{op} i1 {a}, {b}" for op in ("and", "or", "xor")] + [f"xor i1 {a}, true"]
            forms += [f"select i1 {a}, i1 {b}, i1 {c}" for c in ("false", self.operand(1))]
            return self.let(self.rng.choice([*forms, f"select i1 {a}, i1 true, i1 {b}"]))
        if choice > 0.9:
            return self.operand(1)
        width = self.rng.choice(WIDTHS)
        a, b = self.operand(width), self.operand(width, 0.5)
        if choice > 0.6 and self.rng.random() < 0.4:
            a, b = self.let(f"add i{width} {a}, {self.constant(width)}"), self.constant(width)
        elif choice > 0.75:
            masked = self.let(f"and i{width} {a}, {b}")
            return self.let(f"icmp {self.rng.choice(['eq', 'ne'])} i{width} {masked}, 0")
        return self.let(f"icmp {self.rng.choice(PREDICATES)} i{width} {a}, {b}")

    def statements(self, count, depth):
        kinds = [self.arithmetic] * 5 + [self.shift] * 2 + [self.select] * 2
        kinds += [self.divide, self.carry, self.intrinsic, self.load, self.store, self.call]
        kinds += [self.round_trip, self.syscall, self.element]
        for _ in range(count):
            if depth < 2 and self.rng.random() < 0.15:
                self.rng.choice([self.branch, self.branch, self.loop])(depth + 1)
            else:
                self.rng.choice(kinds)(self.rng.choice(WIDTHS))

    def arithmetic(self, width):
        op = self.rng.choice(["add", "sub", "mul", "and", "or", "xor"])
        self.keep(width, f"{op} i{width} {self.operand(width)}, {self.operand(width, 0.4)}")

    def shift(self, width):
        count = self.rng.randrange(width)
        if width > 1 and self.rng.random() < 0.4:
            op, limit = ("urem", width) if width & (width - 1) else ("and", width - 1)
            count = self.let(f"{op} i{width} {self.operand(width)}, {limit}")
        op = self.rng.choice(["shl", "lshr", "ashr"])
        self.keep(width, f"{op} i{width} {self.operand(width)}, {count}")

    def divide(self, width):
        op = self.rng.choice(["udiv", "urem"] + ["sdiv", "srem"] * self.signed_division)
        divisor = self.operand(width, 0.5)
        if divisor.isdigit() and 0 < int(divisor) < 2**width - 1:
            return self.keep(width, f"{op} i{width} {self.operand(width)}, {divisor}")
        # Behind a branch, which no pass may move the division above.
        dividend, before = self.operand(width), self.block
        shifted = self.let(f"add i{width} {divisor}, 1")
        safe, join = self.fresh("b"), self.fresh("b")
        self.emit(
            f"br i1 {self.let(f'icmp ugt i{width} {shifted}, 1')}, label %{safe}, label %{join}"
        )
        self.enter(safe)
        quotient = self.let(f"{op} i{width} {dividend}, {divisor}")
        self.emit(f"br label %{join}")
        self.enter(join)
        return self.keep(width, f"phi i{width} [{quotient}, %{safe}], [{dividend}, %{before}]")

    def select(self, width):
        condition = self.condition()
        for _ in range(self.rng.choice([1, 1, 3])):
            a, b = self.operand(width, 0.3), self.operand(width, 0.3)
            self.keep(width, f"select i1 {condition}, i{width} {a}, i{width} {b}")
        if self.rng.random() < 0.2:
            self.values.append((1, condition))

    def carry(self, width):
        op = self.rng.choice(["add", "sub", "or", "xor"])
        operands = [self.operand(width), self.convert(self.condition(), 1, width)]
        self.rng.shuffle(operands)
        self.keep(width, f"{op} i{width} {', '.join(operands)}")

    def intrinsic(self, width):
        arguments = [f"i{width} {self.operand(width, 0.2)}" for _ in range(2)]
        name = self.rng.choice(["umin", "umax", "smin", "smax"])
        if width % 16 == 0 and self.rng.random() < 0.5:
            name, arguments = "bswap", arguments[:1]
        self.keep(width, f"call i{width} @llvm.{name}.i{width}({', '.join(arguments)})")

    def load(self, width):
        width = (width + 7) // 8 * 8
        address = self.address(self.rng.choice(["%memory", "%memory", "@table"]))
        self.keep(width, f"load i{width}, ptr {address}, align 1")

    def store(self, width):
        width = (width + 7) // 8 * 8
        self.emit(f"store i{width} {self.operand(width, 0.4)}, ptr {self.address()}, align 1")

    def round_trip(self, width):
        self.emit(f"store i{width} {self.operand(width)}, ptr %slot")
        self.keep(width, f"load i{width}, ptr %slot")

    def element(self, _):
        low = self.let(f"and i32 {self.operand(32)}, 7")
        index = self.let(f"add i32 {low}, {self.rng.randrange(-4, 4)}")
        index = self.let(f"add i64 {self.let(f'sext i32 {index} to i64')}, 4")
        self.keep(32, f"load i32, ptr {self.let(f'getelementptr i32, ptr %memory, i64 {index}')}")

    def syscall(self, _):
        length = self.rng.randrange(8)
        self.emit(
            f"call void @sol_memset_(ptr {self.address()}, i8 {self.operand(8)}, i64 {length})"
        )

    def call(self, _):
        if not self.callees:
            return
        callee = self.rng.choice(self.callees)
        arguments = ", ".join(f"i{w} {ext} {self.operand(w)}" for w, ext in callee.parameters)
        target = f"@{callee.name}"
        if self.rng.random() < 0.1:
            target = self.let(f"freeze ptr {target}")
        result = self.let(f"call {callee.returns()} {target}({arguments})")
        if len(callee.results) == 1:
            self.values.append((callee.results[0][0], result))
            return
        for index, (width, _) in enumerate(callee.results):
            self.keep(width, f"extractvalue {callee.result_type()} {result}, {index}")

    def branch(self, depth):
        """An if or a switch. Some arms go straight to the join, and some return."""
        widths = self.rng.choices(WIDTHS, k=self.rng.randint(1, 3))
        join, arms = (
            self.fresh("b"),
            [self.fresh("b") for _ in range(self.rng.choice([1, 1, 2, 5]))],
        )
        edges = [([self.operand(width, 0.4) for width in widths], self.block)]
        if len(arms) == 1:
            first, second = self.rng.sample([join, arms[0]], 2)
            self.emit(f"br i1 {self.condition()}, label %{first}, label %{second}")
        else:
            width = self.rng.choice([8, 24, 32, 64])
            start = pick_number(self.rng)
            numbers = self.rng.sample(range(start, start + 16), 2 * len(arms))
            cases = " ".join(
                f"i{width} {n % 2**width}, label %{a}"
                for n, a in zip(numbers, arms * 2, strict=True)
            )
            low = self.let(f"and i{width} {self.operand(width)}, 15")
            key = self.let(f"add i{width} {low}, {start % 2**width}")
            self.emit(f"switch i{width} {key}, label %{join} [{cases}]")
        outer = self.values
        for arm in arms:
            self.values = list(outer)
            self.enter(arm)
            self.statements(self.rng.randint(0, 4), depth)
            if self.rng.random() < 0.05:
                self.finish(mix=self.rng.random() < 0.5)
                continue
            edges.append(([self.operand(width, 0.3) for width in widths], self.block))
            self.emit(f"br label %{join}")
        self.values = outer
        self.enter(join)
        for index, width in enumerate(widths):
            incoming = ", ".join(f"[{values[index]}, %{block}]" for values, block in edges)
            self.keep(width, f"phi i{width} {incoming}")

    def loop(self, depth):
        counter = self.rng.choice([8, 32, 64])
        rounds = self.let(f"and i{counter} {self.operand(counter)}, 7")
        widths = self.rng.choices(WIDTHS, k=self.rng.randint(1, 4))
        firsts = ["0"] + [self.operand(width, 0.4) for width in widths]
        before, head, after = self.block, self.fresh("b"), self.fresh("b")
        self.emit(f"br label %{head}")
        self.enter(head)
        place, phis = len(self.lines), [(width, self.fresh()) for width in [counter, *widths]]
        self.values += phis
        self.statements(self.rng.randint(1, 6), depth)
        nexts = [self.let(f"add i{counter} {phis[0][1]}, 1")] + [self.operand(w) for w in widths]
        again = self.let(f"icmp ult i{counter} {phis[0][1]}, {rounds}")
        self.emit(f"br i1 {again}, label %{head}, label %{after}")
        self.lines[place:place] = [
            f"  {phi} = phi i{width} [{first}, %{before}], [{later}, %{self.block}]"
            for (width, phi), first, later in zip(phis, firsts, nexts, strict=True)
        ]
        self.enter(after)

    def finish(self, mix=True):
        """Returns. A mix of only some values leaves the others few users."""
        digest = self.constant(64)
        if mix:
            self.load(64)
            for width, value in self.values[-2:] + self.rng.sample(
                self.values, len(self.values) // 2
            ):
                product = self.let(f"mul i64 {digest}, 1099511628211")
                total = self.let(f"add i64 {product}, {self.convert(value, width, 64)}")
                digest = self.let(f"xor i64 {total}, {self.let(f'lshr i64 {total}, 29')}")
        result = self.convert(digest, 64, self.results[0][0])
        if len(self.results) > 1:
            parts = [result] + [self.operand(width) for width, _ in self.results[1:]]
            result = "poison"
            for index, ((width, _), part) in enumerate(zip(self.results, parts, strict=True)):
                result = self.let(
                    f"insertvalue {self.result_type()} {result}, i{width} {part}, {index}"
                )
        self.emit(f"ret {self.result_type()} {result}")


def generate(seed, count, signed_division):
    """A module with the functions `i64 case0(i64, i64, i64)` and so on."""
    rng = random.Random(seed)
    table = ", ".join(f"i8 {rng.randrange(256)}" for _ in range(MEMORY + 8))
    helpers = []
    for index in range(count // 3):
        helpers.append(Function(rng, f"helper{index}", helpers[:3], signed_division, public=False))
    cases = [Function(rng, f"case{i}", helpers, signed_division, public=True) for i in range(count)]
    text = "".join(function.text for function in helpers + cases)
    return f"@table = constant [{MEMORY + 8} x i8] [{table}]\n{text}"
