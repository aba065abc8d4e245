"""The commands and scripts in the manual work, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.mark.parametrize("page", ["README.md", "docs/building.md", "docs/auditing.md"])
def test_commands_print_what_the_page_shows(tmp_path, tool, page):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    sessions = "".join(blocks(page, "console")).split("$ ")[1:]
    assert sessions
    for session in sessions:
        command, _, shown = session.partition("\n")
        result = tool(*shlex.split(command.removeprefix("build/bin/")))
        assert result.returncode == 0, result.stderr
        assert shown in result.stdout


def test_the_script_runs(tool):
    [script] = blocks("docs/building.md", "python")
    result = tool("python", "-c", script, cwd=ROOT)
    assert result.returncode == 0, result.stderr


def test_the_readme_shows_the_example_as_it_is():
    assert blocks("README.md", "python")[0] in (ROOT / "examples/swap.py").read_text()


def test_the_demo_prints_logs_and_compute_units(tool):
    printed = tool("python", ROOT / "examples/demo.py").stdout
    assert "Program log: Hello world!" in printed
    assert re.search(r"swap.py: \d+ bytes, \d+ CU", printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
