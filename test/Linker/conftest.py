"""Links objects that are written out by hand, so that no back end shapes them."""

import itertools

import pytest

import sbf
from Linker.objects import assemble


@pytest.fixture
def link(tmp_path):
    """Takes a list of sections for each object, and returns the program's bytes."""
    numbers = itertools.count()

    def run(*objects, arch="v3"):
        paths = [assemble(tmp_path / f"{next(numbers)}.o", parts, arch) for parts in objects]
        return sbf.compile(paths, arch=arch).bytes

    return run


@pytest.fixture
def refused(link):
    """Returns the message with which linking fails."""

    def run(*objects, **options):
        with pytest.raises(sbf.CompileError) as failure:
            link(*objects, **options)
        return str(failure.value)

    return run
