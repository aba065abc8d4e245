"""Functions that are not written in Python: C's, Rust's, or a body in LLVM IR."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, ParamSpec, TypeVar, overload

from sbf.decorators import Kernel, inline
from sbf.markers import Marker
from sbf.unchecked import Address, address_of, load, size_of

_LIBRARY = re.compile(r"\.so(\.\d+)*$")
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

if TYPE_CHECKING:
    from typing_extensions import TypeAliasType

    _Target = TypeVar("_Target")

    Pointer = TypeAliasType(
        "Pointer", _Target | list[_Target] | Address | None, type_params=(_Target,)
    )
    ConstPointer = TypeAliasType(
        "ConstPointer", Pointer[_Target] | bytes | str, type_params=(_Target,)
    )
else:

    class Pointer:
        """`T *`: a struct or an array that the callee may change, an `Address`, or None."""

        def __class_getitem__(cls, target):
            return Annotated[object, Marker(cls.__name__), target]

    class ConstPointer(Pointer):
        """`const T *`. One to bytes also takes `bytes`, or a `str`, which gets a NUL."""


@overload
def extern(function: Callable[_Parameters, _Result], /) -> Kernel[_Parameters, _Result]: ...


@overload
def extern(
    *, name: str | None = None, link: str | os.PathLike[str] | None = None
) -> Callable[[Callable[_Parameters, _Result]], Kernel[_Parameters, _Result]]: ...


def extern(
    function: Callable[..., object] | None = None,
    /,
    *,
    name: str | None = None,
    link: str | os.PathLike[str] | None = None,
) -> object:
    """Declare a function that is supplied at link time, and called as C would call it.

    `name` is its symbol. `link` is the input file or the shared library that has it.
    """
    if isinstance(function, str):
        raise TypeError(f"write @extern(name={function!r}) or @extern(link={function!r})")
    if name is not None and (not isinstance(name, str) or not name or "\0" in name):
        raise TypeError("the name of a symbol is a string such as 'crc32'")
    if name and name.startswith("llvm."):
        raise TypeError("an intrinsic is not a function of C; call it from a body in @llvm_ir")

    def declare(stub: Callable[..., object]) -> object:
        declared = Kernel(stub, "extern")
        vars(stub)["__sbf_symbol__"] = name or stub.__name__
        vars(stub)["__sbf_link__"] = link and os.fspath(link)
        return declared

    return declare if function is None else declare(function)


def llvm_ir(
    body: str, /
) -> Callable[[Callable[_Parameters, _Result]], Kernel[_Parameters, _Result]]:
    """Give a kernel's body as LLVM IR, in which the parameter `x` is `%x`."""
    if not isinstance(body, str):
        raise TypeError('@llvm_ir takes the body as a string, as in @llvm_ir("ret i64 %x")')

    def define(stub: Callable[_Parameters, _Result]) -> Kernel[_Parameters, _Result]:
        defined = Kernel(stub, "llvm_ir")
        vars(stub)["__sbf_ir__"] = body
        return defined

    return define


@inline
def zeros(kind: type[_Result]) -> _Result:
    """A new struct or array whose bytes are all 0, as C's libraries expect to be given."""
    return load(kind, address_of(bytes(size_of(kind))))


def find_links(modules: Iterable[ModuleType]) -> tuple[list[Path], list[str]]:
    """The input files and the shared libraries that the modules' `@extern` functions name."""
    inputs: dict[Path, None] = {}
    libraries: dict[str, None] = {}
    for item in (item for module in modules for item in vars(module).values()):
        if isinstance(item, Kernel) and (link := vars(item.py_func).get("__sbf_link__")):
            path = Path(item.py_func.__code__.co_filename).parent / link
            if not _LIBRARY.search(link):
                inputs[path] = None
            else:
                libraries[str(path.absolute()) if path.exists() else link] = None
    return list(inputs), list(libraries)


def find_new_inputs(modules: Iterable[ModuleType], given: Iterable[object]) -> list[Path]:
    """Those of the modules' input files that are not among `given`."""
    known = {os.path.realpath(item) for item in given if isinstance(item, str | os.PathLike)}
    found = {os.path.realpath(path): path for path in find_links(modules)[0]}
    return [path for real, path in found.items() if real not in known]
