"""The commands that compile: `sbf build`, `sbf audit`, `sbf run` and `sbf profile`."""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from sbf import _native
from sbf.cli import cargo
from sbf.cli.keypair import check_address
from sbf.compiler import Input, Output, compile, refuse_overwrite
from sbf.diagnostics import CompileError


def _add_compiler_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--arch", metavar="VERSION", help="the SBPF version (default v3)")
    add(
        "-O",
        dest="opt",
        choices=["0", "2", "s"],
        help="optimise: not at all, for compute units (default), or for size",
    )
    add("--log-errors", action="store_true", help="make a kernel's error log its source lines")
    add("--rules", action="append", default=[], metavar="FILE", help="apply these rules too")
    add("--trace-rules", action="store_true", help="say which rule replaces what")


def _add_source_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-I", dest="include_dirs", action="append", default=[], metavar="DIR", help="for C and .s")
    add(
        "-D",
        dest="defines",
        action="append",
        default=[],
        metavar="NAME[=VALUE]",
        help="for define(), and for C",
    )


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    build = add_parser("build", help="compile files into a program")
    build.set_defaults(command=_build)
    add = build.add_argument
    kinds = ".py, .c, .ll, .bc, .mlir, .s, .o or a Cargo.toml, in any mix"
    add("inputs", nargs="+", metavar="INPUT", help=kinds)
    add("-o", dest="output", metavar="FILE", help="default: target/deploy/NAME.so")
    add("--entry", metavar="KERNEL", help="build a program around this kernel")
    add(
        "--emit",
        choices=_native.stages,
        metavar="STAGE",
        help=f"stop at one of {', '.join(_native.stages)}; text is printed unless -o is given",
    )
    add("--target", default="sbf", help="sbf (default), host or wasm32")
    add("--triple", help="the machine of --target host, such as aarch64-linux-gnu")
    _add_compiler_options(build)
    add("-g", dest="debug", action="store_true", help="write DWARF to NAME.so.debug")
    add("--compatible-with", metavar="OLD_IDL.json", help="fail if this would break that version")
    add("--manifest", metavar="FILE", help="for sbf verify; default: target/verifiable/NAME.json")
    _add_source_options(build)
    cargo.add_options(build)

    audit = add_parser("audit", help="list a program's checks, and the ways around them")
    audit.set_defaults(command=_audit, emit="audit")
    audit.add_argument("inputs", nargs="+", metavar="INPUT", help=kinds)
    audit.add_argument("--json", action="store_true", help="print the report as JSON")
    _add_compiler_options(audit)
    _add_source_options(audit)

    run = add_parser("run", help="compile a kernel and call it in the VM")
    run.set_defaults(command=_run)
    # argparse would take -0x10 and -1_000 for options.
    run._negative_number_matcher = re.compile(r"-(\d|\.\d|inf)")
    add = run.add_argument
    add("kernel", metavar="FILE.py:KERNEL")
    add("arguments", nargs="*", metavar="ARG", help="its arguments, as Python literals")
    add("--gates", default="mainnet", choices=["mainnet", "all"], help="the VM's feature gates")
    _add_compiler_options(run)
    _add_source_options(run)

    profile = add_parser("profile", help="show where a program's compute units go")
    profile.set_defaults(command=_profile)
    profile._negative_number_matcher = run._negative_number_matcher
    add = profile.add_argument
    add("program", metavar="FILE[:KERNEL]", help="a kernel, a program's source, or its .so")
    add("arguments", nargs="*", metavar="ARG", help="a kernel's arguments, or more inputs")
    add("--data", default=b"", type=bytes.fromhex, metavar="HEX", help="the instruction data")
    add(
        "--account",
        action="append",
        default=[],
        metavar="FILE[:ws]",
        help="pass an account that 'solana account --output json' saved; w writable, s signer",
    )
    add("--load", action="append", default=[], metavar="KEY=FILE.so", help="add another program")
    add("--address", metavar="KEY", help="where the program is loaded")
    add("--flame-graph", metavar="FILE.html", help="also write a page for a browser")
    add("--gates", default="mainnet", choices=["mainnet", "all"], help="the VM's feature gates")
    _add_compiler_options(profile)
    _add_source_options(profile)
    cargo.add_options(profile)


def _compile(inputs: Sequence[Input], options: argparse.Namespace, entry: str | None) -> Output:
    names = [
        "arch",
        "target",
        "triple",
        "opt",
        "rules",
        "trace_rules",
        "compatible_with",
        "emit",
        "debug",
        "log_errors",
        "include_dirs",
        "defines",
    ]
    chosen = {name: value for name, value in vars(options).items() if name in names}
    output = compile(inputs, entry=entry, **chosen)
    sys.stderr.write(output.warnings)
    return output


def _build(options: argparse.Namespace) -> int:
    for name, inputs in cargo.get_programs(options):
        _build_program(name, inputs, options)
    return 0


def _build_program(name: str, inputs: Sequence[Input], options: argparse.Namespace) -> None:
    default = {None: f"target/deploy/{name}.so", "obj": f"target/{name}.o"}
    if options.target != "sbf":
        is_web = options.target.startswith("wasm32")
        default[None] = f"target/{name}.wasm" if is_web else f"target/host/lib{name}.so"
        by_suffix = {".o": "obj", ".obj": "obj", ".s": "asm", ".h": "header"}
        options.emit = options.emit or by_suffix.get(Path(options.output or "").suffix)
    path = options.output or default.get(options.emit, "-")
    if not options.emit and path.endswith(".wasm") and not options.target.startswith("wasm32"):
        raise CompileError(f"sbf: error: for '{path}' to be WebAssembly, add '--target wasm32'")
    if not options.emit and path.endswith(".a"):
        raise CompileError("sbf: error: there are no static libraries; build with '--emit obj'")
    refuse_overwrite(options.inputs + options.rules, path)
    if options.manifest:
        refuse_overwrite([*options.inputs, *options.rules], options.manifest)
        if options.emit or options.target != "sbf" or path in ("-", options.manifest):
            raise CompileError("sbf: error: --manifest is a file beside that of a Solana program")

    output = _compile(inputs, options, options.entry)
    if path == "-":
        sys.stdout.buffer.write(output.bytes)
    else:
        is_default = not options.output and not options.emit
        manifest = (
            f"target/verifiable/{name}.json" if is_default and output.recipe.makes_program else None
        )
        output.write(
            path, f"target/idl/{name}.json" if is_default else None, options.manifest or manifest
        )
    if path != "-" and not options.emit and (declared := output.idl):
        sys.stderr.write(check_address(Path(path), declared["address"]))


def _audit(options: argparse.Namespace) -> int:
    from sbf.cli.audit import render

    sys.stdout.write(render(_compile(options.inputs, options, None).bytes, options.json))
    return 0


def _run(options: argparse.Namespace) -> int:
    from sbf.cli.run import run

    file, _, kernel = options.kernel.rpartition(":")
    if not file or not kernel:
        raise CompileError("sbf: error: name a file and a kernel in it, as in swap.py:swap_out")

    return run(_compile([file], options, kernel), options.arguments, options.gates)


def _profile(options: argparse.Namespace) -> int:
    from sbf.cli.profile import profile

    def build(files: Sequence[str], kernel: str | None) -> Output:
        options.inputs, options.output, options.emit, options.debug = files, "-", None, True
        [(_, inputs)] = cargo.get_programs(options)
        return _compile(inputs, options, kernel)

    return profile(options, build)
