"""Logs a greeting, whatever the input."""

from sbf import log, unchecked


@unchecked.entrypoint
def main() -> None:
    log("Hello world!")
