"""Every integer op, with what it means in Python."""

import operator

from rules.cases import Case, integer_inputs, mask, random_value, signed

ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}


def truncating_quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def binary_models(n):
    """For each instruction on two `n`-bit operands."""

    def dividing(model):
        def divide(a, b):
            a, b = signed(a, n), signed(b, n)
            return None if b == 0 or (b == -1 and a == -(1 << n - 1)) else model(a, b)

        return divide

    return {
        "add": operator.add,
        "sub": operator.sub,
        "mul": operator.mul,
        "and": operator.and_,
        "or": operator.or_,
        "xor": operator.xor,
        "udiv": lambda a, b: a // b if b else None,
        "urem": lambda a, b: a % b if b else None,
        "sdiv": dividing(truncating_quotient),
        "srem": dividing(lambda a, b: a - b * truncating_quotient(a, b)),
        "shl": lambda a, b: a << b if b < n else None,
        "lshr": lambda a, b: a >> b if b < n else None,
        "ashr": lambda a, b: signed(a, n) >> b if b < n else None,
    }


def compare_models(n):
    models = {"eq": operator.eq, "ne": operator.ne}
    for name, order in ORDERS.items():
        models["u" + name] = order
        models["s" + name] = lambda a, b, order=order: order(signed(a, n), signed(b, n))
    return models


def with_counts(n, operands):
    """Inputs whose last is a shift count."""

    def inputs(rng, count):
        counts = [0, 1, 7, 8, 63, 64, 65, 127, 128, n - 1, n] + [
            rng.randrange(n) for _ in range(count)
        ]
        return [(*(random_value(rng, n) for _ in range(operands)), c & mask(n)) for c in counts]

    return inputs


