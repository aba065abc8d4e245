"""Tries random kernels against the oracle, and prints each failure as a test.

PYTHONPATH=test build/bin/python -m kernels.fuzz FIRST_SEED COUNT [--reduce]
"""

import argparse
import collections
import multiprocessing
import os
import re
import textwrap
import warnings
from dataclasses import dataclass
from random import Random

import sbf
from kernels.generator import generate
from kernels.generator.aliasing import generate_aliasing
from kernels.generator.lanes import generate_lanes
from kernels.generator.ranges import RECORDER, place_probes
from kernels.generator.variants import generate_variants
from kernels.generator.vectors import generate_vectors
from kernels.harness import LEVELS, Mismatch, compare, complete, machines
from kernels.oracle import Error, Oracle, Undefined
from kernels.reduce import reduce

GENERATORS = {
    "general": generate,
    "aliasing": generate_aliasing,
    "vectors": generate_vectors,
    "variants": generate_variants,
    "lanes": generate_lanes,
}
SAMPLES = 40
MAX_ERROR_CASES = 10
TIME_LIMIT = 120
# What the language may refuse: a local that it cannot bound, a reference that outlives what it
# referred to, and mutable arguments that may overlap.
ALLOWED_REFUSALS = re.compile(r"error: .*(cannot tell how large|copy\(|moved|certain whose)")


@dataclass
class Verdict:
    kind: str
    """One of passed, refused (as the language allows), rejected, wrong and crashed."""
    detail: str = ""
    level: str | None = None
    arguments: list | None = None

    @property
    def failed(self):
        return self.kind not in ("passed", "refused")

    @property
    def signature(self):
        """What a reduced kernel has to keep."""
        cause = re.search(r"error: (.*)", self.detail) if self.kind != "wrong" else None
        return self.kind, re.sub(r"'.*?'|\d+", "", cause[1]) if cause else ""


def make_trial(seed, generate=generate):
    """A kernel and its cases, of which most end in a value."""
    random = Random(seed)
    while True:
        snippet = generate(random.getrandbits(64))
        recorder = Oracle(complete(RECORDER + snippet))
        inputs = [recorder.sample(random) for _ in range(SAMPLES)]
        for arguments in inputs:
            recorder(arguments)
        snippet = place_probes(snippet, recorder.function.__globals__["SEEN"])
        oracle = Oracle(complete(snippet))
        cases = [(arguments, oracle(arguments)) for arguments in inputs]
        values = [case for case in cases if not isinstance(case[1].result, Error)]
        errors = [case for case in cases if isinstance(case[1].result, Error)]
        if len(values) > MAX_ERROR_CASES:
            return snippet, values + errors[:MAX_ERROR_CASES]


def judge(snippet, cases, levels=LEVELS, **options):
    try:
        compare(complete(snippet), cases, levels, **options)
    except Mismatch as mismatch:
        return Verdict("wrong", str(mismatch), mismatch.level, mismatch.arguments)
    except sbf.CompileError as error:
        return Verdict("refused" if ALLOWED_REFUSALS.search(str(error)) else "rejected", str(error))
    return Verdict("passed")


def judge_apart(*arguments, **options):
    """Judges in a child process, so that a crash or a hang is a verdict too."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(judge(*arguments, **options)))
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(TIME_LIMIT) else Verdict("crashed", "out of time")
    except EOFError:
        child.join()
        return Verdict("crashed", f"exit status {child.exitcode}")
    finally:
        child.kill()
        child.join()


def shrink(snippet, cases, verdict, levels, **options):
    """Returns a smaller kernel that fails in the same way, and its verdict."""
    levels = [verdict.level] if verdict.level else levels
    inputs = [verdict.arguments] if verdict.arguments else [case[0] for case in cases[:8]]

    def still_fails(candidate):
        nonlocal verdict
        try:
            with warnings.catch_warnings(action="error"):
                oracle = Oracle(complete(candidate))
            cases = [(arguments, oracle(arguments)) for arguments in inputs]
        except (Exception, Undefined):
            return False
        found = judge_apart(candidate, cases, levels, **options)
        if found.signature != verdict.signature:
            return False
        verdict = found
        return True

    return reduce(snippet, still_fails), verdict


def as_test(seed, snippet, verdict):
    example = ""
    if verdict.arguments:
        expected = Oracle(complete(snippet))(verdict.arguments).result
        example = f"        ({verdict.arguments}, {expected}),\n"
    return (
        f"{textwrap.indent(f'{verdict.kind}: {verdict.detail}', '# ')}\n"
        f'def test_seed_{seed}():\n    check(\n        r"""\n'
        f'{textwrap.indent(snippet, " " * 8)}        """,\n{example}    )\n'
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many kernels to try")
    parser.add_argument("--reduce", action="store_true", help="shrink each failing kernel")
    parser.add_argument("--generator", choices=GENERATORS, default="general")
    parser.add_argument("--levels", default="".join(LEVELS), help="any of 0, 2 and s")
    parser.add_argument("--arch", default="v3")
    options = parser.parse_args()
    os.environ["SBF_VERIFY"] = "1"
    # Loaded once, ahead of the children.
    machines()
    _ = sbf.compile

    tally = collections.Counter()
    for seed in range(options.first, options.first + options.count):
        snippet, cases = make_trial(seed, GENERATORS[options.generator])
        verdict = judge_apart(snippet, cases, options.levels, arch=options.arch)
        tally[verdict.kind] += 1
        if verdict.failed:
            if options.reduce:
                snippet, verdict = shrink(
                    snippet, cases, verdict, options.levels, arch=options.arch
                )
            print(as_test(seed, snippet, verdict), flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in tally.most_common()))
    return int(bool(tally.keys() - {"passed", "refused"}))


if __name__ == "__main__":
    raise SystemExit(main())
