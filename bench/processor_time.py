"""The processor time that a job takes, in milliseconds."""

import resource
from collections.abc import Callable


def _spent() -> list[float]:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return [1000 * (usage.ru_utime + usage.ru_stime) for usage in usages]


def split(job: Callable[[], object]) -> tuple[float, float]:
    """That of this process, and that of the commands which the job runs."""
    before = _spent()
    job()
    own, children = (end - start for start, end in zip(before, _spent(), strict=True))
    return own, children


def total(job: Callable[[], object]) -> float:
    return sum(split(job))
