"""Compute kernels: groups of items that share memory and wait for each other.

The compiler knows the functions that an item calls. These bodies are their meaning in Python.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from sbf import _native
from sbf.decorators import Kernel

if TYPE_CHECKING:
    from sbf.lockstep import Item

_Parameters = ParamSpec("_Parameters")
_Shared = TypeVar("_Shared")

_MAX_AXES, _MAX_GROUP_SIZE = 3, 1024


class ComputeKernel(Kernel[_Parameters, None]):
    """Calling it runs every item of every group, in order."""

    def __init__(self, function: Callable[_Parameters, None], size: tuple[int, ...]) -> None:
        super().__init__(function, "compute")
        vars(function)["__sbf_group_size__"] = self.size = size
        self._group: _native.Code | None = None

    def parallel(self, /, *args: Any, threads: int | None = None, **kwargs: Any) -> None:
        """Run the groups on several threads. None may touch what another one writes."""
        export, most = self._translate(), self._limit_threads(threads)
        self._group = self._group or export.load_group()
        _native.run_groups(self._group, export.bind(*args, **kwargs), len(self.size), most)

    def _interpret(self, /, *args: Any, **kwargs: Any) -> None:
        from sbf.lockstep import run_grid

        run_grid(self.py_func, self.size, args, kwargs)


def compute(
    size: int | tuple[int, ...],
) -> Callable[[Callable[_Parameters, None]], ComputeKernel[_Parameters]]:
    """Mark what one item does, in groups of this size. The first parameter counts the groups."""
    axes = size if isinstance(size, tuple) else (size,)
    if not all(type(count) is int for count in axes):
        raise TypeError("@grid.compute takes the size of a group, as in @grid.compute(64)")
    if not 0 < len(axes) <= _MAX_AXES or min(axes) < 1 or math.prod(axes) > _MAX_GROUP_SIZE:
        raise ValueError(f"a group has 1 to {_MAX_GROUP_SIZE} items, along 1 to {_MAX_AXES} axes")
    return lambda function: ComputeKernel(function, axes)


def local_id(axis: int = 0) -> int:
    """The position of this item in its group."""
    return _get_item().position[axis]


def group_id(axis: int = 0) -> int:
    """The position of this item's group in the grid."""
    return _get_item().group.position[axis]


def global_id(axis: int = 0) -> int:
    """The position of this item in the grid."""
    return group_id(axis) * _get_item().group.size[axis] + local_id(axis)


def shared(kind: type[_Shared], /) -> _Shared:
    """An array or struct that the whole group has in common. It starts as zeros."""
    storage: _Shared = _get_item().share(kind)
    return storage


def barrier() -> None:
    """Wait until every item of the group is here."""
    _get_item().wait()


def _get_item() -> "Item":
    from sbf.lockstep import get_item

    return get_item()
