"""The ES module of a build for wasm32, and its type declarations."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest
from solders.pubkey import Pubkey

import sbf
from Bindings.node import build_module, needs_node, run_script

pytestmark = needs_node

MARKET = Path(__file__).parent / "Inputs/market.py"
TSC = Path(sbf.__file__).parents[2] / "npm/node_modules/.bin/tsc"
SET_UP = """
import * as m from "./market.mjs";
const bytes = (...items) => Uint8Array.of(...items);
const key = Uint8Array.from({ length: 32 }, (_, index) => +(index == 31));
const order = () => ({ Side: "Ask", price: 5n, größe: 2n ** 100n, signed: true });
const listing = () => ({
  pair: [1, 2], owner: key, title: "", sizes: [1], limit: -3,
  cells: [bytes(1, 2), bytes(3, 4)],
});
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("wasm")
    build_module(path, MARKET.read_text(), "market")
    return path


def test_values(folder):
    script = """
    const edges = [-128, 2 ** 32 - 1, 2n ** 64n - 1n, -0, true, "Ask"];
    assert.deepEqual(m.scalars(...edges), edges);
    const converted = [1, 2, 0n, Math.fround(0.1), false, "Bid"];
    assert.deepEqual(m.scalars(1n, 2n, 0n, 0.1, false, "Bid"), converted);
    assert.equal(m.wide(2n ** 256n - 1n, -2n), 2n - 2n ** 255n);
    assert.equal(m.delete(1, 6, 3), 3);
    assert.equal(m.round(129n), 120n);
    assert.equal(m.total([1n, 2n], 3n), 6n);

    const book = [order(), { ...order(), größe: 2n ** 128n - 1n }];
    assert.equal(m.größte(book, 1), 2n ** 128n - 1n);
    assert.deepEqual(book.map((each) => each.price), [5n, 6n]);
    assert.equal(m.merge(book[0], book[1]), undefined);
    assert.deepEqual(book[0], { ...order(), price: 11n });

    const given = listing();
    assert.deepEqual(m.relist(given, 9), {
      pair: [-1, 0.5], owner: key, title: "é", sizes: [9], limit: 7,
      cells: [bytes(97, 98), bytes(99, 100)],
    });
    assert.deepEqual(given, { ...listing(), sizes: [1, 9], limit: null });
    const values = [4];
    assert.deepEqual([m.memory(values, {}), m.memory(values, {}), values], [4, null, []]);

    const levels = [{ Partial: { signatures: 1, note: "a" } }];
    const level = m.promote(levels, ["é", "bc"], "x");
    assert.deepEqual([level, levels[1]], [{ Partial: { signatures: 4, note: "x" } }, { Full: {} }]);
    assert.deepEqual(m.promote([], [], null), { Full: {} });
    const particle = { mass: 2, position: Float32Array.of(1, 2, 3) };
    assert.deepEqual(m.move(particle, [1, 0, 0.5]), [2, 0, 1]);
    assert.deepEqual(particle.position, [2, 2, 3.5]);

    const totals = new BigUint64Array(2);
    m.sums_group(1, 2, Uint32Array.of(1, 2, 3, 4, 5, 6, 7, 8), totals);
    assert.deepEqual([...totals], [0n, 26n]);
    m.sums(2, [1, 2, 3, 4, 0, 0, 0, 9], totals);
    assert.deepEqual([...totals], [10n, 9n]);

    const large = new Uint8Array(1_000_000).fill(7);
    const address = "1".repeat(31) + "2";
    const greeting = m.greet("\\ufeff😀", large, [1, [address, true]]);
    assert.deepEqual(greeting, ["\\ufeff😀!", large.slice(1)]);
    """
    assert run_script(folder, SET_UP + script) == f"\ufeff😀 {'1' * 31}2\n"


def test_hashes_and_derived_addresses(folder):
    script = """
    const parts = m.digests(Buffer.from("ab"), Buffer.from("cde"));
    console.log(...parts.map((part) => Buffer.from(part).toString("hex")));"""
    address, _ = Pubkey.find_program_address([b"ab", b"cde"], Pubkey.default())
    expected = [hashlib.sha256(b"abcde").hexdigest(), bytes(address).hex()]
    assert run_script(folder, SET_UP + script).split() == expected


def test_a_kernel_that_cannot_be_exported_is_named(build_text):
    source = "from sbf import *\n@kernel\ndef f(x: int) -> u8:\n  return x\n"
    output = build_text(source + "@kernel\ndef g() -> u8:\n  return f(1)", "k.py", target="wasm32")
    assert "k.py:3:7: warning: 'f' is not exported" in output.warnings


