"""Scrambles valid programs. Each must give valid IR or a located error, and never a crash."""

import ast
import copy
import re
from pathlib import Path
from random import Random

import pytest

import sbf

IDIOMS = ast.parse((Path(__file__).parent / "Inputs" / "idioms.py").read_text())
EXTRA = """
None; "text"; 1.5; -1; 1 << 600; (); []; [[]]; {1}; b""; ...; True; u64; Order; Tier; Tier.LOW
FEES; ORDERS; range(a); zip(data, data); Span(a); [a] * 3; (a, data); Order(a); make_book(a, b)
float(a); math.sqrt(2.0); unchecked.address_of(data); unchecked.load(Row, unchecked.Address(a))
"""


def is_case(node):
    return any(ast.unparse(mark) == "case" for mark in getattr(node, "decorator_list", ()))


def read_places(function):
    """Each place where the body reads an expression, as a list and an index or node and field."""
    for parent in (node for statement in function.body for node in ast.walk(statement)):
        for name, content in ast.iter_fields(parent):
            many = isinstance(content, list)
            for index, child in enumerate(content) if many else [(name, content)]:
                is_read = not isinstance(getattr(child, "ctx", None), ast.Store)
                if isinstance(child, ast.expr) and is_read:
                    yield content if many else vars(parent), index


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_mutations(tmp_path, fuzz_scale):
    random = Random(1)
    cases = [node for node in IDIOMS.body if is_case(node)]
    shared = ast.unparse(ast.Module([node for node in IDIOMS.body if not is_case(node)], []))
    shared = f"import math\nfrom sbf import unchecked\n{shared}\n"
    extra = [statement.value for statement in ast.parse(EXTRA).body]
    donors = [holder[key] for case in cases for holder, key in read_places(case)]
    built = 0
    for _ in range(10 * fuzz_scale):
        batch = []
        while len(batch) < 60:
            case = copy.deepcopy(random.choice(cases))
            case.name, case.decorator_list = f"case{len(batch)}", [ast.Name("kernel")]
            places = list(read_places(case))
            holder, key = random.choice(places)
            pool = random.choice([extra, donors, [holder[key] for holder, key in places]])
            holder[key] = copy.deepcopy(random.choice(pool))
            try:
                compile(text := ast.unparse(case), "", "exec")
            except SyntaxError:
                continue
            batch.append(text)
        built += build_what_is_valid(tmp_path / "batch.py", shared, batch)
    assert built


def build_what_is_valid(path, shared, functions):
    """Drops the functions that are refused until the rest build, and counts those."""
    while functions:
        path.write_text(source := shared + "\n".join(functions))
        try:
            sbf.compile(path, emit="kernel")
            break
        except sbf.CompileError as error:
            report = str(error)
        assert "'kernel." not in report, "the verifier refused what the front end built"
        lines = source.split("\n")
        refused = {
            re.findall(r"def (\w+)", "\n".join(lines[: int(line)]))[-1]
            for line in re.findall(r"batch.py:(\d+):\d+: error: ", report)
        }
        kept = [text for text in functions if re.search(r"def (\w+)", text)[1] not in refused]
        assert len(kept) < len(functions), report
        functions = kept
    return len(functions)
