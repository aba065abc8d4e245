"""Writes the fuzzer's steps as Python that an author can paste into a test."""

import keyword
from collections import Counter
from collections.abc import Mapping, Sequence

from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

from sbf.testing.client import Client


class Script:
    """Names each address after the role in which it first appears."""

    def __init__(self, wallets: Sequence[Pubkey]) -> None:
        self._wallets = {key: f"wallet_{number}" for number, key in enumerate(wallets, 1)}
        self._steps: list[int | tuple[Sequence[str], Sequence[Mapping[str, object]]]] = []
        self._names: dict[Pubkey, str] = {}
        self._uses: Counter[str] = Counter(wallet=len(wallets))

    def set_time(self, timestamp: int) -> None:
        if self._steps and isinstance(self._steps[-1], int):
            self._steps.pop()
        self._steps.append(timestamp)

    def send(self, names: Sequence[str], values: Sequence[Mapping[str, object]]) -> None:
        self._steps.append((names, values))

    def __str__(self) -> str:
        lines = []
        for step in self._steps:
            if isinstance(step, int):
                lines.append(f"client.vm.set_clock(unix_timestamp={step})")
                continue
            calls = [(name, self._keywords(values)) for name, values in zip(*step, strict=True)]
            name, keywords = calls[0]
            if len(calls) > 1:
                items = (f"    client.instruction({name!r}, {text})," for name, text in calls)
                lines += ["client.transact([", *items, "])"]
            elif _is_name(name) and not hasattr(Client, name):
                lines.append(f"client.{name}({keywords})")
            else:
                lines.append(f"client.call({name!r}, {keywords})")
        wallets = [f"{name} = client.vm.create_wallet()" for name in self._wallets.values()]
        keys = [f'{name} = Pubkey.from_string("{key}")' for key, name in self._names.items()]
        return "\n".join([*wallets, *keys, *lines]) if lines else ""

    def _keywords(self, values: Mapping[str, object]) -> str:
        return ", ".join(
            f"{name}={self._spell(value, name)}"
            if _is_name(name)
            else f"**{{{name!r}: {self._spell(value, 'key')}}}"
            for name, value in values.items()
        )

    def _spell(self, value: object, role: str) -> str:
        match value:
            case Pubkey() if value in self._wallets:
                return self._wallets[value]
            case Pubkey():
                if value not in self._names:
                    self._uses[role] += 1
                    self._names[value] = f"{role}_{self._uses[role]}"
                return self._names[value]
            case AccountMeta():
                key = self._spell(value.pubkey, role)
                return f"AccountMeta({key}, {value.is_signer}, {value.is_writable})"
            case list() | tuple():
                return f"[{', '.join(self._spell(item, role) for item in value)}]"
            case dict():
                items = (f"{key!r}: {self._spell(item, role)}" for key, item in dict.items(value))
                return f"{{{', '.join(items)}}}"
            case float():
                return f'float("{value}")'
        return repr(value)


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)
