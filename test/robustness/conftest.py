import pytest

from robustness.confined import Confined


@pytest.fixture(scope="session")
def confined():
    server = Confined()
    yield server.run
    server.close()
