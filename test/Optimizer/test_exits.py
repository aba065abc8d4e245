"""Error codes cost the path that goes on nothing, and stay what they were."""

import sbf

SOURCE = """
__attribute__((noinline)) static long check(unsigned char *data) { return data[2]; }

long entrypoint(void *input, unsigned char *data) {
  if (data[0])
    return data[0] > 1 ? 7 : 9;
  if (data[1] == 5)
    return 11;
  if (data[1] == 6)
    return data[2] * 3;
  long code = check(data);
  if (code)
    return code;
  return 0;
}
"""


def test_codes(tmp_path, vm):
    (tmp_path / "exits.c").write_text(SOURCE)
    program = vm.load(sbf.compile(tmp_path / "exits.c").bytes)
    cases = {(0, 0, 0): 0, (0, 0, 4): 4, (0, 5, 4): 11, (0, 6, 4): 12, (1, 0, 0): 9, (2, 0, 0): 7}
    assert {data: vm.invoke(program, bytes(data)).code for data in cases} == cases
    passing, failing = (vm.invoke(program, bytes([0, 0, last])) for last in (0, 4))
    assert passing.compute_units == failing.compute_units
