"""Prints compute units, file sizes and build times, beside those of the peers."""

import argparse
import tempfile
from pathlib import Path

import tables


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TABLE", help=", ".join(tables.TABLES))
    parser.add_argument("--record", action="store_true", help="also update docs/performance.md")
    options = parser.parse_args()
    if unknown := set(options.names) - set(tables.TABLES):
        parser.error(f"there is no table '{unknown.pop()}'")

    with tempfile.TemporaryDirectory() as folder:
        for name in options.names or tables.TABLES:
            rows = tables.TABLES[name](tables.Run(Path(folder), peers=True))
            print(tables.render(rows))
            if options.record:
                tables.write_record(name, rows)


if __name__ == "__main__":
    main()
