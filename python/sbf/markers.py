"""What can stand in an instruction's `Annotated[...]` parameters."""

from collections.abc import Mapping
from typing import Annotated, Any


class Marker:
    """The compiler reads a marker's attributes. It is equal to nothing but itself."""

    def __init__(
        self,
        name: str,
        rule: Any = None,
        *,
        seeds: tuple[object, ...] | None = None,
        program: object = None,
        address: object = None,
        relations: tuple[str, ...] = (),
        applies_to: type | None = None,
        reason: str | None = None,
        written: Mapping[str, object] | None = None,
    ) -> None:
        self.name = name
        self.rule = rule
        """A named tuple, for sbf.constraints to apply when the instruction starts."""
        self.applies_to = applies_to
        self.reason = reason
        """Why the author waives a check."""
        self.written = written
        """The author's arguments, where the rule does not show them."""
        # What the IDL tells clients.
        self.seeds = seeds
        self.program = program
        self.address = address
        self.relations = relations

    @property
    def spelling(self) -> str:
        """Much as the author wrote it, for an audit."""
        parts: list[str] = []
        fields = zip(getattr(self.rule, "_fields", ()), self.rule or (), strict=True)
        for name, value in fields if self.written is None else self.written.items():
            if isinstance(value, tuple) and not parts:
                parts += map(repr, value)
            elif value is not None and not isinstance(value, bool) and name != "when":
                parts.append(f"{name}={value!r}")
        return f"{self.name}({', '.join(parts + ([repr(self.reason)] if self.reason else []))})"

    def __repr__(self) -> str:
        return self.name


MUTABLE = Marker("Mut")

RawData = Annotated[bytes, Marker("RawData")]
"""An instruction's last argument: all its remaining data, with no length before it."""


def explained(name: str, reason: str, rule: object = None) -> Marker:
    if not isinstance(reason, str) or not reason.strip():
        raise ValueError(f"{name} needs a reason, for those who review this program")
    return Marker(name, rule, reason=reason)


def untied(reason: str) -> Marker:
    """The caller may pass any account of this type."""
    return explained("untied", reason)


def may_collide(reason: str) -> Marker:
    """A caller may find values for this account's seeds that give another role's address."""
    return explained("may_collide", reason)


def may_repeat(reason: str) -> Marker:
    """This account may be the same as another, which then shows what is written to this one."""
    return explained("may_repeat", reason)
