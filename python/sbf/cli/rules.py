"""The command `sbf rules check`."""

import argparse
import collections
import sys
from collections.abc import Callable


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    rules = add_parser("rules", help="work with legalization rules")
    actions = rules.add_subparsers(title="commands", metavar="COMMAND", required=True)
    check = actions.add_parser("check", help="prove and run rules; find overlaps and cycles")
    check.set_defaults(command=_check)
    add = check.add_argument
    add("file", nargs="?", metavar="FILE", help="default: the built-in rules")
    add("--rule", action="append", default=[], metavar="NAME", help="check only this rule")
    add("--instances", type=int, metavar="N", help="how many ops to try each rule on")


def _check(options: argparse.Namespace) -> int:
    from sbf.rules.checking import Verdict, check, count

    verdicts: collections.Counter[Verdict] = collections.Counter()
    has_failed = False
    for finding in check(options.file, only=options.rule, instances=options.instances):
        name = f"@{finding.rule}" if finding.rule else "(targets)"
        print(f"{finding.verdict.value:<15} {name:<32} {finding.detail}", flush=True)
        for error in finding.errors:
            print(error, file=sys.stderr, flush=True)
        verdicts[finding.verdict] += finding.rule is not None
        has_failed |= finding.verdict is Verdict.FAILED
    totals = [f"{verdicts[one]} {one.value}" for one in Verdict if verdicts[one]]
    print(": ".join(filter(None, [count(verdicts.total(), "rule"), ", ".join(totals)])))
    return int(has_failed)
