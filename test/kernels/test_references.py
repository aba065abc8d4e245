"""Arrays and structs are references. What would then differ from Python is refused."""

import re
import textwrap

import pytest

import sbf
from kernels.harness import check, refuse

DEFINITIONS = """
@struct
class P:
    x: u8
    y: u8

@struct
class Line:
    a: P
    b: P

Points = Array[P, Literal[3]]
Grid = Array[Array[u8, Literal[2]], Literal[2]]

def bump(p: P) -> u8:
    p.x = (p.x + 1) & 255
    return p.x

def move(source: P, target: P) -> None:
    target.x = source.y
    target.y = source.x

def reset(line: Line) -> u8:
    line.a = P(0, 0)
    return 1

def reset_and_read(line: Line, p: P) -> u8:
    line.a = P(0, 0)
    return p.x

def first(line: Line) -> P:
    return line.a

def either(p: P, q: P, n: u8) -> P:
    return p if n & 1 else q

def fresh_or_same(p: P, n: u8) -> P:
    return P(n, n) if n & 1 else p

def flipped(p: P) -> P:
    result = P(0, 0)
    result.x = p.y
    result.y = p.x
    return result

def twice(n: u8) -> tuple[P, P]:
    p = P(n, n)
    return p, p

def main(p: P, line: Line, points: Points, n: u8) -> tuple[P, Line, Points, u8]:
"""

REFERENCE_ERRORS = "copy|overwrit|overlap"

ACCEPTED = {
    "alias": "q = p; q.x = n; n = p.x",
    "field alias": "q = line.a; line.a.x = n; n = q.x; q.y = 1",
    "element alias": "q = points[n % 3]; points[1].x = 5; n = q.x",
    "index is fixed at binding": "n %= 3; q = points[n]; n = 0; q.x = 9",
    "choice": "q = p if n & 1 else line.b; q.x = 3; n = p.x",
    "callee writes": "n = (bump(p) + bump(line.a) + bump(points[n % 3])) & 255",
    "copy": "q = copy(line); q.a.x = n; line.b.y = 1; n = line.a.x ^ q.b.y",
    "store a copy": "line.a = copy(p); p.x = n",
    "store a fresh value": "line.a = P(line.a.y, line.a.x)",
    "store a result": "line.a = flipped(line.a)",
    "swap copies": "line.a, line.b = copy(line.b), copy(line.a)",
    "rebinding keeps the old object": "q = p; p = P(n, n); q.x = 1; n = q.y",
    "swap names": "q = P(1, 2); p, q = q, p; q.x = n; n = q.y",
    "distinct fields": "move(line.a, line.b)",
    "other field overwritten": "q = line.b; line.a = P(n, n); n = q.x",
    "reference dead before overwrite": "q = line.a; n = q.x; line.a = P(1, 2)",
    "loop over structs": "for q in points:\n    q.x = points[0].x // 2",
    "walk": "q = p\nfor i in range(3):\n    q.y = i\n    q = points[i]",
    "best element": "b = points[0]\nfor q in points:\n    if q.x > b.x:\n        b = q\nb.y = 0",
}

# The compiler may refuse these. If it takes one, it has to give Python's answer.
TRAPS = {
    "stored without copy": "line.a = p; p.x = n",
    "built without copy": "other = Line(p, p); other.a.x = n; n = other.b.x",
    "listed without copy": "other: Points = [p, p, p]; other[0].x = n",
    "repeated": "other: Points = [P(0, 0)] * 3; other[0].x = n; n = other[1].x",
    "repeated rows": "g: Grid = [[0] * 2] * 2\ng[0][0] = n; n = g[1][0]",
    "chained": "line.a = line.b = P(0, 0); line.a.x = n",
    "chained with a name": "q = line.a = P(0, 0); q.x = n",
    "chained names": "q = r = P(0, 0); q.x = n; n = r.x",
    "named, then stored": "q = P(0, 0); line.a = q; q.x = n",
    "swap fields": "line.a, line.b = line.b, line.a",
    "swap elements": "points[0], points[n % 3] = points[n % 3], points[0]",
    "swap through a name": "q = points[0]; points[0] = copy(points[1]); points[1] = copy(q)",
    "overwritten element": "q = points[n % 3]; points[1] = P(7, 7); n = q.x",
    "written after overwrite": "q = line.a; line.a = P(7, 7); q.x = 1",
    "overwritten through alias": "q = line.a; other = line; other.a = P(7, 7); n = q.x",
    "overwritten by callee": "q = line.a; reset(line); n = q.x",
    "overwritten during update": "line.a.x ^= reset(line)",
    "overwritten during index": "q = (line.a, reset(line)); n = q[0].x",
    "overwritten between arguments": "q = either(line.a, p, reset(line)); n = q.x",
    "overwritten during comparison": "n = int(line.a == P(reset(line) - 1, 0))",
    "overwritten on the last pass": "q = line.a\nfor i in range(2):\n    n = q.x\n    reset(line)",
    "overwritten while iterating": "for q in points:\n    points[1] = P(7, 7)\n    n ^= q.x",
    "same argument twice": "move(p, p)",
    "maybe the same element": "move(points[0], points[n % 3])",
    "part and whole": "n = reset_and_read(line, line.a)",
    "returned part": "first(line).x = n",
    "returned part overwritten": "q = first(line); reset(line); n = q.x",
    "returned argument": "either(p, line.b, n).x = 1",
    "returned argument stored": "line.a = either(p, line.b, n); p.x = 1; line.b.x = 2",
    "sometimes fresh": "fresh_or_same(p, n).y = 1",
    "one result twice": "q, r = twice(n); q.x = 1; n = r.x",
    "tuple of references": "pair = (p, line.a); pair[0].x = n; p.y = 1; n = pair[0].y",
    "previous pass": "q = P(0, 0)\nfor i in range(3):\n    r = q\n    q = P(i, r.x)\n    n = r.x",
    "kept from a pass": "for i in range(3):\n    q = P(i, i)\n    if i == n % 3:\n        p = q",
    "result from a pass": "for i in range(3):\n    p = flipped(p)",
    "copy from a pass": "for i in range(3):\n    r = p; p = copy(p); bump(p); n = r.x",
    "two passes back": "q = r = p\nfor i in range(4):\n    q, r = r, P(i, q.x)\nn = q.x ^ r.y",
    "iterated, rebound": "for q in points:\n    points = copy(points); points[1].x = 0; n ^= q.x",
    "result built before the change": "return p, line, points, bump(p)",
    "result overwritten before return": "return line.a, line, points, reset(line)",
}


def program(body):
    return DEFINITIONS + textwrap.indent(f"{body}\nreturn p, line, points, n\n", "    ")


@pytest.mark.parametrize("name", ACCEPTED)
def test_accepted(name):
    check(program(ACCEPTED[name]), samples=20)


@pytest.mark.parametrize("name", TRAPS)
def test_right_or_refused(name):
    try:
        check(program(TRAPS[name]), samples=20)
    except sbf.CompileError as error:
        assert re.search(rf"case\.py:\d+:\d+: error: .*({REFERENCE_ERRORS})", str(error))


@pytest.mark.parametrize(
    "body, cause",
    [
        ("line.a = p  # refused\np.x = 1", "copy"),
        ("q = line.a\nline.a = P(1, 2)\nn = q.x  # refused", "overwrit"),
        ("move(p, p)  # refused", "overlap"),
    ],
)
def test_refused(body, cause):
    refuse(program(body), cause)
