"""Keeps the source of kernels as it was when they were defined.

A kernel is compiled at its first call. By then its file may have been edited or removed.
"""

import os
import sys
from types import FunctionType
from weakref import WeakValueDictionary


class Snapshot:
    def __init__(self, version: object, text: bytes | str) -> None:
        self.version, self.text = version, text


# Each lasts as long as a kernel of its file.
_SNAPSHOTS: WeakValueDictionary[str, Snapshot] = WeakValueDictionary()


def keep_scope(defined: FunctionType | type) -> None:
    """Annotations that are still text may name the variables of an enclosing function."""
    if "<locals>" not in defined.__qualname__:
        return
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    if any(isinstance(annotation, str) for annotation in defined.__annotations__.values()):
        setattr(defined, "__sbf_scope__", dict(frame.f_locals))  # noqa: B010


def take_snapshot(function: FunctionType) -> Snapshot | None:
    """The caller keeps the result for as long as the source may be needed."""
    keep_scope(function)
    file = function.__code__.co_filename
    snapshot = _SNAPSHOTS.get(file)
    try:
        status = os.stat(file)
        version = status.st_mtime_ns, status.st_size
        if not snapshot or snapshot.version != version:
            with open(file, "rb") as stream:
                snapshot = _SNAPSHOTS[file] = Snapshot(version, stream.read())
    except (OSError, ValueError):
        if text := _find_without_file(function):
            snapshot = _SNAPSHOTS[file] = Snapshot(None, text)
    return snapshot


def _find_without_file(function: FunctionType) -> str:
    """Notebooks, doctests and archives give their text to `linecache`."""
    import linecache

    file = function.__code__.co_filename
    if file == "<string>" and sys.argv[:1] == ["-c"]:
        outermost = sys._getframe()
        while outermost.f_back:
            outermost = outermost.f_back
        if _holds(outermost.f_code, function.__code__):
            return sys.orig_argv[-len(sys.argv)].removeprefix("-c")
    return "".join(linecache.getlines(file, function.__globals__))


def _holds(outer: object, inner: object) -> bool:
    return outer is inner or any(_holds(item, inner) for item in getattr(outer, "co_consts", ()))


def get_snapshot(file: str) -> str | None:
    text = snapshot.text if (snapshot := _SNAPSHOTS.get(file)) else None
    if isinstance(text, bytes):
        from importlib.util import decode_source

        return decode_source(text)
    return text