def near_multiples(n):
    """Dividends for which the leading words alone suggest a quotient that may be one too large."""

    def inputs(rng, count):
        for _ in range(4 * count):
            divisor = random_value(rng, rng.randint(65, n)) or 1
            quotient = random_value(rng, rng.randint(1, min(140, n + 1 - divisor.bit_length())))
            offset = rng.choice((-1, 0, 1, -random_value(rng, 64), divisor - 1, divisor // 2))
            yield quotient * divisor + offset & mask(n), divisor

    return inputs


def instructions(n):
    t = f"i{n}"
    for name, model in binary_models(n).items():
        inputs = with_counts(n, 1) if "sh" in name else None
        if name == "udiv" and n > 128:
            yield Case([t, t], t, f"%r = udiv {t} %a, %b", model, near_multiples(n))
        yield Case([t, t], t, f"%r = {name} {t} %a, %b", model, inputs)
    for name, model in compare_models(n).items():
        yield Case([t, t], "i1", f"%r = icmp {name} {t} %a, %b", model)
    yield Case([t, t, "i1"], t, f"%r = select i1 %c, {t} %a, {t} %b", lambda a, b, c: a if c else b)
    yield Case([t], t, f"%r = freeze {t} %a", lambda a: a)


def with_constants(n):
    t = f"i{n}"
    models = binary_models(n)
    for name in ("shl", "lshr", "ashr"):
        for count in sorted({1 % n, 64 % n, n * 2 // 3, n - 1}):
            model = models[name]
            yield Case([t], t, f"%r = {name} {t} %a, {count}", lambda a, f=model, c=count: f(a, c))
    for name in ("mul", "udiv", "urem", "sdiv", "srem"):
        for constant in (10_000, 10**12, 10**18, 1 << n // 2, -3):
            model, constant = models[name], constant & mask(n) or 1
            body = f"%r = {name} {t} %a, {signed(constant, n)}"
            if model(0, constant) is not None:
                yield Case([t], t, body, lambda a, f=model, c=constant: f(a, c))
    for name, model in compare_models(n).items():
        constant = [0, mask(64), mask(n), 1 << 64][sum(name.encode()) % 4] & mask(n)
        body = f"%r = icmp {name} {t} %a, {signed(constant, n)}"
        yield Case([t], "i1", body, lambda a, f=model, c=constant: f(a, c))


def extended(n, first, second):
    """Ops on operands such as ("zext", 64), whose upper words are known."""
    t = f"i{n}"
    arguments = [f"i{first[1]}", f"i{second[1]}"]
    setup = f"%x = {first[0]} {arguments[0]} %a to {t};%y = {second[0]} {arguments[1]} %b to {t}"

    def extend(value, how):
        return (signed(value, how[1]) if how[0] == "sext" else value) & mask(n)

    def on_extended(model):
        return lambda a, b: model(extend(a, first), extend(b, second))

    models = binary_models(n)
    for name in ("add", "sub", "mul", "udiv", "urem", "sdiv", "srem"):
        yield Case(arguments, t, f"{setup};%r = {name} {t} %x, %y", on_extended(models[name]))
    for name in ("ult", "sge"):
        model = on_extended(compare_models(n)[name])
        yield Case(arguments, "i1", f"{setup};%r = icmp {name} {t} %x, %y", model)


def products_divided(n, widths):
    t = f"i{n}"
    setup = ";".join(
        f"%{to} = zext i{width} %{name} to {t}"
        for to, name, width in zip("xyz", "abc", widths, strict=True)
    )
    for name in ("udiv", "urem"):
        model = binary_models(n)[name]
        yield Case(
            [f"i{width}" for width in widths],
            t,
            f"{setup};%p = mul {t} %x, %y;%r = {name} {t} %p, %z",
            lambda a, b, c, f=model: f(a * b & mask(n), c),
        )


def intrinsics(n):
    t = f"i{n}"
    ranges = {"u": (0, mask(n)), "s": (-(1 << n - 1), mask(n - 1))}

    def call(name, arity, model, extra="", result=t, inputs=None):
        operands = ", ".join(f"{t} %{operand}" for operand in "abc"[:arity]) + extra
        body = f"%r = call {result} @llvm.{name}({operands})"
        return Case([t] * arity, result, body, model, inputs)

    def read(sign, value):
        return signed(value, n) if sign == "s" else value

    def on(sign, model):
        return lambda a, b: model(read(sign, a), read(sign, b))

    for sign, (low, high) in ranges.items():

        def clamp(value, low=low, high=high):
            return max(low, min(high, value))

        yield call(f"{sign}min", 2, on(sign, min))
        yield call(f"{sign}max", 2, on(sign, max))
        yield call(f"{sign}cmp", 2, on(sign, lambda a, b: (a > b) - (a < b)), result="i8")
        for name in ("add", "sub", "mul"):
            exact, pair = on(sign, getattr(operator, name)), f"{{{t}, i1}}"
            yield Case(
                [t, t],
                f"i{n + 1}",
                f"%p = call {pair} @llvm.{sign}{name}.with.overflow({t} %a, {t} %b);"
                f"%v = extractvalue {pair} %p, 0;%o = extractvalue {pair} %p, 1;"
                f"%low = zext {t} %v to i{n + 1};%flag = zext i1 %o to i{n + 1};"
                f"%top = shl i{n + 1} %flag, {n};%r = or i{n + 1} %top, %low",
                lambda a, b, f=exact, g=clamp: f(a, b) & mask(n) | (g(f(a, b)) != f(a, b)) << n,
            )
            if name != "mul":
                yield call(f"{sign}{name}.sat", 2, lambda a, b, f=exact, g=clamp: g(f(a, b)))
        yield call(
            f"{sign}shl.sat",
            2,
            lambda a, b, s=sign, g=clamp: g(read(s, a) << b) if b < n else None,
            inputs=with_counts(n, 1),
        )

    def single_bits(rng, count):
        return [*integer_inputs([n], rng, count), *((1 << i,) for i in range(0, n, n // 70 + 1))]

    def reverse(text):
        return int(text[::-1], 2)

    yield call("abs", 1, lambda a: abs(signed(a, n)), ", i1 false")
    yield call("ctpop", 1, int.bit_count)
    yield call("ctlz", 1, lambda a: n - a.bit_length(), ", i1 false", inputs=single_bits)
    yield call(
        "cttz", 1, lambda a: (a & -a).bit_length() - 1 if a else n, ", i1 false", inputs=single_bits
    )
    yield call("bitreverse", 1, lambda a: reverse(f"{a:0{n}b}"))
    if n % 16 == 0:
        yield call("bswap", 1, lambda a: int.from_bytes(a.to_bytes(n // 8, "big"), "little"))
    for order, few in (("ult", 2), ("eq", 1)):
        body = f"%n = call {t} @llvm.ctpop({t} %a);%r = icmp {order} {t} %n, {few}"
        model = compare_models(n)[order]
        if n > 2:
            yield Case([t], "i1", body, lambda a, f=model, k=few: f(a.bit_count(), k), single_bits)

    funnels = {
        "fshl": lambda a, b, c: (a << n | b) << c % n >> n,
        "fshr": lambda a, b, c: (a << n | b) >> c % n,
    }
    for name, model in funnels.items():
        yield call(name, 3, model)
        for count in sorted({0, 5 & mask(n), n + 9 & mask(n)}):
            yield call(name, 2, lambda a, b, f=model, c=count: f(a, b, c), f", {t} {count}")
        body = f"%r = call {t} @llvm.{name}({t} %a, {t} %a, {t} %b)"
        yield Case([t, t], t, body, lambda a, b, f=model: f(a, a, b))
        body = f"%r = call {t} @llvm.{name}({t} %a, {t} %a, {t} {9 & mask(n)})"
        yield Case([t], t, body, lambda a, f=model: f(a, a, 9 & mask(n)))


def everything(widths):
    return [
        case
        for n in widths
        for kind in (instructions, with_constants, intrinsics)
        for case in kind(n)
    ]


def known_words():
    zero, sign = "zext", "sext"
    shapes = [
        (65, (zero, 64), (zero, 64)),
        (128, (zero, 64), (zero, 64)),
        (128, (sign, 64), (sign, 64)),
        (100, (sign, 64), (zero, 20)),
        (192, (zero, 142), (zero, 79)),
        (256, (sign, 65), (sign, 33)),
        (256, (zero, 32), (zero, 17)),
        (320, (zero, 256), (zero, 30)),
        (576, (sign, 257), (zero, 256)),
    ]
    products = [(128, (64, 64, 64)), (80, (64, 16, 14)), (192, (64, 64, 32)), (100, (64, 64, 64))]
    return [case for shape in shapes for case in extended(*shape)] + [
        case for shape in products for case in products_divided(*shape)
    ]


def high_words():
    yield Case(
        ["i64", "i64"],
        "i64",
        "%r = call i64 @sbf.smulh(i64 %a, i64 %b)",
        lambda a, b: signed(a, 64) * signed(b, 64) >> 64,
        declarations="declare i64 @sbf.smulh(i64, i64)",
    )
