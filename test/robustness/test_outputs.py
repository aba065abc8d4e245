"""A build that cannot finish leaves the earlier outputs whole, and nothing beside them."""

import contextlib
import os
import resource
import signal
import subprocess
import sys

import pytest

import sbf
from robustness.samples import ROOT, SWAP

COUNTER = ROOT / "examples/counter/counter.py"


def read_all(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def earlier(tmp_path):
    for name in ["deploy/counter.so", "deploy/counter.so.debug", "idl/counter.json"]:
        (path := tmp_path / "target" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"the earlier {name}")
    return read_all(tmp_path)


def limit_files(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("has_room_for_the_program", [False, True])
def test_no_room(tmp_path, tool, earlier, has_room_for_the_program):
    room = len(sbf.compile(COUNTER).bytes) if has_room_for_the_program else 100
    done = tool("sbf", "build", COUNTER, "-g", preexec_fn=limit_files(room))
    assert done.returncode == 1
    assert done.stderr.startswith("sbf: error: cannot write 'target/deploy/counter.so")
    assert read_all(tmp_path) == earlier


def test_no_room_for_sbf_opt(tmp_path, tool, earlier):
    text = sbf.compile(COUNTER, emit="kernel").text
    done = tool("sbf-opt", "-o", "target/idl/counter.json", input=text, preexec_fn=limit_files(99))
    assert (done.returncode, read_all(tmp_path)) == (1, earlier)
    assert "cannot write" in done.stderr


@pytest.mark.parametrize("redirection", ["> /dev/full", "-o /dev/full"])
def test_a_full_device(redirection):
    command = f'sbf build "$0" --entry swap_out --emit asm {redirection}'
    done = subprocess.run(["sh", "-c", command, SWAP], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("sbf: error: ")
    assert done.stderr.endswith("No space left on device\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupt_while_writing(tmp_path, earlier, number):
    """The last output is a pipe that nobody reads, so the build waits with its drafts written."""
    os.mkfifo(pipe := tmp_path / "pipe")
    script = (
        "import signal, sbf.compiler; signal.signal(signal.SIGINT, signal.SIG_DFL);"
        "sbf.compiler.write_files({'target/deploy/counter.so': b'new', 'pipe': bytes(1 << 20)})"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as build:
        with contextlib.closing(pipe.open("rb")) as reader:
            reader.read(1)
            build.send_signal(number)
        assert build.wait() == -number
    left = read_all(tmp_path)
    assert left == earlier if number != signal.SIGKILL else earlier.items() <= left.items()


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "real.so").write_text("earlier")
    (tmp_path / "link.so").symlink_to("real.so")
    output = sbf.compile(COUNTER)
    output.write(tmp_path / "link.so")
    assert (tmp_path / "link.so").is_symlink()
    assert (tmp_path / "real.so").read_bytes() == output.bytes
