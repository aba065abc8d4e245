from typing import Any

from sbf.source import Source

version: str
stages: list[str]
llvm_version: str
counter_marker: int

class BuildOptions:
    target: str
    triple: str
    arch: str
    opt: str
    emit: str
    debug: bool
    coverage: bool
    log_errors: bool
    include_dirs: list[bytes]
    defines: list[bytes]
    rules: list[bytes]
    trace_rules: bool

class Form:
    kind: str
    name: str
    size: int
    is_fixed_size: bool
    is_signed: bool
    length: int
    parts: list[Part]

class Part:
    form: Form
    name: str
    offset: int

class Parameter:
    name: str
    form: Form

class Code: ...

class Export:
    name: str
    parameters: list[Parameter]
    result: Form
    changes: list[bool]
    inputs: list[bytes]
    def __init__(self, source: Source, defaults: dict[str, object]) -> None: ...
    def load(self, slots: tuple[tuple[int | None, int | None], ...] | None) -> Code: ...
    def bind(self, /, *args: object, **kwargs: object) -> list[object]: ...

class Dispatcher: ...

def set_interpreting(wanted: bool) -> bool: ...
def run_batch(
    code: Code, columns: list[tuple[Any, ...]], shape: list[int], threads: int
) -> tuple[Any, int] | None: ...

class Module:
    def __init__(self, text: str, name: bytes) -> None: ...
    def run(self, pipeline: str) -> None: ...
    def text(self, locations: bool) -> str: ...
    def operation_names(self) -> list[str]: ...

class RuleChecker:
    def __init__(self) -> None: ...
    def load(self, file: bytes) -> list[str] | None: ...
    def find_stuck_ops(self) -> None: ...
    def examine(self, rule: str, limit: int) -> str | None: ...
    def build_program(self, number: int) -> bytes | None: ...
    def run_on_host(self, instance: int, records: bytes) -> bytes | None: ...
    def take_diagnostics(self) -> bytes: ...

def build(
    inputs: list[tuple[bytes, Source | str | bytes | None]], options: BuildOptions
) -> tuple[
    list[bytes], list[tuple[int, bytes, int]], bytes, str, str, bytes, bytes, bytes, bytes
]: ...
def write_files(files: list[tuple[bytes, bytes]]) -> bytes: ...
def load_plugin(path: bytes) -> None: ...
def disassemble(file: bytes, debug: bytes) -> str: ...
def describe(file: bytes, debug: bytes) -> str: ...
def convert(file: bytes, machine: int) -> bytes: ...
def add_probes(
    file: bytes, debug: bytes, marker: int, at_accesses: bool
) -> tuple[bytes, int, int, int, list[tuple[int, str]]]: ...
def hash_name(name: str) -> int: ...
def find_sources(
    file: bytes, debug: bytes, addresses: list[int]
) -> list[list[tuple[bytes, bytes, int, int]]]: ...
