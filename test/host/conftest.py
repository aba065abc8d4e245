import pytest


@pytest.fixture(autouse=True)
def kernels_run_as_python():
    """Here they run as machine code, as they do for users."""
