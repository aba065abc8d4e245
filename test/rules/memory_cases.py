"""Memory intrinsics, atomics and hints. The first two arguments serve as buffers."""

import functools
import struct

from rules.cases import Case, mask, signed
from rules.float_cases import BINARY, DOUBLE, extreme
from rules.integer_cases import binary_models

SIZE = 128
BUFFER = f"i{8 * SIZE}"
RELOAD = f";%r = load volatile {BUFFER}, ptr %a.at, align 1"
LIBRARY = "declare i32 @memcmp(ptr, ptr, i64)\ndeclare i32 @bcmp(ptr, ptr, i64)"


def to_bytes(buffer):
    return buffer.to_bytes(SIZE, "little")


def overwrite(buffer, offset, data):
    old = to_bytes(buffer)
    return int.from_bytes(old[:offset] + data + old[offset + len(data) :], "little")


def of_length(length):
    """`length` is a constant, or None to take it from the third argument."""
    count = "%c" if length is None else length

    def inputs(rng, n):
        for _ in range(n):
            a, used = rng.getrandbits(8 * SIZE), rng.randrange(100) if length is None else length
            close = a ^ 1 << rng.randrange(8 * used + 8)
            yield a, rng.choice([a, close, close, rng.getrandbits(8 * SIZE)]), used

    def case(result, body, model):
        return Case([BUFFER, BUFFER, "i64"], result, body, model, inputs, LIBRARY)

    def writing(call, model, setup=""):
        body = f"{setup}call void @llvm.{call}, i64 {count}, i1 false){RELOAD}"
        return case(BUFFER, body, model)

    def copied(a, b, c):
        return overwrite(a, 0, to_bytes(b)[:c])

    def filled(a, b, c):
        return overwrite(a, 0, to_bytes(b)[:1] * c)

    def order(a, b, c):
        return (to_bytes(a)[:c] > to_bytes(b)[:c]) - (to_bytes(a)[:c] < to_bytes(b)[:c])

    byte, ahead = f"%byte = trunc {BUFFER} %b to i8;", "%p = getelementptr i8, ptr %a.at, i64 3;"
    for form in ("", ".inline") if length in (13, 100) else ("",):
        yield writing(f"memcpy{form}(ptr %a.at, ptr %b.at", copied)
        yield writing(f"memset{form}(ptr %a.at, i8 %byte", filled, byte)
    yield writing("memcpy(ptr %a.at, ptr %a.at", lambda a, b, c: a)
    yield writing(
        "memmove(ptr %p, ptr %a.at", lambda a, b, c: overwrite(a, 3, to_bytes(a)[:c]), ahead
    )
    compare = f"(ptr %a.at, ptr %b.at, i64 {count});%r = "
    yield case("i8", f"%d = call i32 @memcmp{compare}call i8 @llvm.scmp(i32 %d, i32 0)", order)
    for name in ("memcmp", "bcmp"):
        body = f"%d = call i32 @{name}{compare}icmp eq i32 %d, 0"
        yield case("i1", body, lambda a, b, c: order(a, b, c) == 0)


def atomics(n):
    t = f"i{n}"
    models = {name: binary_models(n)[name] for name in ("add", "sub", "and", "or", "xor")}
    models |= {"xchg": lambda a, b: b, "nand": lambda a, b: ~(a & b), "umin": min, "umax": max}
    for name, choose in {"min": min, "max": max}.items():
        models[name] = functools.partial(choose, key=lambda x: signed(x, n))
    setup = f"%slot = getelementptr i8, ptr %data, i64 0;store atomic {t} %a, ptr %slot release, "
    setup += "align 8;fence seq_cst;"
    check = f";%new = load atomic {t}, ptr %slot acquire, align 8;%r = sub {t} %new, %old"
    for name, model in models.items():
        body = f"{setup}%old = atomicrmw {name} ptr %slot, {t} %b seq_cst{check}"
        yield Case([t, t], t, body, lambda a, b, f=model: f(a, b) - a)
    body = (
        f"{setup}%pair = cmpxchg ptr %slot, {t} %b, {t} %c seq_cst seq_cst;"
        f"%found = extractvalue {{{t}, i1}} %pair, 0;%did = extractvalue {{{t}, i1}} %pair, 1;"
        f"%old = select i1 %did, {t} 7, {t} %found{check}"
    )
    yield Case([t, t, t], t, body, lambda a, b, c: c - 7 if a == b else 0)


def float_atomics():
    models = {name: BINARY[name] for name in ("fadd", "fsub")}
    for name, model in (
        models | {"fmin": extreme(min, False), "fmax": extreme(max, False)}
    ).items():
        yield Case(
            ["double", "double"],
            "double",
            f"atomicrmw {name} ptr %a.at, double %b seq_cst;%r = load double, ptr %a.at",
            lambda a, b, f=model: DOUBLE.encode(f(DOUBLE.decode(a), DOUBLE.decode(b))),
            DOUBLE.inputs(2),
        )


def hints():
    body = (
        "%known = icmp ne i128 %a, 0;call void @llvm.assume(i1 %known);"
        "%p = call ptr @llvm.launder.invariant.group(ptr %a.at);%x = load i128, ptr %p, align 1;"
        "call void @llvm.prefetch(ptr %p, i32 0, i32 3, i32 1);"
        "%r = call i128 @llvm.expect(i128 %x, i128 5)"
    )
    yield Case(["i128"], "i128", body, lambda a: a or None)
    yield Case(["i128"], "i1", "%r = call i1 @llvm.is.constant(i128 %a)", lambda a: 0)
    body = "%r = call i64 @llvm.objectsize(ptr %data, i1 false, i1 true, i1 false)"
    yield Case(["i1"], "i64", body, lambda a: mask(64))


def constant_data():
    """Copies from, and comparisons with, each way of spelling 16 constant bytes."""
    numbers = ", ".join(f"i32 {number}" for number in (1, 2, 3, -4))
    spellings = {
        '[16 x i8] c"0123456789abcdef"': b"0123456789abcdef",
        '{[16 x i8]} {[16 x i8] c"fedcba9876543210"}': b"fedcba9876543210",
        f"[4 x i32] [{numbers}]": struct.pack("<4i", 1, 2, 3, -4),
        "{i64, i32, i32} {i64 5, i32 6, i32 7}": struct.pack("<qii", 5, 6, 7),
        "{[2 x i64]} zeroinitializer": bytes(16),
    }
    for index, (spelling, data) in enumerate(spellings.items()):
        declaration = f"@data{index} = private constant {spelling}"
        source = f"getelementptr (i8, ptr @data{index}, i64 1)"
        body = f"call void @llvm.memcpy(ptr %a.at, ptr {source}, i64 15, i1 false){RELOAD}"
        yield Case(
            [BUFFER], BUFFER, body, lambda a, d=data: overwrite(a, 0, d[1:]), None, declaration
        )


def memory():
    yield from constant_data()
    for length in (None, 0, 1, 3, 7, 8, 13, 32, 47, 56, 100):
        yield from of_length(length)
    for n in (8, 64, 128):
        yield from atomics(n)
    yield from float_atomics()
    yield from hints()
