from sbf.source import Source

version: str

class BuildOptions:
    arch: str
    opt: str
    emit: str
    debug: bool
    log_errors: bool
    include_dirs: list[bytes]
    defines: list[bytes]
    rules: list[bytes]
    trace_rules: bool

class Module:
    def __init__(self, text: str, name: bytes) -> None: ...
    def run(self, pipeline: str) -> None: ...
    def text(self, locations: bool) -> str: ...
    def operation_names(self) -> list[str]: ...

def build(
    inputs: list[tuple[bytes, Source | str | None]], options: BuildOptions
) -> tuple[bytes, str, str, bytes]: ...
def write_file(path: bytes, contents: bytes) -> None: ...
