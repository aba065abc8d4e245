import pytest

import sbf


@pytest.fixture(params=["v0", "v1", "v2", "v3"])
def arch(request):
    return request.param


@pytest.fixture
def build_ir(tool, tmp_path):
    """Compiles LLVM IR with the back end alone, so that no optimiser changes it, and links it."""

    def build(text, arch, level):
        (tmp_path / "input.ll").write_text(text)
        done = tool(
            "sbf-llc", f"-mcpu={arch}", f"-O{level}", "-filetype=obj", "input.ll", "-o", "input.o"
        )
        assert done.returncode == 0, done.stderr.partition("PLEASE")[0][-3000:]
        return sbf.compile(tmp_path / "input.o", arch=arch).bytes

    return build
