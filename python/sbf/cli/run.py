"""The command `sbf run`: reads a kernel's arguments from words, and prints how it ends."""

import ast
import itertools
import re
from collections.abc import Sequence
from typing import cast

from sbf.borsh import BorshError, Codec, Type
from sbf.compiler import Output
from sbf.diagnostics import CompileError
from sbf.run import Interface, check_count, encode, find_error, read_result
from sbf.testing import VM, Outcome
from sbf.testing.vm import Gates

_BOOLS = {"true": True, "false": False}
_FLOAT_NAMES = {"inf": float("inf")}
# A quoted string, or a word long enough to be an address.
_STRING_OR_KEY = re.compile(
    r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\b([1-9A-HJ-NP-Za-km-z]{32,44})\b"""
)


def encode_arguments(interface: Interface, arguments: Sequence[str]) -> bytes:
    """Instruction data, from the words of a command line."""
    try:
        check_count(interface, len(arguments))
        values = [
            _parse_argument(text, parameter["name"], parameter["type"], interface)
            for parameter, text in zip(interface["args"], arguments, strict=True)
        ]
        return encode(interface, values)
    except BorshError as error:
        raise CompileError(f"sbf: error: {error}") from None


def run(program: Output, arguments: Sequence[str], gates: str) -> int:
    """Prints a kernel's logs, its result or error, and its cost. Returns the exit status."""
    interface = program.interface
    if interface is None:
        raise CompileError("sbf: error: name the kernel to run, as in FILE.py:KERNEL")
    vm, data = VM(cast(Gates, gates)), encode_arguments(interface, arguments)
    outcome = vm.invoke(vm.load(program), data)
    if outcome.fault:
        outcome = vm.invoke(vm.load(program.recipe.build(debug=True)), data)
    try:
        result = read_result(interface, outcome)
    except BorshError as error:
        raise CompileError(f"sbf: error: {error}") from None

    for message in result.outcome.messages:
        print(f"log: {message}")
    if result.error is None:
        print(f"result: {result.value}")
    else:
        print(f"error: {_describe_failure(interface, result.outcome)}")
    print_backtrace(outcome)
    print(f"compute units: {result.outcome.compute_units}")
    return 0 if result.error is None else 1


def print_backtrace(outcome: Outcome) -> None:
    for frame, repeats in itertools.groupby(outcome.backtrace):
        times = len(list(repeats))
        print(f"  in {frame}" + f" ({times} times)" * (times > 1))


def _describe_failure(interface: Interface, outcome: Outcome) -> str:
    if outcome.code is None:
        return outcome.fault or str(outcome.error)
    error = find_error(interface, outcome)
    text = f"{error.get('name', outcome.error)} (code {outcome.code})"
    return f"{text}: {error['msg']}" if error.get("msg") else text


def _parse_argument(text: str, name: str, type: Type, interface: Interface) -> object:
    """Reads a Python literal, in which addresses and enum members need no quotes."""
    if type == "string" and not text.startswith(("'", '"')):
        return text
    if isinstance(type, str) and type[0] in "ui" and re.fullmatch(r"-?\d+(,\d{3})+", text):
        raise BorshError(f"argument {name}: write {text.replace(',', '_')}, with no commas")
    quoted = _STRING_OR_KEY.sub(lambda word: repr(word[1]) if word[1] else word[0], text.strip())
    try:
        return _LiteralReader(interface).read(ast.parse(quoted, mode="eval").body, type)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        advice = "; give the values alone, in order" if re.match(r"\w+=", text) else ""
        raise BorshError(f"argument {name}: {text!r} is not a Python literal{advice}") from None


class _LiteralReader:
    """Follows the type through a literal, since a run of digits may be a number or an address."""

    def __init__(self, interface: Interface) -> None:
        self._codec = Codec(interface["types"])

    def read(self, node: ast.expr, type: Type | None) -> object:
        match node, type:
            case _, {"option": item}:
                return self.read(node, item)
            case ((ast.List(items) | ast.Tuple(items)), {"array": [element, _]} | {"vec": element}):
                return [self.read(item, element) for item in items]
            case ((ast.List(items) | ast.Tuple(items)), {"tuple": types}) if len(types) == len(
                items
            ):
                return [self.read(*pair) for pair in zip(items, types, strict=True)]
            case ((ast.List(items) | ast.Tuple(items)), _):
                return [self.read(item, None) for item in items]
            case ast.Dict(keys, values), _:
                names = [key and self.read(key, None) for key in keys]
                return self._read_fields(names, values, type)
            # The forms in which results are printed.
            case ast.Call(ast.Name("Pubkey"), [key], []), _:
                return self.read(key, type)
            case ast.Call(ast.Name(called), [], fields), {"defined": {"name": name}} if (
                called == name
            ):
                return self._read_fields([f.arg for f in fields], [f.value for f in fields], type)
            case ast.Call(ast.Name(called), [], fields), {"defined": _}:
                names, values = [f.arg for f in fields], [f.value for f in fields]
                return {called: self._read_fields(names, values, type, called)}
            case ast.Name(word), "f32" | "f64" if word in _FLOAT_NAMES:
                return _FLOAT_NAMES[word]
            case ast.Name(word), "bool":
                return _BOOLS.get(word, word)
            case ast.Name() | ast.Attribute(ast.Name()), _:
                return ast.unparse(node)
            case ast.Constant(str(word)), _ if (
                type not in ("pubkey", "string") and word[:1].isdigit()
            ):
                return ast.literal_eval(word) if _STRING_OR_KEY.fullmatch(word) else word
            case ast.UnaryOp(ast.USub(), operand), _:
                value = self.read(operand, type)
                if isinstance(value, int | float):
                    return -value
        return ast.literal_eval(node)

    def _read_fields(
        self,
        names: Sequence[object],
        values: Sequence[ast.expr],
        type: Type | None,
        variant: str | None = None,
    ) -> dict[object, object]:
        types = self._codec.field_types(type, variant)
        return {
            name: self.read(value, types.get(name))
            for name, value in zip(names, values, strict=True)
        }
