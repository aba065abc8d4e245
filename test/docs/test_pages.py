"""The commands and scripts in the manual work, and its links lead somewhere."""

import re

import pytest

from manual import ROOT, blocks, run_commands

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/building.md", "docs/auditing.md"])
def test_commands_print_what_the_page_shows(tmp_path, tool, page):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    run_commands(page, tool)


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


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text().lower())
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_architecture_maps_every_directory():
    page = (ROOT / "docs/architecture.md").read_text()
    found = [*ROOT.glob("lib/*/"), *ROOT.glob("runtime/*/"), *ROOT.glob("python/sbf/[!_]*/")]
    paths = [str(path.relative_to(ROOT)) for path in found]
    assert [path for path in paths if f"`{path}" not in page] == []
