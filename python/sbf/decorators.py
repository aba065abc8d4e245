"""The marks that tell the compiler what to compile."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from types import FunctionType, MethodType
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    Literal,
    ParamSpec,
    Self,
    TypeVar,
    dataclass_transform,
    get_args,
    overload,
)

from sbf import _native
from sbf.snapshots import keep_scope, take_snapshot

_Parameters = ParamSpec("_Parameters")
_Rest = ParamSpec("_Rest")
_Result = TypeVar("_Result")
_Class = TypeVar("_Class")
_Function = TypeVar("_Function", bound=Callable[..., Any])

Layout = Literal["packed", "c", "scalar", "std430"]


_CALLABLE_ROLES = ("kernel", "cold", "compute", "extern", "llvm_ir")

Slots = tuple[tuple[int | None, int | None], ...]


class Kernel(_native.Dispatcher, Generic[_Parameters, _Result]):
    """A function that the compiler can translate. Calling it runs machine code."""

    __name__: str
    __qualname__: str

    def __init__(self, function: Callable[_Parameters, _Result], role: str = "kernel") -> None:
        if not isinstance(function, FunctionType):
            raise TypeError(f"@{role} goes directly above a 'def'")
        functools.update_wrapper(self, function)
        self.role = role
        self.py_func: Callable[_Parameters, _Result] = function
        """The function as plain Python, which checks no declared type."""
        self.owner: type | None = None
        """The class of a method."""
        self._export: _native.Export | None = None
        self._loaded: dict[Slots | None, _native.Code] = {}
        self._snapshot = take_snapshot(function)

    if TYPE_CHECKING:

        def __call__(self, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result: ...

    def map(self, /, *args: Any, out: Any = None, threads: int | None = None, **kwargs: Any) -> Any:
        """Call the kernel on each item of NumPy arrays, which broadcast, and give the results."""
        export = self._export or self._translate()
        bound, most = export.bind(*args, **kwargs), self._limit_threads(threads)
        done = _native.run_dense(export, self._load, bound, out, most)
        if done and not done[1]:
            return done[0]
        from sbf import batch

        if done and done[1]:
            results = done[0][..., 0] if export.result.size > 8 else done[0]
            raise batch.locate(export.name, done[1], results.shape)
        return batch.run(export, self._load, bound, out, most)

    def dtype(self, parameter: str) -> Any:
        """The NumPy dtype of the items that `map` takes for a parameter."""
        from sbf import batch

        return batch.get_parameter_dtype(self._translate(), parameter)

    def show(self, stage: Literal["llvm", "asm"] = "asm", *, batch: bool = False) -> str:
        """The code that a call runs on this processor, or that `map` runs on whole arrays."""
        export = self._translate()
        if not batch:
            return export.emit(None, stage)
        from sbf.batch import get_dense_slots

        return export.emit(get_dense_slots(export), stage)

    def _limit_threads(self, wanted: int | None) -> int:
        """0 stands for one on each processor."""
        if wanted is not None and (type(wanted) is not int or wanted < 1):
            raise ValueError(f"{self.__name__}() argument 'threads' must be None or at least 1")
        return min(wanted, 1024) if wanted else 0

    def _translate(self) -> _native.Export:
        if self._export is None:
            from sbf.jit import translate

            # Of two threads that get here, the first decides.
            translated = translate(self)
            self._export = self._export or translated
        return self._export

    def _load(self, slots: Slots | None) -> _native.Code:
        if slots not in self._loaded:
            self._loaded[slots] = self._translate().load(slots)
        return self._loaded[slots]

    def _compile(self) -> _native.Code | None:
        """What the base class asks for at the first call. Without code, it interprets."""
        return self._load(None) if self.role in _CALLABLE_ROLES else None

    def _interpret(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.py_func(*args, **kwargs)

    def __set_name__(self, owner: type, name: str) -> None:
        if self.__qualname__ == f"{owner.__qualname__}.{name}":
            self.owner = owner

    def __reduce__(self) -> str:
        return self.__qualname__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...

    @overload
    def __get__(
        self: "Kernel[Concatenate[_Class, _Rest], _Result]",
        instance: _Class,
        owner: type,
    ) -> Callable[_Rest, _Result]: ...

    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __repr__(self) -> str:
        return f"<kernel {self.__name__}>"


@contextlib.contextmanager
def plain_python(enabled: bool = True) -> Iterator[None]:
    """Within this, calling any kernel on this thread runs its `py_func`."""
    before = _native.set_interpreting(enabled)
    try:
        yield
    finally:
        _native.set_interpreting(before)


def kernel(function: Callable[_Parameters, _Result]) -> Kernel[_Parameters, _Result]:
    """Mark a function for compilation."""
    return Kernel(function)


def cold(function: Callable[_Parameters, _Result]) -> Kernel[_Parameters, _Result]:
    """Mark a kernel that seldom runs. It stays out of line, and other paths get the registers."""
    return Kernel(function, "cold")


def inline(function: _Function) -> _Function:
    """Mark a kernel that is expanded at each call, where it knows its arguments' own types."""
    if not isinstance(function, FunctionType):
        raise TypeError("@inline goes directly above a 'def'")
    vars(function)["__sbf_inline__"] = True
    vars(function)["__sbf_snapshot__"] = take_snapshot(function)
    return function


@overload
def struct(cls: type[_Class], /, *, layout: Layout | None = None) -> type[_Class]: ...


@overload
def struct(*, layout: Layout) -> Callable[[type[_Class]], type[_Class]]: ...


@dataclass_transform()
def struct(cls: Any = None, /, *, layout: Layout | None = None) -> Any:
    """Make a class of annotated fields a struct: a dataclass, packed as in Borsh.

    `layout` aligns the fields instead. Its methods are compiled like kernels.
    """
    import dataclasses  # Slow to import, and many programs have no struct.

    if layout not in (None, *get_args(Layout)):
        raise ValueError(f"a layout is one of {', '.join(map(repr, get_args(Layout)))}")
    if cls is None:
        return functools.partial(struct, layout=layout)
    if not isinstance(cls, type):
        raise TypeError("@struct goes directly above a 'class'")
    if layout:
        setattr(cls, "__sbf_layout__", layout)  # noqa: B010
    if is_struct(cls):  # An account is one already.
        return cls
    setattr(cls, "__sbf_struct__", cls)  # noqa: B010
    keep_scope(cls)
    docstring = cls.__doc__
    dataclasses.dataclass(cls)
    cls.__doc__ = docstring  # Not the one that dataclass invents, which would reach the IDL.
    return cls


def is_struct(cls: object) -> bool:
    """Whether `cls` itself, and not just a base of it, is marked `@struct`."""
    return isinstance(cls, type) and "__sbf_struct__" in vars(cls)
