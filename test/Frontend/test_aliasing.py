"""Which uses of references are refused, and that their harmless neighbours are not."""

import pytest

HELPERS = """
@kernel
def reset(line: Line) -> u64:
    line.start = Point(0, 0)
    return 0

@kernel
def reset_again(line: Line) -> u64:
    return reset(line)

@kernel
def move(source: Point, target: Point) -> None:
    target.x = source.x

@kernel
def distance(one: Point, other: Point) -> u64:
    return one.x - other.x

@kernel
def clear(row: Row) -> None:
    row[0] = 0

@kernel
def advance(point: Point) -> Point:
    return Point(point.y, point.x)

@kernel
def start_of(line: Line) -> Point:
    return line.start

@kernel
def table() -> Row:
    return TABLE

@kernel
def main(a: u64, b: u64, grid: Grid, line: Line, points: Array[Point, Literal[4]]) -> u64:
"""
SHARED = "write copy(...) around it"
STALE = "storage may have been overwritten"
REUSED = "from an earlier round of a loop"
OVERLAP = "two arguments may overlap"
READ_ONLY = "read-only"


def with_helpers(body):
    return HELPERS + "".join(f"    {line}\n" for line in [*body.split("\n"), "return 0"])


REFUSED = [
    ("line.start = $line.end", SHARED),
    ("p = Point(a, b)\nline.start = $p", SHARED),
    ("x = Line($line.start, Point(1, 2))", SHARED),
    ("points[0], points[1] = $points[1], points[0]", SHARED),
    ("grid[0] = $TABLE", SHARED),
    ("row = [1, 2, 3, 4]\ngrid[0] = $row", SHARED),
    ("row = [a, 2, 3, 4]\nx: Grid = [$row, row]", SHARED),
    ("line.start = line.end = $Point(1, 2)", SHARED),
    ("line.start = ($p := Point(1, 2))", SHARED),
    ("line.start = $Point(1, 2) if a else line.end", SHARED),
    ("pair = [line.start, line.end]\nx: Array[Point, Literal[2]] = $pair", SHARED),
    ("x: Grid = $[[0] * 4] * 2", "write [... for _ in range(2)]"),
    ("x = $[Point(0, 0)] * 2", "every copy would be the same"),
    ("p = line.start\nline.start = Point(1, 2)\nreturn $p.x", STALE),
    ("p = points[a]\npoints[b] = Point(1, 2)\nreturn $p.x", STALE),
    ("p = line.start\nreset_again(line)\nreturn $p.x", STALE),
    ("p = line.end if a else line.start\nreset(line)\nreturn $p.x", STALE),
    ("p = line.start\nfor _ in range(a):\n    b += $p.x\n    reset(line)", STALE),
    ("$line.start.x += reset(line)", STALE),
    ("$line.start.shift(reset(line))", STALE),
    ("$for x in grid[0]:\n    grid[0] = [x] * 4", STALE),
    (
        "old = line.end\nfor i in range(a):\n    new = Point(i, i)\n    b += $old.x\n    old = new",
        REUSED,
    ),
    (
        "p = q = line.end\nfor _ in range(a):\n    q = p\n    p = advance(p)\nreturn $q.x",
        REUSED,
    ),
    ("$move(line.start, line.start)", OVERLAP),
    ("$move(points[a], points[b])", OVERLAP),
    ("$move(start_of(line), line.start)", OVERLAP),
    ("p = start_of(line)\nreset(line)\nreturn $p.x", STALE),
    ("line.end = $start_of(line)", SHARED),
    ("line.end = Point(1, 2) if a else $start_of(line)", SHARED),
    ("$for x in grid[0][:a]:\n    grid[0][b] = x", "has changed since"),
    ("$for p in points[:a]:\n    points[b] = Point(1, 2)", "has changed since"),
    ("$table()[0] = 1", READ_ONLY),
    ("$TABLE[0] = 1", READ_ONLY),
    ("$clear(TABLE)", READ_ONLY),
    ("row: Row = TABLE\n$row[a] = 1", READ_ONLY),
    ("row = [a, b, 0, 0]\n$clear(row)", "no declared type"),
    ("row = [0] * 4\n$clear(row)", "no declared type"),
]

ACCEPTED = [
    "line.start = copy(line.end)",
    "line.start = Point(1, 2) if a else advance(line.end)",
    "points[0], points[1] = copy(points[1]), copy(points[0])",
    "x: Grid = [[0] * 4 for _ in range(2)]\nx[a][b] = 1",
    "p = line.start\nline.start.x = 1\nline.end = Point(1, 2)\nreturn p.x",
    "p = points[0]\npoints[1] = Point(1, 2)\nreturn p.x",
    "p = line.start\nreset(line)\np = line.start\nreturn p.x",
    "p = line.end\nreset(line)\nreturn p.x",
    "line.start.x = reset(line)",
    "p = line.end\nfor _ in range(a):\n    p = advance(p)\nreturn p.x",
    "p = line.end\nfor _ in range(a):\n    p = copy(p)\n    p.x += 1\nreturn p.x",
    "p = line.end\nfor i in range(a):\n    p = Point(i, p.x)\nreturn p.x",
    "p = q = line.end\nfor _ in range(a):\n    q = copy(p)\n    p = advance(p)\nreturn q.x",
    "for i, p in enumerate(points):\n    points[i] = Point(p.y, p.x)",
    "move(line.start, line.end)\nmove(points[0], points[1])\nmove(copy(points[a]), points[b])",
    "start_of(line).x = table()[a]\nline.end = copy(start_of(line))",
    "for p in points[a:b]:\n    p.x += 1",
    "return distance(points[a], points[b])",
    "clear(copy(TABLE))\nclear([1, 2, 3, 4])",
]


@pytest.mark.parametrize(("body", "message"), REFUSED)
def test_refused(refused, body, message):
    refused(with_helpers(body), message)


@pytest.mark.parametrize("body", ACCEPTED)
def test_accepted(translate, body):
    assert "kernel.func @main" in translate(with_helpers(body))


@pytest.mark.parametrize(
    ("result", "body", "message"),
    [
        ("Point", "$return line.start if line.end.x else Point(1, 2)", "on one path"),
        ("tuple[Point, Point]", "$return line.start, Point(1, 2)", "another is a reference"),
        ("tuple[Point, Point]", "p = Point(1, 2); $return p, p", "results may overlap"),
        ("tuple[Row, Row]", "r = [line.end.x] * 4; $return r, r", "no declared type"),
    ],
)
def test_returned_references(refused, result, body, message):
    caller = "@kernel\ndef main(line: Line) -> None:\n    part(line)"
    refused(f"@kernel\ndef part(line: Line) -> {result}:\n    {body}\n{caller}", message)


@pytest.mark.parametrize(
    ("body", "copies"),
    [
        ("key = pair[0]; return key == pair[1]", 0),
        ("key = pair[0]; pair[1] = key; return key == pair[1]", 0),
        ("key = pair[0]; pair[0] = pair[1]; return key == pair[1]", 1),
        ("pair[0], pair[1] = pair[1], pair[0]; return True", 1),
    ],
)
def test_bytes_are_copied_only_when_their_storage_changes(translate, body, copies):
    source = f"@kernel\ndef main(pair: Array[Pubkey, Literal[2]]) -> bool:\n    {body}"
    assert translate(source).count("kernel.bytes.concat") == copies
