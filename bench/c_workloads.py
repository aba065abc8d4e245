"""The C workloads, built by sbf and by clang's own BPF back end and checked natively."""

import ctypes
import json
import random
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import sbf
from sbf.testing import VM

SOURCES = Path(__file__).parent / "c"
HEADERS = Path(sbf.__file__).parent / "share" / "include"
LIBRARIES = [
    "bsd",
    "jsmn.h",
    "msgpuck.h",
    "stb",
    "utf8",
    "uthash.h",
    "utlist.h",
    "wyhash",
    "xxhash.h",
]

# Do not tune the compiler on these.
HELD_OUT = {"fixed_point", "msgpack", "rectangles", "splay_tree", "utf8", "wyhash"}

NAMES = sorted(source.stem for source in SOURCES.glob("*.c"))


@dataclass(frozen=True)
class Cost:
    compute_units: int
    size: int


def get_input(name: str) -> bytes:
    chance = random.Random(1)
    if name == "json":
        orders = [
            {"id": i, "price": chance.randrange(10**6), "side": chance.choice(["buy", "sell"])}
            for i in range(20)
        ]
        return json.dumps({"market": "SOL/USDC", "orders": orders}).encode()
    if name == "utf8":
        return " ".join(chance.choices(["Swap", "Größe", "ЦЕНА", "価格", "🪙"], k=140)).encode()
    return chance.randbytes(1024)


def has_libraries() -> bool:
    return all(Path("/usr/include", name).exists() for name in LIBRARIES)


def link_libraries(folder: Path) -> Path:
    """A folder with the libraries' headers, and none of the host's own."""
    headers = folder / "libraries"
    if not headers.exists():
        headers.mkdir()
        for name in LIBRARIES:
            (headers / name).symlink_to(Path("/usr/include", name))
    return headers


def run_natively(name: str, folder: Path) -> int:
    library = folder / f"{name}.native"
    options = ["-shared", "-fPIC", "-O1", "-fsigned-char", "-fno-strict-aliasing", "-w"]
    subprocess.run(["clang-22", *options, SOURCES / f"{name}.c", "-o", library], check=True)
    data = get_input(name)
    region = ctypes.create_string_buffer(struct.pack("<Q", len(data)) + data)
    result: int = ctypes.CDLL(str(library)).entrypoint(None, ctypes.byref(region, 8))
    return result % 2**32


def build(name: str, folder: Path, opt: str = "2") -> bytes:
    return sbf.compile(SOURCES / f"{name}.c", include_dirs=[link_libraries(folder)], opt=opt).bytes


def build_with_bpf(name: str, folder: Path) -> bytes | None:
    """None if that back end refuses the program. Only `-mcpu=v2` is right on this VM."""
    output = folder / f"{name}.o"
    command = ["clang-22", "-target", "bpfel", "-mcpu=v2", "-O2", "-mllvm", "-bpf-stack-size=4096"]
    command += ["-nostdlibinc", f"-isystem{HEADERS}", f"-isystem{link_libraries(folder)}"]
    command += ["-fno-strict-aliasing", "-c", str(SOURCES / f"{name}.c"), "-o", str(output)]
    # It refuses the calls of memcpy and memset that clang makes up.
    for extra in [[], ["-fno-builtin"]]:
        if not subprocess.run(command + extra, capture_output=True).returncode:
            return sbf.compile(output).bytes
    return None


def measure(name: str, program: bytes, expected: int) -> Cost:
    vm = VM()
    outcome = vm.invoke(vm.load(program), get_input(name))
    assert outcome.code == expected, (name, expected, outcome)
    return Cost(outcome.compute_units, len(program))
