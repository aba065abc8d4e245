"""The `sbf-opt` command of an installed package, which holds the tool beside its library."""

import os
import sys


def main() -> None:
    os.execv(os.path.join(os.path.dirname(__file__), "sbf-opt"), ["sbf-opt", *sys.argv[1:]])
