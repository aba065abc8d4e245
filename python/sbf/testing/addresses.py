"""Fills in the accounts that an IDL says how to find."""

from collections.abc import Container, Mapping
from typing import TYPE_CHECKING, Any

from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

from sbf.idl import split_path

if TYPE_CHECKING:
    from sbf.testing.client import Client

_LENGTH_PREFIX = 4


class UnknownAccount(TypeError):
    """An account that has to be given."""


def flatten_groups(values: dict[str, Any], keep: Container[str] = ()) -> dict[str, Any]:
    """Turns `{"pool": {"vault": key}}` into `{"pool.vault": key}`, except under `keep`."""
    flat: dict[str, Any] = {}
    for name, value in dict.items(values):
        if isinstance(value, dict) and name not in keep:
            flat |= {f"{name}.{inner}": item for inner, item in flatten_groups(value).items()}
        else:
            flat[name] = value
    return flat


class Resolver:
    """Works out one instruction's accounts from those given, and from its arguments."""

    def __init__(
        self, client: "Client", instruction: Mapping[str, Any], values: Mapping[str, Any]
    ) -> None:
        self._client = client
        self._name = instruction["name"]
        self._accounts = {account["name"]: account for account in instruction["accounts"]}
        self._argument_types = {item["name"]: item["type"] for item in instruction["args"]}
        self._values = dict(values)
        self._searching: set[str] = set()

    def resolve(self) -> list[AccountMeta]:
        return [self._meta(name, account) for name, account in self._accounts.items()]

    def _meta(self, name: str, account: Mapping[str, Any]) -> AccountMeta:
        given = self._values.get(name)
        if isinstance(given, AccountMeta):
            return given
        try:
            key = self._key(name)
        except UnknownAccount:
            if not account.get("optional"):
                raise
            return AccountMeta(self._client.address, is_signer=False, is_writable=False)
        return AccountMeta(key, account.get("signer", False), account.get("writable", False))

    def _key(self, name: str) -> Pubkey:
        if name not in self._values and name not in self._searching:
            self._searching.add(name)
            try:
                self._values[name] = self._search(name, self._accounts[name])
            finally:
                self._searching.remove(name)
        match self._values.get(name):
            case None:
                raise UnknownAccount(f"{self._name} needs the account '{name}'")
            case AccountMeta() as meta:
                return meta.pubkey
            case dict():
                raise TypeError(f"account {name}: pass its address, and not its decoded fields")
            case key:
                return Pubkey(self._client.codec.encode("pubkey", key, f"account {name}"))

    def _search(self, name: str, account: Mapping[str, Any]) -> object:
        if "address" in account:
            return account["address"]
        for holder in account.get("relations", ()):
            try:
                return self._client.fetch_field(self._key(holder), name.rpartition(".")[2])[0]
            except (UnknownAccount, LookupError):
                continue
        if pda := account.get("pda"):
            program = Pubkey(self._seed(pda["program"])) if "program" in pda else None
            seeds = [self._seed(seed) for seed in pda["seeds"]]
            return Pubkey.find_program_address(seeds, program or self._client.address)[0]
        return None

    def _seed(self, seed: Mapping[str, Any]) -> bytes:
        if seed["kind"] == "const":
            return bytes(seed["value"])
        name, fields = split_path(seed["path"], [*self._accounts, *self._argument_types])
        type: Any
        if seed["kind"] == "arg":
            value, type = self._values[name], self._argument_types[name]
        elif fields:
            value, type = self._client.fetch_field(self._key(name), fields.pop(0))
        else:
            return bytes(self._key(name))
        for field in fields:
            value, type = value[field], self._client.codec.field_types(type)[field]
        data = self._client.codec.encode(type, value, seed["path"])
        return data[_LENGTH_PREFIX:] if type in ("string", "bytes", {"vec": "u8"}) else data
