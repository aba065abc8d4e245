"""A spoiled file gives an output or a located error: never a crash, a hang or a traceback."""

import re
from random import Random

import pytest

from robustness.samples import KINDS, get_sample

TOKEN = re.compile(rb'"[^"\n]*"|[%@^#!]?[\w.]+|\s+|.', re.S)
NUMBERS = [0, 1, 2, 3, 7, 64, 65, 255, 256, 4097, 2**24, 2**31, 2**32, 2**63, 2**64, 10**40]
RUBBISH = [b"\0", b"\xff", b"\xc3", "é\u202e".encode(), b"\r", b"\\", b'"', b"(", b"}", b"-", b"[]"]
# A change to one of these may leave it valid, but at odds with the program.
COMPARED = ["earlier idl", "manifest"]


def shape(token):
    return token[:1] if not token[:1].isalnum() else token[:1].isdigit()


def mutate(random, text):
    """Most changes keep the syntax, so as to reach what lies behind the parser."""
    tokens, lines = TOKEN.findall(text), text.splitlines(keepends=True)
    words = [place for place, token in enumerate(tokens) if len(token.strip()) > 1] or [0]
    numbers = [place for place, token in enumerate(tokens) if re.search(rb"^\w?\d+$", token)]
    place, line = random.randrange(len(tokens)), random.randrange(len(lines))
    match random.randrange(12):
        case 0 | 1 | 2:
            place = random.choice(words)
            alike = [token for token in tokens if shape(token) == shape(tokens[place])]
            tokens[place] = random.choice(alike)
        case 3 | 4 if numbers:
            place = random.choice(numbers)
            new = random.choice(NUMBERS) * random.choice([1, 1, 1, -1])
            tokens[place] = re.sub(rb"\d+", b"%d" % new, tokens[place])
        case 5:
            old, new = tokens[random.choice(words)], tokens[random.choice(words)]
            tokens = [new if token == old else token for token in tokens]
        case 6:
            del tokens[place : place + random.choice([1, 2, 4, len(tokens)])]
        case 7:
            tokens[place] = random.choice(RUBBISH)
        case 8:
            tokens = lines[:line] + lines[line + 1 :]
        case 9:
            tokens = lines[: line + 1] + lines[line:]
        case _:
            lines.insert(max(line + random.randint(-6, 6), 0), lines.pop(line))
            tokens = lines
    return b"".join(tokens) or b"\n"


def is_orderly(status, errors, is_verdict):
    is_located = re.search(r"^[^:\n]+:\d+:\d+: (fatal )?error: ", errors, re.MULTILINE)
    is_fault = re.search(r"internal (compiler )?error|Traceback|Sanitizer|runtime error:", errors)
    return not is_fault and (status == 0 or (status == 1 and (is_located or is_verdict)))


@pytest.mark.parametrize("kind", KINDS)
def test_mutations(tmp_path, confined, fuzz_scale, kind):
    sample, random = get_sample(kind), Random(f"{kind} {fuzz_scale}")
    sample.write(tmp_path)
    assert confined(tmp_path, *sample.command)[0] == 0

    faults, refusals = [], 0
    for case in range(20 * fuzz_scale):
        text = mutate(random, sample.text.encode())
        sample.write(tmp_path, text)
        (tmp_path / "out").write_text("earlier")
        status, errors = confined(tmp_path, *sample.command)
        refusals += status == 1
        if not is_orderly(status, errors, kind in COMPARED):
            sample.write(tmp_path / str(case), text)
            faults.append(f"{tmp_path / str(case)}: status {status}: {errors[-300:]}")
        is_kept = status != 0 or "out" not in sample.command
        assert ((tmp_path / "out").read_bytes() == b"earlier") == is_kept
    assert not faults, "\n".join(faults)
    assert refusals
