"""Vectors, and illegal types across calls, branches and aggregates."""

import functools
import math
import operator

from rules.cases import Case, mask, random_value, signed
from rules.float_cases import BINARY, DOUBLE, SINGLE, extreme
from rules.integer_cases import binary_models


def split(bits, count, width):
    return [bits >> width * lane & mask(width) for lane in range(count)]


def pack(lanes, width):
    return sum((lane & mask(width)) << width * place for place, lane in enumerate(lanes))


def integer_vectors(count, width):
    t, e, m = f"<{count} x i{width}>", f"i{width}", f"<{count} x i1>"

    def lanes(bits):
        return split(bits, count, width)

    def by_lane(model, result_width=width):
        def apply(*vectors):
            results = list(map(model, *map(lanes, vectors)))
            return None if None in results else pack(results, result_width)

        return apply

    def blend(a, b, c):
        pairs = zip(lanes(a), lanes(b), strict=True)
        return pack([x if c >> i & 1 else y for i, (x, y) in enumerate(pairs)], width)

    def with_index(rng, n):
        for _ in range(n):
            yield random_value(rng, count * width), random_value(rng, width), rng.randrange(count)

    for name in ("add", "mul", "xor"):
        yield Case([t, t], t, f"%r = {name} {t} %a, %b", by_lane(binary_models(width)[name]))
    yield Case([t, t], m, f"%r = icmp ult {t} %a, %b", by_lane(operator.lt, 1))
    yield Case([t], t, f"%r = call {t} @llvm.ctpop({t} %a)", by_lane(int.bit_count))
    yield Case([t], t, f"%r = lshr {t} %a, splat ({e} 2)", by_lane(lambda a: a >> 2))
    long = f"<{count} x i{width + 9}>"
    body = f"%r = sext {t} %a to {long}"
    yield Case([t], long, body, by_lane(lambda a: signed(a, width), width + 9))
    body = f"%p = call {{{t}, {m}}} @llvm.uadd.with.overflow({t} %a, {t} %b);"
    body += f"%r = extractvalue {{{t}, {m}}} %p, 1"
    yield Case([t, t], m, body, by_lane(lambda a, b: a + b >> width, 1))
    yield Case([t, t, m], t, f"%r = select {m} %c, {t} %a, {t} %b", blend)
    body = f"%r = extractelement {t} %a, i8 %c"
    yield Case([t, e, "i8"], e, body, lambda a, b, c: lanes(a)[c], with_index)
    body = f"%r = insertelement {t} %a, {e} %b, i80 %c"
    yield Case(
        [t, e, "i80"],
        t,
        body,
        lambda a, b, c: blend(pack([b] * count, width), a, 1 << c),
        with_index,
    )
    picks = [2 * count - 1, 0, count]
    body = f"%r = shufflevector {t} %a, {t} %b, <3 x i32> <{', '.join(f'i32 {i}' for i in picks)}>"
    yield Case(
        [t, t],
        f"<3 x {e}>",
        body,
        lambda a, b: pack([(lanes(a) + lanes(b))[i] for i in picks], width),
    )
    reductions = {name: binary_models(width)[name] for name in ("add", "mul", "and", "or", "xor")}
    for name, choose in {"min": min, "max": max}.items():
        reductions["u" + name] = choose
        reductions["s" + name] = functools.partial(choose, key=lambda x: signed(x, width))
    for name, model in reductions.items():
        body = f"%r = call {e} @llvm.vector.reduce.{name}({t} %a)"
        yield Case([t], e, body, lambda a, f=model: functools.reduce(f, lanes(a)))

    reload = f";%r = load volatile {t}, ptr %a.at, align 1"
    yield Case([t, t], t, f"store {t} %b, ptr %a.at, align 1" + reload, lambda a, b: b)
    if width % 8:
        return
    steps = ", ".join(f"i64 {lane}" for lane in range(count))
    pointers = f"%p = getelementptr {e}, ptr %a.at, <{count} x i64> <{steps}>;"
    for setup, where, load, store in (
        ("", "ptr align 1 %a.at", "load", "store"),
        (pointers, f"<{count} x ptr> align 1 %p", "gather", "scatter"),
    ):
        if setup and width & width - 1:  # Array elements would be padded.
            continue
        body = f"{setup}%r = call {t} @llvm.masked.{load}({where}, {m} %c, {t} %b)"
        yield Case([t, t, m], t, body, blend)
        body = f"{setup}call void @llvm.masked.{store}({t} %b, {where}, {m} %c){reload}"
        yield Case([t, t, m], t, body, lambda a, b, c: blend(b, a, c))


