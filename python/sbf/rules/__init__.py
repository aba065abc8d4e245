"""`sbf rules check`: looks for mistakes in legalization rules."""

from sbf.rules.checking import Finding, Verdict, check

__all__ = ["Finding", "Verdict", "check"]
