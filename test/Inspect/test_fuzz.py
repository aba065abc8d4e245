"""Runs libFuzzer with sanitizers on the readers of untrusted files, under `./dev fuzz`."""

import os
import subprocess

import pytest

from Assembly.test_dialect import EMITTED, HELLO, SAME
from binaries import bundled
from isa import ARCHS, instructions

# LLVM's allocators poison memory only where their inline code has sanitizers.
OPTIONS = {"ASAN_OPTIONS": "allow_user_poisoning=0", "LSAN_OPTIONS": "suppressions=leaks.txt"}
# LLVM's parser does not free its record of a macro that the source never leaves.
KNOWN_LEAKS = "leak:handleMacroEntry\nleak:instantiateMacroLikeBody\n"


def test_readers_survive(root, tmp_path, build_text, fuzz_scale):
    if fuzz_scale == 1:
        pytest.skip("runs under ./dev fuzz")
    subprocess.run([root / "dev", "build", "sbf-fuzz"], check=True)
    (tmp_path / "leaks.txt").write_text(KNOWN_LEAKS)
    sources = [HELLO, *SAME]
    files = [bundled("memo")]
    for arch in ARCHS:
        sources += [f".arch {arch}\n" + "\n".join(list(instructions(arch))[::9])]
        sources += [build_text(EMITTED, "x.c", arch=arch, emit="asm").text]
        files += [build_text(EMITTED, "x.c", arch=arch, emit=form).bytes for form in (None, "obj")]
    for name, seeds in [("sources", [text.encode() for text in sources]), ("files", files)]:
        (tmp_path / name).mkdir()
        for index, seed in enumerate(seeds):
            (tmp_path / name / str(index)).write_bytes(seed)
        limits = [f"-max_total_time={3 * fuzz_scale}", "-timeout=60", "-max_len=8192", "-seed=1"]
        command = [root / "build/bin/sbf-fuzz", name, *limits]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | OPTIONS, stderr=subprocess.PIPE
        )
        log = done.stderr.decode(errors="replace")
        assert done.returncode == 0, log[-5000:]
        print(name, *(line for line in log.splitlines() if "DONE" in line))
