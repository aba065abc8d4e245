"""The examples on the pages about the host run as they are."""

import shlex

import pytest

from docs.test_pages import blocks


@pytest.mark.parametrize("page", ["jit", "grids"])
def test_scripts(page, tool, tmp_path):
    (tmp_path / "page.py").write_text("\n\n".join(blocks(f"docs/{page}.md", "python")))
    ran = tool("python", "page.py")
    assert ran.returncode == 0, ran.stderr
    assert "assert" in (tmp_path / "page.py").read_text()


def test_commands(root, tool, tmp_path):
    (tmp_path / "examples").symlink_to(root / "examples")
    for session in "".join(blocks("docs/host.md", "console")).split("$ ")[1:]:
        command, _, shown = session.partition("\n")
        ran = tool(*shlex.split(command))
        assert ran.returncode == 0 and shown in ran.stdout, ran.stderr
    [declaration] = blocks("docs/host.md", "c")
    assert "".join(declaration.split()) in "".join((tmp_path / "swap.h").read_text().split())
