"""An argument of text has to be UTF-8, wherever in its words the odd bytes lie."""

import pytest

SOURCE = """
from sbf import kernel, u32
@kernel
def size(text: str, after: u32) -> u32:
    return len(text.encode())
"""


@pytest.mark.parametrize("level", [0, 2])
def test_each_byte_is_looked_at(build_text, vm, level):
    program = vm.load(build_text(SOURCE, "text.py", entry="size", opt=level))
    for length in range(26):
        for at in range(length + 1):
            for part, is_valid in (b"", True), ("é".encode(), True), (b"\x80", False):
                text = b"a" * at + part + b"z" * (length - at)
                size = len(text).to_bytes(4, "little")
                outcome = vm.invoke(program, size + text + b"\xff" * 4)
                assert outcome.return_data == size if is_valid else outcome.code == 5950
