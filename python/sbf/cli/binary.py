"""The commands `sbf disasm`, `sbf inspect` and `sbf convert`."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sbf.binary import EM_BPF, EM_SBF, Binary, BinaryError
from sbf.compiler import refuse_overwrite, write_file
from sbf.security import read_security_txt

_MACHINES = {"bpf": EM_BPF, "sbf": EM_SBF, "247": EM_BPF, "263": EM_SBF}
_STAGES = {"load": "refused by the loader", "deploy": "refused at deployment", "run": "if reached"}


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    def add(name: str, run: Callable[[argparse.Namespace], int], help: str) -> Callable[..., Any]:
        parser = add_parser(name, help=help)
        parser.set_defaults(command=run)
        parser.add_argument("file", metavar="FILE", help="a program or an object")
        return parser.add_argument

    option = add("disasm", _disassemble, "print a file as assembly that builds again")
    option("-o", dest="output", metavar="FILE", help="default: print it")
    option = add("inspect", _inspect, "describe a file, and say whether the loader takes it")
    option("--json", action="store_true", help="print the report for scripts")
    option = add("convert", _convert, "change a file's machine number")
    option("-o", dest="output", metavar="FILE", required=True, help="may be the input")
    option("--machine", choices=_MACHINES, help="bpf is 247 and sbf is 263; default: the other")


def _disassemble(options: argparse.Namespace) -> int:
    listing = Binary.read(options.file).disassemble()
    if options.output in (None, "-"):
        sys.stdout.write(listing)
    else:
        refuse_overwrite([options.file], options.output)
        write_file(options.output, listing.encode())
    return 0


def _convert(options: argparse.Namespace) -> int:
    write_file(options.output, Binary.read(options.file).convert(_MACHINES.get(options.machine)))
    return 0


def _inspect(options: argparse.Namespace) -> int:
    import json

    try:
        binary = Binary.read(options.file)
        report = binary.inspect()
    except BinaryError as error:
        if options.json:
            problem = {"stage": "load", "message": error.reason}
            print(json.dumps({"loads": False, "deploys": False, "problems": [problem]}, indent=2))
        raise
    if fields := read_security_txt(binary.contents):
        report["security_txt"] = fields
    print(json.dumps(report, indent=2) if options.json else "\n".join(_describe(report)))
    if report["kind"] == "program" and not report["loads"]:
        reason = report["problems"][0]["message"]
        raise BinaryError(options.file, f"the loader refuses this file: {reason}")
    return 0


def _describe(report: dict[str, Any]) -> Iterator[str]:
    header = report["header"]
    machine = "EM_BPF" if header["machine"] == EM_BPF else "EM_SBF"
    yield f"SBPF {report['version']} {report['kind']}, {machine} ({header['machine']})"
    yield f"size: {report['size']} bytes, {report['code_size']} of code and " + (
        f"{report['data_size']} of data"
    )
    yield f"header: type {header['type']}, flags {header['flags']}, entry {header['entry']:#x}"
    yield f"verdict: {_judge(report)}"
    for problem in report["problems"]:
        yield f"  {_STAGES[problem['stage']]}: {problem['message']}"

    for function in report["functions"]:
        callees = function["calls"] + function["syscalls"]
        function["callees"] = ", ".join(callees + ["(indirect)"] * function["calls_indirectly"])
    for title, columns in [
        ("segments", ["type", "flags", "offset", "address", "size"]),
        ("sections", ["name", "type", "flags", "offset", "address", "size"]),
        ("syscalls", ["name", "calls", "on_mainnet"]),
        ("functions", ["address", "size", "stack", "name"]),
        ("relocations", ["offset", "type", "symbol", "in"]),
    ]:
        if report[title]:
            yield f"\n{title}:"
            yield from _tabulate(report[title], columns)
    if callers := [function for function in report["functions"] if function["callees"]]:
        yield "\ncall graph:"
        yield from (f"  {function['name']} -> {function['callees']}" for function in callers)
    if fields := report.get("security_txt"):
        yield "\nsecurity.txt:"
        yield from (f"  {ascii(key)[1:-1]}: {value!r}" for key, value in fields.items())


def _judge(report: dict[str, Any]) -> str:
    if report["kind"] == "object":
        return "an object, which 'sbf build' must link before it can load"
    if not report["loads"]:
        return "does not load"
    if not report["deploys"]:
        return "runs if it is on chain already, but cannot be deployed"
    if not report["deploys_under_all_gates"]:
        return "loads and deploys on mainnet; a planned feature gate will let only v3 deploy"
    return "loads and deploys"


def _tabulate(rows: Sequence[dict[str, Any]], columns: Sequence[str]) -> Iterator[str]:
    def spell(column: str, value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:#x}" if column in ("offset", "address") else str(value)

    columns = [column for column in columns if any(row[column] != "" for row in rows)]
    cells = [[column.replace("_", " ") for column in columns]]
    cells += [[spell(column, row[column]) for column in columns] for row in rows]
    widths = [max(len(line[index]) for line in cells) for index in range(len(columns))]
    for line in cells:
        yield "  " + "  ".join(map(str.ljust, line, widths)).rstrip()
