"""The examples on the pages about the host run as they are."""

import pytest

from manual import blocks, run_commands


@pytest.mark.parametrize("page", ["jit", "grids"])
def test_scripts(page, tool, tmp_path):
    (tmp_path / "page.py").write_text("\n\n".join(blocks(f"docs/{page}.md", "python")))
    ran = tool("python", "page.py")
    assert ran.returncode == 0, ran.stderr
    assert "assert" in (tmp_path / "page.py").read_text()


def test_commands(root, tool, tmp_path):
    (tmp_path / "examples").symlink_to(root / "examples")
    run_commands("docs/host.md", tool)
    [declaration] = blocks("docs/host.md", "c")
    assert "".join(declaration.split()) in "".join((tmp_path / "swap.h").read_text().split())
