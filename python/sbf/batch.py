"""`Kernel.map`: checks NumPy arrays against a kernel's types, and says where their items lie."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbf import _native
from sbf.decorators import Slots
from sbf.scalars import IntegerType

_WORD = 8


def to_words(numbers: Iterable[int], kind: Any) -> NDArray[np.uint64]:
    """Integers of a type such as `u128`, as rows of 64-bit words with the lowest first."""
    size = _get_wide_size(kind)
    data = bytearray().join(kind(n).to_bytes(size, "little", signed=kind.signed) for n in numbers)
    return np.frombuffer(data, np.uint64).reshape(-1, size // _WORD)


def from_words(words: NDArray[np.uint64], kind: Any) -> list[int]:
    """The integers in rows of words."""
    size = _get_wide_size(kind)
    if words.dtype != np.uint64 or words.shape[-1:] != (size // _WORD,):
        raise ValueError(f"the words of {kind} are uint64, in rows of {size // _WORD}")
    data = words.tobytes()
    return [
        int.from_bytes(data[start : start + size], "little", signed=kind.signed)
        for start in range(0, len(data), size)
    ]


def _get_wide_size(kind: object) -> int:
    if not isinstance(kind, IntegerType) or kind.bits <= 8 * _WORD:
        raise TypeError(f"words hold u128, u256, i128 or i256, not {kind!r}")
    return kind.bits // 8


def get_parameter_dtype(export: _native.Export, parameter: str) -> np.dtype[Any]:
    for each in export.parameters:
        if each.name == parameter:
            return _get_dtype(each.form, f"'{parameter}'")
    raise ValueError(f"{export.name}() has no parameter '{parameter}'")


def _get_dtype(form: _native.Form, subject: str) -> np.dtype[Any]:
    if not form.is_fixed_size or form.kind == "Address" or form.name == "int":
        raise TypeError(f"{subject} is {form.name}, which cannot be the items of an array")
    match form.kind:
        case "Bool":
            return np.dtype(bool)
        case "Float":
            return np.dtype(f"f{form.size}")
        case "Integer" | "Enum" if form.size <= _WORD:
            return np.dtype(f"{'i' if form.is_signed else 'u'}{form.size}")
        case "Integer":
            return np.dtype((np.uint64, (form.size // _WORD,)))
        case "FixedBytes":
            return np.dtype((np.uint8, (form.length,)))
        case "Array":
            item = _get_dtype(form.parts[0].form, subject)
            return np.dtype((item.base, (form.length, *item.shape)))
    return np.dtype(
        {
            "names": [part.name or f"f{position}" for position, part in enumerate(form.parts)],
            "formats": [_get_dtype(part.form, subject) for part in form.parts],
            "offsets": [part.offset for part in form.parts],
            "itemsize": form.size,
        }
    )


class _Leaf(NamedTuple):
    """A parameter or a result, or an item of one that is a tuple."""

    name: str
    form: _native.Form
    value: Any


def _flatten(kernel: str, name: str, form: _native.Form, value: object) -> Iterator[_Leaf]:
    if form.kind != "Tuple":
        if form.kind != "None":
            yield _Leaf(name, form, value)
        return
    if not isinstance(value, tuple) and len(form.parts) == 1:
        value = (value,)
    if not isinstance(value, tuple) or len(value) != len(form.parts):
        raise TypeError(f"{kernel}() argument '{name}' must be a tuple of {len(form.parts)}")
    for position, (part, item) in enumerate(zip(form.parts, value, strict=True)):
        yield from _flatten(kernel, f"{name}[{position}]", part.form, item)


def get_dense_slots(export: _native.Export) -> Slots:
    def find_sizes(form: _native.Form) -> list[int]:
        if form.kind in ("Tuple", "None"):
            return [size for part in form.parts for size in find_sizes(part.form)]
        return [_get_dtype(form, f"a part of {export.name}()").itemsize]

    inputs = [(size, None) for each in export.parameters for size in find_sizes(each.form)]
    return (*inputs, *((size, size) for size in find_sizes(export.result)))


def _allocate(kernel: str, form: _native.Form, shape: tuple[int, ...]) -> Any:
    if form.kind == "Tuple":
        items = tuple(_allocate(kernel, part.form, shape) for part in form.parts)
        return items[0] if len(items) == 1 and form.parts[0].name else items
    if form.kind == "None":
        return None
    return np.empty(shape, _get_dtype(form, f"the result of {kernel}()"))


def _check(kernel: str, leaf: _Leaf, is_written: bool) -> tuple[int, ...]:
    """The shape of an array, without the axes that lie within one item."""
    subject, array = f"{kernel}() argument '{leaf.name}'", leaf.value
    item = _get_dtype(leaf.form, subject)
    if not isinstance(array, np.ndarray) or hasattr(array, "mask"):
        raise TypeError(f"{subject} must be a plain NumPy array, not {type(array).__name__}")
    if array.dtype != item.base:
        raise TypeError(f"{subject} must have the dtype {item.base}, not {array.dtype}")
    outer = array.ndim - item.ndim
    if outer < 0 or array.shape[outer:] != item.shape:
        ending = ", ".join(map(str, item.shape))
        raise ValueError(f"{subject} must have the shape (..., {ending}), not {array.shape}")
    if array.size and item.ndim and not array[(0,) * outer].flags.c_contiguous:
        raise ValueError(f"{subject} must hold each item in one piece; copy it")
    if is_written and not (array.flags.writeable and array.flags.c_contiguous):
        raise ValueError(f"{subject} is written, so it must be writable and contiguous")
    return tuple(array.shape[:outer])


def _merge_axes(
    shape: tuple[int, ...], strides: list[list[int]]
) -> tuple[list[int], list[list[int]]]:
    """Makes the innermost axis as long as it can be."""
    extents, merged = [1], [[0] for _ in strides]
    for axis, extent in enumerate(shape):
        if extent == 1:
            continue
        pairs = list(zip(merged, strides, strict=True))
        if extents[-1] == 1 or all(new[-1] == old[axis] * extent for new, old in pairs):
            extents[-1] *= extent
            for new, old in pairs:
                new[-1] = old[axis]
        else:
            extents.append(extent)
            for new, old in pairs:
                new.append(old[axis])
    return extents, merged


def _find_shape(kernel: str, shapes: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
    shape: tuple[int, ...] = ()
    for name, own in shapes.items():
        try:
            shape = shape if own == shape else np.broadcast_shapes(shape, own)
        except ValueError:
            problem = f"has the shape {own}, which does not broadcast with {shape}"
            raise ValueError(f"{kernel}() argument '{name}' {problem}") from None
    return shape


def run(
    export: _native.Export,
    load: Callable[[Slots], _native.Code],
    bound: list[object],
    out: Any,
    threads: int,
) -> Any:
    name = export.name
    inputs = [
        leaf
        for parameter, value in zip(export.parameters, bound, strict=True)
        for leaf in _flatten(name, parameter.name, parameter.form, value)
    ]
    changed = {leaf.name for leaf, flag in zip(inputs, export.changes, strict=True) if flag}
    shapes = {
        leaf.name: _check(name, leaf, leaf.name in changed)
        for leaf in inputs
        if isinstance(leaf.value, np.ndarray)
    }
    if not shapes:
        raise TypeError(f"{name}.map() needs a NumPy array for one of {_list(inputs)}")
    shape = _find_shape(name, shapes)
    arrays = {leaf.name: leaf.value for leaf in inputs if leaf.name in shapes}

    result = _allocate(name, export.result, shape) if out is None else out
    outputs = list(_flatten(name, "out", export.result, result))
    written = [(key, array) for key, array in arrays.items() if key in changed]
    for leaf in outputs if out is not None else ():
        if (own := _check(name, leaf, is_written=True)) != shape:
            raise ValueError(f"{name}() argument '{leaf.name}' has the shape {own}, not {shape}")
        written.append((leaf.name, leaf.value))
    _separate(name, written, arrays, changed)

    columns = [(arrays[key], own) for key, own in shapes.items()]
    columns += [(leaf.value, shape) for leaf in outputs]
    extents, strides = _merge_axes(shape, [_get_strides(*each, shape) for each in columns])
    places = iter(zip((array.ctypes.data for array, _ in columns), strides, strict=True))
    given: list[tuple[Any, ...]] = []
    slots: list[tuple[int | None, int | None]] = []
    for position, leaf in enumerate(inputs + outputs):
        is_result = position >= len(inputs)
        if is_result or leaf.name in shapes:
            given.append(next(places))
            step = given[-1][1][-1]
            size = leaf.form.size
            slots.append((step if step in (0, size) else None, size if is_result else None))
        else:
            given.append(leaf)
            slots += [(0, None)] * (2 if leaf.form.kind == "Span" else 1)

    code = load(tuple(slots))
    if failure := _native.run_batch(code, given, extents, threads):
        raise locate(name, failure, shape)
    return result


def locate(kernel: str, failure: tuple[Any, int], shape: tuple[int, ...]) -> Any:
    """The error of a batch, with its index."""
    error, position = failure
    index = tuple(map(int, np.unravel_index(position, shape)))
    error.index = index[0] if len(index) == 1 else index
    error.add_note(f"at the index {error.index} of {kernel}.map()")
    return error


def _list(leaves: list[_Leaf]) -> str:
    return ", ".join(f"'{leaf.name}'" for leaf in leaves) or "its parameters"


def _get_strides(array: NDArray[Any], own: tuple[int, ...], shape: tuple[int, ...]) -> list[int]:
    steps = [0 if extent == 1 else step for extent, step in zip(own, array.strides, strict=False)]
    return [0] * (len(shape) - len(own)) + steps


def _separate(
    kernel: str,
    written: list[tuple[str, NDArray[Any]]],
    inputs: dict[str, NDArray[Any]],
    changed: set[str],
) -> None:
    """Copies the inputs that `out` overlaps, and refuses any other overlap with a write."""
    read = [(name, array) for name, array in inputs.items() if name not in changed]
    for position, (name, array) in enumerate(written):
        for other, second in written[position + 1 :] + (read if name in changed else []):
            if np.may_share_memory(array, second):
                problem = f"arguments '{name}' and '{other}' overlap, and it changes one"
                raise ValueError(f"{kernel}() {problem}; pass a copy")
        for other, second in read:
            if np.may_share_memory(array, second):
                inputs[other] = second.copy()
