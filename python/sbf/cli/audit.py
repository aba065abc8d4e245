"""`sbf audit`: writes the compiler's report on a program as text or JSON."""

import json
import linecache
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sbf.idl import Entry

_DUPLICATE = "ConstraintDuplicateMutableAccount"


def render(report: bytes, as_json: bool) -> str:
    contents = json.loads(report, object_hook=_shorten_path)
    if as_json:
        return json.dumps(contents, indent=2) + "\n"
    return "".join(f"{_printable(line)}\n" for line in _lines(contents))


def _shorten_path(entry: dict[str, Any]) -> dict[str, Any]:
    if "file" in entry and (path := Path(entry["file"])).is_relative_to(Path.cwd()):
        entry["file"] = str(path.relative_to(Path.cwd()))
    return entry


def _printable(line: str) -> str:
    """The audited source must not be able to forge or hide lines of its report."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)


def _place(entry: Entry) -> str:
    return f"{entry['file']}:{entry['line']}:{entry['column']}" if "file" in entry else "unknown"


def _finding(entry: Entry, text: str) -> Iterator[str]:
    yield f"    {_place(entry)}: {text}"
    if source := linecache.getline(entry.get("file", ""), entry.get("line", 0)).strip():
        yield f"      {source}"


def _lines(report: Entry) -> Iterator[str]:
    if program := report["program"]:
        waived = "" if program["checks_address"] else " (unchecked_address: it runs at any)"
        yield from (f"program {program['name']} at {program['address']}{waived}", "")
    for instruction in report["instructions"]:
        yield f"{'instruction' if program else 'kernel'} {instruction['name']}"
        for account in instruction["accounts"]:
            yield from _account(account)
        yield "  unchecked:" + " none" * (not instruction["unchecked"])
        for use in instruction["unchecked"]:
            yield from _finding(use, use["what"])
        yield "  possibly negative:" + " none" * (not instruction["possibly_negative"])
        for use in instruction["possibly_negative"]:
            least = f"as low as {use['minimum']}" if use["minimum"] else "negative"
            text = f"the {use['operand']} operand of {use['operator']} may be {least}"
            yield from _finding(use, text)
        yield ""
    yield "user rules:" + " none" * (not report["rules"])
    for rule in report["rules"]:
        places = ", ".join(map(_place, rule["applied"]))
        yield f"  {_place(rule)}: @{rule['name']}, {f'applied at {places}' if places else 'unused'}"
    if report["not_audited"]:
        yield f"not audited, since they hold no kernels: {', '.join(report['not_audited'])}"


def _account(account: Entry) -> Iterator[str]:
    roles = [role for role in ("signer", "writable", "optional", "remaining") if account.get(role)]
    stated = ", ".join(roles + account.get("constraints", []))
    yield f"  account {account['name']}" + f": {stated}" * bool(stated)
    if not account["checks"]:
        yield "    nothing is checked"
    # These come in pairs, which would crowd out the rest.
    others, checks = [], []
    for check in account["checks"]:
        pair = check["requires"].split(" is not ")
        if check["errors"] == [_DUPLICATE] and len(pair) == 2 and account["name"] in pair:
            others.append(pair[pair[0] == account["name"]])
        else:
            checks.append(check)
    if others:
        yield f"    {account['name']} is none of {', '.join(others)}  (else {_DUPLICATE})"
    for check in checks:
        when = f"if {check['when']}: " if "when" in check else "on some paths: "
        outcome = f"else {' or '.join(check['errors'])}, {_place(check)}"
        yield f"    {'' if check['always'] else when}{check['requires']}  ({outcome})"