def float_vectors():
    t = "<3 x float>"

    def inputs(rng, count):
        return [(pack([SINGLE.random(rng) for _ in range(3)], 32),) for _ in range(count)]

    def reduce(model, *start):
        def apply(a):
            total, *rest = [*start, *map(SINGLE.decode, split(a, 3, 32))]
            for lane in rest:
                bits = SINGLE.encode(model(total, lane))
                total = math.nan if callable(bits) else SINGLE.decode(bits)
            return SINGLE.encode(total)

        return apply

    for name in ("fadd", "fmul"):
        body = f"%r = call float @llvm.vector.reduce.{name}(float 1.5, {t} %a)"
        yield Case([t], "float", body, reduce(BINARY[name], 1.5), inputs)
    for name, choose in {"fmin": min, "fmax": max, "fminimum": min, "fmaximum": max}.items():
        body = f"%r = call float @llvm.vector.reduce.{name}({t} %a)"
        yield Case([t], "float", body, reduce(extreme(choose, False)), inputs)
    factors = [0.5, 3.0, -1.0]

    def scale(a):
        values = map(SINGLE.decode, split(a, 3, 32))
        return pack(map(SINGLE.encode, map(BINARY["fmul"], values, factors)), 32)

    body = f"%r = fmul {t} %a, <{', '.join(f'float {factor}' for factor in factors)}>"
    yield Case([t], t, body, scale, inputs)


RECORD = "{i8, i200, [2 x double], {ptr, i65}}"
FUNCTIONS = f"""
define {RECORD} @make(i200 %x, double %y, i65 %z) noinline {{
  %a = insertvalue {RECORD} zeroinitializer, i200 %x, 1
  %b = insertvalue {RECORD} %a, double %y, 2, 1
  %c = insertvalue {RECORD} %b, i65 %z, 3, 1
  ret {RECORD} %c
}}
define i576 @triple(i576 %x, i1 %again) noinline {{
  br i1 %again, label %recurse, label %done
recurse:
  %inner = call i576 @triple(i576 %x, i1 false)
  br label %done
done:
  %y = phi i576 [%x, %0], [%inner, %recurse]
  %result = mul i576 %y, 3
  ret i576 %result
}}
@triple_address = constant ptr @triple
define i128 @sum(i32 %first, ...) noinline {{
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %x = va_arg ptr %list, double
  %y = va_arg ptr %list, i128
  call void @llvm.va_end(ptr %list)
  %bits = bitcast double %x to i64
  %wide = zext i64 %bits to i128
  %result = add i128 %wide, %y
  ret i128 %result
}}
"""


def structures():
    def case(arguments, result, body, model, inputs=None):
        return Case(arguments, result, body, model, inputs, FUNCTIONS)

    record = (
        f"%made = call {RECORD} @make(i200 %a, double %b, i65 %c);%slot = alloca {RECORD};"
        f"%frozen = freeze {RECORD} %made;store {RECORD} %frozen, ptr %slot;"
        f"%record = load volatile {RECORD}, ptr %slot;%r = extractvalue {RECORD} %record, "
    )
    fields = ["i200", "double", "i65"]
    for index, position in enumerate(["1", "2, 1", "3, 1"]):
        yield case(fields, fields[index], record + position, lambda *x, i=index: x[i])
    body = "%f = load volatile ptr, ptr @triple_address;%r = call i576 %f(i576 %a, i1 %b)"
    yield case(["i576", "i1"], "i576", body, lambda a, b: a * (9 if b else 3))
    body = "%r = call i128 (i32, ...) @sum(i32 0, double %a, i128 %b)"
    yield case(["double", "i128"], "i128", body, operator.add)
    body = (
        f"switch i128 %a, label %other [i128 1, label %one i128 {2**64 + 1}, label %end "
        "i128 -1, label %end];one:;br label %end;other:;br label %end;end:;"
        "%r = phi i130 [5, %one], [%b, %other], [-2, %0], [-2, %0]"
    )
    table = {1: 5, 2**64 + 1: -2, mask(128): -2}
    keys = [*table, 2**64, mask(64), 0]
    yield case(["i128", "i130"], "i130", body, table.get, lambda *_: [(a, 9 << 64) for a in keys])
    body = (
        "br label %loop;loop:;%i = phi i3 [0, %0], [%j, %loop];%x = phi i192 [%a, %0], [%r, %loop];"
        "%y = phi i192 [%b, %0], [%x, %loop];%r = add i192 %x, %y;%j = add i3 %i, 1;"
        "%more = icmp ne i3 %i, 4;br i1 %more, label %loop, label %end;end:"
    )
    yield case(["i192", "i192"], "i192", body, lambda a, b: 8 * a + 5 * b)
    body = (
        "%base = inttoptr i128 %a to ptr;%p = getelementptr i32, ptr %base, i100 %b;"
        "%q = call ptr @llvm.ptrmask(ptr %p, i64 -8);%r = ptrtoint ptr %q to i70"
    )
    yield case(["i128", "i100"], "i70", body, lambda a, b: a + 4 * b & mask(64) & -8)
    body = "%s = select i1 %c, double %a, double 1.5;%r = bitcast double %s to <2 x i32>"
    model = lambda a, b, c: a if c else DOUBLE.encode(1.5)  # noqa: E731
    yield case(["double", "i1", "i1"], "<2 x i32>", body, model)


def vectors():
    for shape in ((1, 64), (4, 32), (3, 5), (3, 80)):
        yield from integer_vectors(*shape)
    yield from float_vectors()
    yield from structures()
