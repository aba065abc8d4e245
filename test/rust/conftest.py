import pytest

import rust_programs


@pytest.fixture(autouse=True)
def needs_rust():
    if not rust_programs.has_rust():
        pytest.skip("needs rustc and cargo")
