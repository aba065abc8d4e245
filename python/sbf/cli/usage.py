"""The parser of the command line, whose errors say what to type instead."""

import argparse
import re
from collections.abc import Iterable
from typing import Any, NoReturn

_COMMANDS = {
    "init": "write 'sbf new NAME'",
    "compile": "write 'sbf build FILE'",
    "deploy": "build it, and run 'solana program deploy target/deploy/NAME.so'",
    "test": "run 'python -m pytest'",
    "idl": "write 'sbf build FILE --emit idl'",
    "keys": "write 'sbf address NAME'",
}
_OPTIONS = {
    "--release": "leave it out, as every build is optimised unless it has -O0",
    "--debug": "write -g",
    "--output": "write -o",
    "--verifiable": "leave it out, as a build writes its manifest to target/verifiable",
    "--cluster": 'write -D NAME=VALUE, and read it with define("NAME", TYPE)',
    "-O": "-O2 gives the fewest compute units, -Os the smallest file, and -O0 neither",
}


class Parser(argparse.ArgumentParser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        options, unknown = super().parse_known_args(args, namespace)
        if unknown:
            # The parser of the command knows what it takes, and the main one does not.
            word = unknown[0].partition("=")[0]
            advice = _advise(word, _OPTIONS, self._option_string_actions)
            if not word.startswith("-"):
                advice = "; put the files and arguments together, before the options"
            self.error(f"unrecognized arguments: {' '.join(unknown)}{advice}")
        return options, unknown

    def error(self, message: str) -> NoReturn:
        if found := re.match(
            r"argument COMMAND: invalid choice: '(.*)' \(choose from (.*)\)", message
        ):
            word, known = found[1], re.findall(r"\w+", found[2])
            advice = (
                f"; write 'sbf build {word}'" if "." in word else _advise(word, _COMMANDS, known)
            )
            message = f"there is no command '{word}'{advice or '; there are ' + ', '.join(known)}"
        elif message.startswith("argument -O"):
            message += f"; {_OPTIONS['-O']}"
        elif message.endswith("required: INPUT"):
            message += "; name the program's file, as in 'sbf build shop.py'"
        self.exit(1, f"sbf: error: {message}\nSee '{self.prog} --help'.\n")


def _advise(word: str, habits: dict[str, str], known: Iterable[str]) -> str:
    from sbf.advice import suggest

    return f"; {habits[word]}" if word in habits else suggest(word, known)
