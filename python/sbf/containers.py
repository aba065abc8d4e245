"""Containers with a declared length. To a type checker they are `list`, `bytes` and `str`."""

from types import GenericAlias
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing_extensions import TypeAliasType, TypeVar

    _Element = TypeVar("_Element")
    _Length = TypeVar("_Length", default=Any)

    Array = TypeAliasType("Array", list[_Element], type_params=(_Element, _Length))
    Bytes = TypeAliasType("Bytes", bytes, type_params=(_Length,))
    Vec = TypeAliasType("Vec", list[_Element], type_params=(_Element, _Length))
    String = TypeAliasType("String", str, type_params=(_Length,))
else:

    class Array:
        """`Array[T, Literal[N]]` or `Annotated[Array[T], N]`: a list of N items."""

        __class_getitem__ = classmethod(GenericAlias)

    class Bytes:
        """`Bytes[Literal[N]]` or `Annotated[bytes, N]`: exactly N bytes."""

        __class_getitem__ = classmethod(GenericAlias)

    class Vec:
        """`Vec[T, Literal[N]]` or `Annotated[Vec[T], N]`: a list of at most N items."""

        __class_getitem__ = classmethod(GenericAlias)

    class String:
        """`String[Literal[N]]` or `Annotated[String, N]`: text of at most N bytes."""

        __class_getitem__ = classmethod(GenericAlias)