def test_errors_of_kernels(folder):
    script = r"""
    const message = 'TooLarge: above the "limit" */ ${x} </script>';
    assert.throws(() => m.delete(201, 0, 1), { name: "TooLarge", code: 6000, message });
    assert.throws(() => m.delete(0, 201, 1), { name: "InsufficientFunds", code: 6 * 2 ** 32 });
    assert.throws(() => m.delete(0, 0, 0), { name: "ZeroDivisionError", code: 5901 });
    assert.throws(() => m.delete(200, 200, 1), m.KernelError);
    assert.throws(() => m.größte([order(), order()], 2), { name: "IndexError" });
    const full = { ...listing(), sizes: [1, 2, 3] };
    assert.throws(() => m.relist(full, 4), { name: "CapacityError" });
    assert.equal(full.limit, -3);
    """
    run_script(folder, SET_UP + script)


BAD_ARGUMENTS = {
    "round(1)": "TypeError: 数量: expected u64 as a BigInt, not 1",
    "round(-1n)": "RangeError: 数量: expected a value that fits u64, not -1n",
    "round(2n ** 64n)": "RangeError: 数量: expected a value that fits u64",
    "round()": "TypeError: round takes 1 argument, not 0",
    "round(1n, 1n)": "TypeError: round takes 1 argument, not 2",
    "wide(0n, 2n ** 127n)": "RangeError: b: expected a value that fits i128",
    "delete(256, 0, 1)": "RangeError: new: expected a value that fits u8, not 256",
    "delete(1, 0.5, 1)": "TypeError: default: expected u8 as a whole number, not 0.5",
    "delete(1, 0, '1')": 'TypeError: this: expected u8 as a whole number, not "1"',
    "scalars(0, 0, 0n, 1n, true, 'Bid')": "TypeError: d: expected a number, not 1n",
    "scalars(0, 0, 0n, 1, 1, 'Bid')": "TypeError: e: expected true or false, not 1",
    "scalars(0, 0, 0n, 1, true, 'b')": 'RangeError: f: expected one of "Bid", "Ask", not "b"',
    "größte([order()], 0)": "RangeError: book: expected an array of 2 items",
    "größte([order(), { ...order(), price: 1 }], 0)": "TypeError: book[1].price: expected u64",
    "größte(Array(2).fill(order()), 0)": "TypeError: book[1]: expected a copy",
    "merge(...Array(2).fill(order()))": "TypeError: other: expected a copy",
    "merge(null, order())": "TypeError: into: expected an object with the fields of Order",
    "merge({}, order())": "TypeError: into.Side: expected one of",
    "relist({ ...listing(), title: 'ééééé' }, 0)": "RangeError: listing.title: expected at most 8",
    "relist({ ...listing(), sizes: [1, 2, 3, 4] }, 0)": "RangeError: listing.sizes: expected at",
    "relist({ ...listing(), limit: undefined }, 0)": "TypeError: listing.limit: expected i32",
    "relist({ ...listing(), owner: bytes(1) }, 0)": "RangeError: listing.owner: expected",
    "greet('\\ud800', bytes(), [0, [key, true]])": "TypeError: name: expected a well-formed string",
    "promote(['Full'], [], null)": "TypeError: levels[0]: expected an object with one of the keys",
    "promote([{ Partial: {} }], [], null)": "TypeError: levels[0].Partial.signatures: expected u8",
    "greet('', [1], [0, [key, true]])": "TypeError: data: expected a Uint8Array",
    "greet('', bytes(), [0, ['1'.repeat(33), true]])": "RangeError: pair[1][0]: expected an",
    "greet('', bytes(), [0])": "RangeError: pair: expected an array of 2 items",
}


def test_bad_arguments(folder):
    script = "".join(
        f"try {{ m.{call}; console.log('no error') }} catch (e) {{ console.log(String(e)) }}\n"
        for call in BAD_ARGUMENTS
    )
    printed = run_script(folder, SET_UP + script).splitlines()
    expected = list(BAD_ARGUMENTS.values())
    assert [line[: len(start)] for line, start in zip(printed, expected, strict=True)] == expected


CHANGES = """
from enum import IntEnum
from typing import Literal
from sbf import *
from sbf.fixed import Wad
@struct
class Point:
    x: u32
@struct
class Flat:
    amount: u8
@struct
class Free:
    pass
Fee = Free | Flat
Row = Array[u32, Literal[2]]
@struct
class Book:
    best: Point
    rows: Array[Row, Literal[2]]
    fee: Fee
    pair: tuple[u8, Point | None]
@kernel
def bump(book: Book) -> None:
    book.best.x += 1
    book.rows[1][0] += 1
    if isinstance(book.fee, Flat):
        book.fee.amount += 1
@kernel
def replace(book: Book, other: Point | None, points: Vec[Point, Literal[2]]) -> None:
    book.best = Point(9)
    points.pop(0)
    if other is not None:
        other.x += 1
@kernel
def double(into: Row, given: Row) -> None:
    into[0] = 2 * given[0]
"""


