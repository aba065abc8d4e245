"""Runs a compute kernel as plain Python. Each item has a thread, and one runs at a time."""

import enum
import inspect
import itertools
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from sbf.containers import Array, Bytes, String, Vec
from sbf.decorators import is_struct, plain_python
from sbf.pubkey import Pubkey

Position = tuple[int, ...]

_CURRENT = threading.local()


class _Abandoned(BaseException):
    """Ends an item that waits in a group which has failed."""


class Group:
    def __init__(self, position: Position, size: Position) -> None:
        self.position, self.size = position, size
        self.storage: dict[object, Any] = {}
        self.turn = threading.Semaphore(0)
        self.is_over = False


class Item(threading.Thread):
    def __init__(self, group: Group, position: Position, work: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self.group, self.position, self._work = group, position, work
        self.stop: object = None
        """The barrier at which it waits, or None once it has returned."""
        self._turn = threading.Semaphore(0)
        self._error: BaseException | None = None

    def run(self) -> None:
        _CURRENT.item = self
        try:
            with plain_python():
                self._work()
        except BaseException as error:
            self._error = error
        self.stop = None
        self.group.turn.release()

    def advance(self) -> None:
        """Lets it run up to its next barrier."""
        if self.ident is None:
            self.start()
        else:
            self._turn.release()
        self.group.turn.acquire()
        if self._error and not self.group.is_over:
            raise self._error

    def wait(self) -> None:
        self.stop = _find_place()
        self.group.turn.release()
        self._turn.acquire()
        if self.group.is_over:
            raise _Abandoned

    def share(self, kind: object) -> Any:
        place = _find_place()
        if place not in self.group.storage:
            self.group.storage[place] = _make_zeros(kind)
        return self.group.storage[place]


def _make_zeros(kind: Any, length: int | None = None) -> Any:
    """The value of a declared type whose bytes are all 0."""
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin is Annotated:
        return _make_zeros(parts[0], parts[1] if type(parts[1]) is int else None)
    if origin in (Union, UnionType):
        return None if type(None) in parts else _make_zeros(parts[0])
    if origin in (Array, Bytes, bytes):
        count = get_args(parts[-1])[0] if length is None else length
        return [_make_zeros(parts[0]) for _ in range(count)] if origin is Array else bytes(count)
    if origin is tuple:
        return tuple(map(_make_zeros, parts))
    if origin in (Vec, String, Pubkey):
        return {Vec: [], String: "", Pubkey: Pubkey(bytes(32))}[origin]
    if isinstance(kind, enum.EnumType):
        return next(iter(kind))
    if is_struct(kind) or hasattr(kind, "_fields"):
        fields = map(_make_zeros, get_type_hints(kind, include_extras=True).values())
        return kind(*fields) if is_struct(kind) else kind._make(fields)
    return kind()


def _find_place() -> object:
    """Where the calls that lead here are written."""
    return tuple(
        (
            frame.f_code,
            next(itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)),
        )
        for frame, _ in traceback.walk_stack(sys._getframe(1))
    )


def get_item() -> Item:
    item: Item | None = getattr(_CURRENT, "item", None)
    if item is None:
        raise RuntimeError("only an item of a compute kernel has a place in a grid")
    return item


def _list_positions(counts: Position) -> Iterator[Position]:
    """The first axis changes fastest."""
    return (position[::-1] for position in itertools.product(*map(range, counts[::-1])))


def run_grid(
    function: Callable[..., None], size: Position, args: Any, kwargs: dict[str, Any]
) -> None:
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    counts = next(iter(bound.arguments.values()))
    for position in _list_positions(counts if isinstance(counts, tuple) else (counts,)):
        group = Group(position, size)
        items = [Item(group, at, lambda: function(*args, **kwargs)) for at in _list_positions(size)]
        try:
            while _advance(items):
                pass
        finally:
            group.is_over = True
            for item in items:
                if item.stop:
                    item.advance()


def _advance(items: list[Item]) -> bool:
    """Runs the items up to the next barrier, and says whether there was one."""
    for item in items:
        item.advance()
        if item.stop != items[0].stop:
            raise RuntimeError("not every item of the group reaches this barrier")
    return items[0].stop is not None
