"""No program costs more than the manual says. `./dev bench --record` updates the manual."""

import pytest

import c_workloads
import rust_programs
import tables


@pytest.mark.parametrize("name", tables.EXACT)
def test_no_figure_is_worse_than_its_record(name, tmp_path):
    if name == "c" and not c_workloads.has_libraries():
        pytest.skip("needs the libraries that ./dev installs")
    if name == "rust" and not rust_programs.has_rust("1.95"):
        pytest.skip("needs the rustc that the record was made with")
    recorded = {next(iter(row.values())): row for row in tables.read_record(name)}
    worse = []
    for row in tables.EXACT[name](tables.Run(tmp_path, peers=False)):
        title = next(iter(row.values()))
        for column in row.keys() & {"CU", "Bytes"}:
            limit = int(recorded[title][column].replace(",", ""))
            if row[column] > limit:
                worse.append(f"{title}: {row[column]} {column}, and {limit} are recorded")
    assert not worse
