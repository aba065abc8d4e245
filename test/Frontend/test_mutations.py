"""Scrambles valid programs. Each must give valid IR or a located error, and never a crash."""

import ast
import copy
import re
from pathlib import Path
from random import Random

import pytest

import sbf
from Frontend.batches import keep_accepted

IDIOMS = ast.parse((Path(__file__).parent / "Inputs" / "idioms.py").read_text())
EXTRA = """
None; "text"; 1.5; -1; 1 << 600; (); []; [[]]; {1}; b""; ...; True; u64; Order; Tier; Tier.LOW
FEES; ORDERS; range(a); zip(data, data); Span(a); [a] * 3; (a, data); Order(a); make_book(a, b)
f"{a}"; find(data, a); Note("", 1, [], None, b"abcd").orders
float(a); math.sqrt(2.0); unchecked.address_of(data); unchecked.load(Row, unchecked.Address(a))
"""


def is_case(node):
    return any(ast.unparse(mark) == "case" for mark in getattr(node, "decorator_list", ()))


def read_places(statements):
    """Each place where they read an expression, as a list and an index or node and field."""
    for parent in (node for statement in statements for node in ast.walk(statement)):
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
    donors = [holder[key] for case in cases for holder, key in read_places(case.body)]
    built = 0
    for _ in range(10 * fuzz_scale):
        batch = []
        while len(batch) < 60:
            case = copy.deepcopy(random.choice(cases))
            case.name, case.decorator_list = f"case{len(batch)}", [ast.Name("kernel")]
            places = list(read_places(case.body))
            holder, key = random.choice(places)
            pool = random.choice([extra, donors, [holder[key] for holder, key in places]])
            holder[key] = copy.deepcopy(random.choice(pool))
            try:
                compile(text := ast.unparse(case), "", "exec")
            except SyntaxError:
                continue
            batch.append(text)
        built += len(keep_accepted(tmp_path, shared, batch))
    assert built


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_mutated_programs(tmp_path, fuzz_scale):
    """The library's intrinsics must not trust what authors pass to the library."""
    random = Random(2)
    bank = ast.parse((Path(__file__).parent / "Inputs" / "bank.py").read_text())
    instructions = [node for node in bank.body if isinstance(node, ast.FunctionDef)]
    shared = ast.unparse(ast.Module([node for node in bank.body if node not in instructions], []))
    extra = [node.value for node in ast.parse('None; 3; "x.y"; ""; b""; (); [1]; u8; Mood').body]
    donors = [holder[key] for node in instructions for holder, key in read_places([node])]
    outcomes = set()
    for _ in range(100 * fuzz_scale):
        instruction = copy.deepcopy(random.choice(instructions))
        places = list(read_places([instruction]))
        holder, key = random.choice(places)
        pool = random.choice([extra, donors, [holder[key] for holder, key in places]])
        holder[key] = copy.deepcopy(random.choice(pool))
        try:
            text = ast.unparse(instruction)
        except ValueError:  # Not everything can stand in an f-string.
            continue
        (tmp_path / "bank.py").write_text(f"{shared}\n{text}\n")
        try:
            sbf.compile(tmp_path / "bank.py", emit="kernel")
            outcomes.add("built")
        except sbf.CompileError as error:
            outcomes.add("refused")
            assert re.match(r".*bank.py:\d+:\d+: error: (?!'\w+\.\w+' op)", str(error)), text
    assert outcomes == {"built", "refused"}
