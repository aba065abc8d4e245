"""Fixed-length arrays and bytes. To a type checker they are `list` and `bytes`."""

from types import GenericAlias
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing_extensions import TypeAliasType, TypeVar

    _Element = TypeVar("_Element")
    _Length = TypeVar("_Length", default=Any)

    Array = TypeAliasType("Array", list[_Element], type_params=(_Element, _Length))
    Bytes = TypeAliasType("Bytes", bytes, type_params=(_Length,))
else:

    class Array:
        """`Array[T, Literal[N]]` or `Annotated[Array[T], N]`: a list of N items."""

        __class_getitem__ = classmethod(GenericAlias)

    class Bytes:
        """`Bytes[Literal[N]]` or `Annotated[bytes, N]`: exactly N bytes."""

        __class_getitem__ = classmethod(GenericAlias)
