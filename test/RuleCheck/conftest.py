import pytest

from sbf.rules import check


@pytest.fixture
def write(tmp_path):
    """Writes a rule set with these members, in which i200 is any integer type."""

    def write_rules(members):
        path = tmp_path / "mine.mlir"
        header = "!N = i200\nlegalize.rule_set @mine {\nlegalize.generic [!N]\n"
        path.write_text(f"{header}{members.strip()}\n}}\n")
        return path

    return write_rules


@pytest.fixture
def findings(write):
    """Checks such a rule set, and gives the findings by rule."""

    def check_rules(members, instances=8):
        return {found.rule: found for found in check(write(members), instances=instances)}

    return check_rules
