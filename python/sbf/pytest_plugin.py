"""`pytest --sbf-cov`: line coverage of every program that the tests build and run."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from sbf.compiler import Output
    from sbf.testing.coverage import Lines


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("sbf").addoption
    add("--sbf-cov", action="store_true", help="report which lines of Solana programs ran")
    add("--sbf-lcov", metavar="FILE", help="also write that as an lcov tracefile")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--sbf-cov") or config.getoption("--sbf-lcov"):
        config.pluginmanager.register(_Reporter())


class _Reporter:
    def __init__(self) -> None:
        from sbf import compiler
        from sbf.testing.coverage import Session

        self._session = Session.current = Session()
        self._parts: list[Lines] = []
        compiler.observers.append(self._note)

    def _note(self, output: "Output") -> None:
        self._session.recipes[output.bytes] = output.recipe

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        self._parts += [coverage.lines for coverage in self._session.measured.values()]
        getattr(session.config, "workeroutput", {})["sbf"] = self._parts
        yield

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """A worker of pytest-xdist has ended."""
        self._parts += getattr(node, "workeroutput", {}).get("sbf", [])

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        from sbf.compiler import write_file
        from sbf.testing.coverage import format_lcov, format_report, merge

        if hasattr(config, "workeroutput"):
            return
        lines = merge(self._parts)
        terminalreporter.section("lines of Solana programs")
        nothing = "no test ran a program that it had built from Python or C"
        terminalreporter.line(format_report(lines) if lines else nothing)
        if path := config.getoption("--sbf-lcov"):
            text = format_lcov(lines).encode(errors="surrogateescape")
            write_file(config.invocation_params.dir / path, text)

    def pytest_unconfigure(self) -> None:
        from sbf import compiler

        compiler.observers.remove(self._note)
        type(self._session).current = None
