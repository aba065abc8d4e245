"""Reads the examples out of the README and the pages under docs/."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    """The fenced blocks of a page, whose path starts at the checkout."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def run_commands(page, tool):
    """Each command of the page must succeed and print what is shown, where `...` is any text."""
    commands = "".join(blocks(page, "console")).split("$ ")[1:]
    assert commands
    for each in commands:
        command, _, shown = each.partition("\n")
        result = tool(*shlex.split(command))
        assert result.returncode == 0, result.stderr
        assert all(part in result.stdout for part in shown.split("...\n")), result.stdout