def test_changes_reach_the_objects_inside_an_argument(tmp_path):
    build_module(tmp_path, CHANGES)
    script = """
    import { bump, replace, double } from "./kernels.mjs";
    const best = { x: 1, own: 0 }, row = Uint32Array.of(3, 4);
    const flat = { amount: 5 }, other = { x: 6 };
    const book = { best, rows: [[1, 2], row], fee: { Flat: flat }, pair: [1, null] };
    bump(book);
    assert.deepEqual([best, [...row], flat], [{ x: 2, own: 0 }, [4, 4], { amount: 6 }]);
    assert.ok(book.best === best && book.rows[1] === row && book.fee.Flat === flat);

    const first = { x: 7 }, points = [first, { x: 8 }];
    replace(book, other, points);
    assert.deepEqual([best.x, book.best.x, other.x, first.x, points], [2, 9, 7, 7, [{ x: 8 }]]);

    const words = Uint32Array.of(1, 2, 300, 4);
    double(words.subarray(0, 2), words.subarray(2));
    assert.equal(words[0], 600);
    assert.throws(() => double(words.subarray(1, 3), words.subarray(2)), /given: it overlaps into/);
    assert.throws(() => double(new Uint8Array(2), [300, 0]), /into: .* or Uint32Array/);
    assert.throws(() => bump({ ...book, best: Object.freeze({ x: 1 }) }), /best: .* frozen/);
    """
    run_script(tmp_path, script)


def test_defaults(tmp_path):
    cases = [
        ("u8", "True", "1"),
        ("i256", "-(2**255)", "-(2n ** 255n)"),
        ("u64", "Level.High", "7n"),
        ("Level", "Level.High", '"High"'),
        ("bool", "False", "false"),
        ("f64", "-0.0", "-0"),
        ("f64", "0.1", "0.1"),
        ("f64", "3", "3"),
        ("f32", "float('-inf')", "-Infinity"),
        ("str", "'é\\n\"'", '"é\\n\\""'),
        ("String[Literal[4]] | None", "'a'", '"a"'),
        ("bytes", "b'\\xff'", "Uint8Array.of(255)"),
        ("Pubkey", "Pubkey(bytes(32))", "new Uint8Array(32)"),
        ("u8 | None", "None", "null"),
        ("Wad", "Wad(2)", "2n * 10n ** 18n"),
        ("tuple[Wad, str]", "(Wad(0), 'b')", '[0n, "b"]'),
        ("Vec[u8, Literal[2]]", "[1]", "[1]"),
        ("Simd[u8, Literal[2]]", "Simd[u8, Literal[2]](1, 2)", "[1, 2]"),
        ("Fee", "Flat(2)", "{ Flat: { amount: 2 } }"),
        (
            "Book",
            "Book(Point(1), [[1, 2], [3, 4]], Free(), (5, None))",
            "{ best: { x: 1 }, rows: [[1, 2], [3, 4]], fee: { Free: {} }, pair: [5, null] }",
        ),
    ]
    source = CHANGES + "class Level(IntEnum):\n    High = 7\n"
    source += "@kernel\ndef mixed(a: u8 = 1, *, b: u8, c: u8 = 3) -> u8:\n    return a + b * c\n"
    source += "from sbf import grid\n@grid.compute(1)\n"
    source += "def fill(groups: u32, row: Row, x: u32 = 4) -> None:\n    row[grid.group_id()] = x\n"
    script = """import * as m from "./kernels.mjs";
    const row = [0, 0];
    m.fill_group(1, 2, row);
    assert.deepEqual(row, [0, 4]);
    assert.deepEqual([m.mixed(undefined, 2), m.mixed(0, 2, 1)], [7, 2]);
    assert.throws(() => m.mixed(1), /takes 2 to 3 arguments, not 1/);
    """
    for index, (declared, default, expected) in enumerate(cases):
        source += f"@kernel\ndef f{index}(x: {declared} = {default}) -> {declared}:\n    return x\n"
        script += f"assert.deepEqual(m.f{index}(), {expected});\n"
    build_module(tmp_path, source)
    run_script(tmp_path, script)
    types = (tmp_path / "kernels.d.mts").read_text()
    assert "mixed(a: number | undefined, b: number, c?: number)" in types


