"""What a check of equality settles is used past it, and only there."""

import struct

import sbf

SOURCE = """
long entrypoint(void *input, unsigned char *data) {
  unsigned long length = *(unsigned long *)data;
  unsigned char *next = data + ((length + 15) & -8);
  if (length == 21)
    return next[1] + 1000;
  if (length > 40)
    return 1;
  return next[0] + next[2];
}
"""


def test_an_offset_follows_from_a_checked_length(tmp_path, vm):
    (tmp_path / "next.c").write_text(SOURCE)
    assert "[r2+33]" in sbf.compile(tmp_path / "next.c", emit="asm").text
    program = vm.load(sbf.compile(tmp_path / "next.c").bytes)
    for length in range(43):
        data = struct.pack("<Q", length) + bytes(range(8, 64))
        start = (length + 15) & -8
        expected = start + 1001 if length == 21 else 1 if length > 40 else 2 * start + 2
        assert vm.invoke(program, data).code == expected
