"""Every built-in rule passes, and is proved unless there is a reason why it cannot be."""

import re

from sbf.rules import Verdict, check
from sbf.rules.checking import PROVED_SMALLER

BEYOND_PROOF = r"it has floats|it has a loop|it calls a compiled helper|no model of llvm\.masked"


def test_built_in_rules(root, fuzz_scale):
    findings = list(check(instances=6 * fuzz_scale))
    assert [error for found in findings for error in found.errors] == []

    written = "".join(path.read_text() for path in (root / "rules").glob("*.mlir"))
    names = re.findall(r"^ *legalize\.(?:rule|rewrite) @(\w+)", written, re.MULTILINE)
    assert sorted(found.rule for found in findings) == sorted(names)

    for found in findings:
        # Where its frame lies is each machine's own affair.
        if found.verdict is Verdict.REFUSES or found.rule == "frame_address":
            continue
        assert ", 0 cases run" not in found.detail, found
        assert "never used" not in found.detail, found
        if found.verdict is Verdict.PROVED_SMALLER:
            assert found.rule in PROVED_SMALLER, "list it in python/sbf/rules/checking.py"
        elif found.verdict is not Verdict.PROVED and fuzz_scale == 1:
            assert re.search(BEYOND_PROOF, found.detail), found
            assert "gave up" not in found.detail, found
    assert set(PROVED_SMALLER) <= set(names)