def test_calls_leave_nothing_behind(folder):
    script = """
    const { grow } = WebAssembly.Memory.prototype;
    m.setLogger(() => assert.equal(m.round(19n), 10n));
    const data = new Uint8Array(5000);
    const calls = () => {
      assert.equal(m.greet("x".repeat(3000), data, [0, [key, true]])[0].length, 3001);
      assert.throws(() => m.greet("x", data, [0, [key, 1]]), TypeError);
      assert.throws(() => m.relist({ ...listing(), sizes: [1, 2, 3] }, 4), m.KernelError);
    };
    calls();
    WebAssembly.Memory.prototype.grow = () => assert.fail("the memory grows");
    for (let round = 0; round < 2000; round++) calls();
    WebAssembly.Memory.prototype.grow = grow;

    // A getter calls another kernel, which makes the memory grow, while a struct is half written.
    const into = order();
    m.merge(into, { ...order(), get price() {
      return BigInt(m.greet("", new Uint8Array(300_000), [0, [key, true]])[1].length);
    } });
    assert.deepEqual(into, { ...order(), price: 300_005n });
    """
    run_script(folder, SET_UP + script)


def test_a_trap_gives_the_stack_back(tmp_path):
    (tmp_path / "trap.c").write_text("void trap(char *room) { if (room[0]) __builtin_trap(); }")
    source = """
from typing import Literal
from sbf import Array, Pointer, extern, kernel, u8
@extern(link="trap.c")
def trap(room: Pointer[u8]) -> None: ...
@kernel
def main(first: u8) -> None:
    room: Array[u8, Literal[50_000]] = [first] * 50_000
    trap(room)
"""
    build_module(tmp_path, source, opt=0)
    script = """import { main } from "./kernels.mjs";
    for (let round = 0; round < 100; round++) assert.throws(() => main(1), /unreachable/);
    main(0);"""
    run_script(tmp_path, script)


def test_the_stack_holds_any_frame(tmp_path):
    source = """
from typing import Literal
from sbf import Array, kernel, u8, u64
@kernel
def main(n: u8) -> u64:
    items: Array[u64, Literal[300_000]] = [n] * 300_000
    items[n] = 0
    return sum(items)
"""
    build_module(tmp_path, source)
    script = 'import { main } from "./kernels.mjs"; console.log(main(2));'
    assert run_script(tmp_path, script) == "599998n\n"


def test_an_undefined_symbol_is_refused(tmp_path):
    source = "from sbf import *\n@extern\ndef f() -> u8: ...\n@kernel\ndef g() -> u8:\n  return f()"
    with pytest.raises(sbf.CompileError, match=r"kernels.py:3:\d+: error: undefined symbol 'f'"):
        build_module(tmp_path, source)


def test_the_command_needs_no_tools_and_takes_any_name(root, tool, tmp_path):
    swap = root / "examples/swap.py"
    for output in [[], ["-o", 'a é/"b" #1%.wasm']]:
        result = tool("sbf", "build", swap, "--target", "wasm32", *output, env={"PATH": ""})
        assert result.returncode == 0, result.stderr
    script = """
    import { swap_out } from "./target/swap.mjs";
    const other = await import("./" + encodeURI('a é/"b" ') + "%231%25.mjs");
    console.log(swap_out(1000n, 5000000n, 8000000n, 30), other.swap_out(1n, 0n, 5n, 0));"""
    assert run_script(tmp_path, script) == "1594n 5n\n"
    assert (tmp_path / 'a é/"b" #1%.d.mts').exists()


@pytest.mark.parametrize(
    ("options", "advice"),
    [(["-o", "a.wasm"], "--target wasm32"), (["--target", "host", "-o", "a.a"], "--emit obj")],
)
def test_an_output_is_what_its_name_says(root, tool, options, advice):
    result = tool("sbf", "build", root / "examples/swap.py", "--entry", "swap_out", *options)
    assert result.returncode == 1 and advice in result.stderr


@pytest.mark.skipif(not TSC.exists(), reason="needs ./dev test")
def test_the_types(folder, tmp_path):
    shutil.copy(folder / "market.d.mts", tmp_path)
    (tmp_path / "user.mts").write_text("""
    import * as m from "./market.mjs";
    const order: m.Order = { Side: "Bid", price: 1n, größe: 2n, signed: false };
    const total: bigint = m.größte([order, order], 0) + m.round(1n) + m.wide(1n, 2n);
    const [text, data]: [string, Uint8Array] = m.greet("", new Uint8Array(), [0, ["1", true]]);
    const side: m.Side = m.scalars(0, 0, 0n, 0.5, true, "Ask")[5];
    const small: number | null = m.memory([m.delete(1, 2, 3)], {});
    const relist = (listing: m.Listing): number | null => m.relist(listing, 1).limit;
    const level = m.promote([{ Full: {} }], ["a"], null);
    const note: string = "Partial" in level ? level.Partial.note : "";
    m.setLogger((line) => line.length);
    const code = (error: unknown) => error instanceof m.KernelError && error.code;
    // @ts-expect-error
    m.round(1);
    // @ts-expect-error
    m.merge(order, { ...order, Side: "Buy" });
    // @ts-expect-error
    const never: number = m.memory([], {});
    """)
    options = ["--strict", "--noEmit", "--module", "nodenext", "--lib", "es2022", "user.mts"]
    result = subprocess.run([TSC, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
