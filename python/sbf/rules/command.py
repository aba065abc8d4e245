"""Prints the report of `sbf rules check`."""

import collections
import sys

from sbf.rules.checking import Verdict, check, count


def run(file: str | None, only: list[str], instances: int | None) -> int:
    verdicts: collections.Counter[Verdict] = collections.Counter()
    has_failed = False
    for finding in check(file, only=only, instances=instances):
        name = f"@{finding.rule}" if finding.rule else "(targets)"
        print(f"{finding.verdict.value:<15} {name:<32} {finding.detail}", flush=True)
        for error in finding.errors:
            print(error, file=sys.stderr, flush=True)
        verdicts[finding.verdict] += finding.rule is not None
        has_failed |= finding.verdict is Verdict.FAILED
    totals = [f"{verdicts[one]} {one.value}" for one in Verdict if verdicts[one]]
    print(": ".join(filter(None, [count(verdicts.total(), "rule"), ", ".join(totals)])))
    return int(has_failed)
