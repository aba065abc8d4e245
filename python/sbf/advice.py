"""What to write instead of a name that Python, Rust or Anchor has, for the compiler's messages."""

import contextlib
import difflib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import sbf

_CLOCK = "write sysvars.clock().unix_timestamp"
_EXACT = "use the plain operator: arithmetic is exact, and is checked where it is stored"
_SUBMODULES = ("cpi", "crypto", "errors", "pda", "system", "sysvars", "token", "unchecked")
_FROM_TYPING = ("Annotated", "Literal", "NamedTuple", "Final")

# Each key is a regular expression for a whole name, and its advice may refer to its groups.
_NAMES = {
    "true": "write True",
    "false": "write False",
    "null|nil|none": "write None",
    "Ok": "return the value itself, or nothing",
    "Err|err|error|panic": "raise a class derived from Exception",
    "Some": "write the value itself",
    "Result": "declare the value's own type, or None; errors are raised",
    "Option": "write T | None",
    "msg|sol_log|println": 'write log(f"...")',
    "Context|ctx|Accounts": "make each account a parameter of the instruction",
    "declare_id|program": 'write program = Program("ADDRESS") first',
    "instruction|account|event": r"write @program.\g<0>",
    "PublicKey|Address": "write Pubkey",
    "UncheckedAccount|AccountInfo": 'write Annotated[Account, unchecked.untied("reason")]',
    "Empty": 'write Annotated[Mut[T], init(payer="user")]',
    "AccountLoader|Box|InterfaceAccount": "write the account's own class",
    "TokenAccount|Mint|TokenProgram": r"write token.\g<0>, after 'from sbf import token'",
    "Token": "write token.TokenProgram, after 'from sbf import token'",
    "System|SystemProgram": "write system.SystemProgram, after 'from sbf import system'",
    "Clock": "write sysvars.clock()",
    "Rent": "write sysvars.minimum_balance(length)",
    "CpiContext|invoke_signed": "call cpi.invoke, which signs for an account that has seeds",
    "require_(keys_)?(eq|neq|gt|gte)": "write require(a == b, MyError), with any comparison",
    "mut": "write Mut[T] as the type",
    "bump": "give the account's class a field 'bump: u8', which is filled in and used",
    "close|realloc": "call account.close(to) or account.resize(length, payer) in the body",
    "constraint": "write require(condition, MyError) in the body",
    "[1-9A-HJ-NP-Za-km-z]{32,44}": 'a constant address is written Pubkey("...")',
    "usize": "write u64",
    "isize": "write i64",
    "string": "write str, or String[Literal[N]] in a field",
}
_MEMBERS = {
    "(checked|saturating)_(add|sub|mul|div|pow|rem)": f"{_EXACT}; min and max saturate",
    "wrapping_.*": "mask the result, as in (a + b) & (2**64 - 1)",
    "MAX|MIN|max_value": "write the number, such as 2**64 - 1",
    "to_(le|be)_bytes": 'write to_bytes(8, "little"), with the length and order that you need',
    "from_(le|be)_bytes": 'write int.from_bytes(data, "little"), or "big"',
    "unwrap|expect": "use the value itself, which fails if it is None",
    "unwrap_or": "write 'default if x is None else x'",
    "is_some": "write 'x is not None'",
    "is_none": "write 'x is None'",
    "len|length|size": "write len(x)",
    "is_empty": "write len(x) == 0",
    "push": "write append, on a Vec[T, Literal[N]]",
    "contains": "write 'item in items'",
    "iter|iter_mut": "loop over the sequence itself",
    "sort": "sort it with a loop",
    "clone": "write copy(x)",
    "min|max|abs|pow": r"write \g<0>(x, ...)",
    "sqrt|isqrt": "write math.isqrt(x)",
    "into|try_into|as_ref|to_account_info|load_init|borrow|borrow_mut": "use the value itself",
    "as_bytes": "write encode()",
    "pubkey|public_key|publicKey|address": "an account's address is its '.key'",
    "owner": "the program that owns an account is its '.owner_program'",
    r"(\w+)\(\).*": r"leave out the parentheses after \1",
    "data": "an account's fields are its own attributes",
    "reload": "leave it out, as fields are always current",
    "realloc": "write resize(length, payer)",
    "transfer|(add|sub)_lamports": (
        "write system.transfer(source, to, amount), or account.send_lamports(to, amount)"
    ),
    "default": "write Pubkey(bytes(32)) for an empty key",
    "find_program_address": "give the account seeds(...), or call pda.find_program_address",
}
_FUNCTIONS = {
    r"(time|datetime)\..*": _CLOCK,
    r"(random|secrets|uuid)\..*": "validators must agree, so read randomness from an oracle",
    r"hashlib\..*": "write crypto.sha256(data) or crypto.keccak256(data)",
    r"(decimal|fractions)\..*": "use integers, or the types of sbf.fixed",
    r"(json|struct|pickle)\..*": "declare a @struct, or use int.from_bytes and to_bytes",
    r"logging\..*": 'write log(f"...")',
    ".*": "call it at module level and use the result, or write it as a @kernel",
}
_MODULES = "seahorse|anchor_lang|anchor|anchorpy|solana_program"
_KEYWORDS = {
    "space": "leave it out, as the space follows from the account's class",
    "seeds": "write seeds(...) beside it",
    "bump": _NAMES["bump"],
}


def _look_up(table: Mapping[str, str], name: str | bytes) -> str:
    text = name if isinstance(name, str) else name.decode(errors="replace")
    matches = ((re.fullmatch(pattern, text), advice) for pattern, advice in table.items())
    return next((f"; {found.expand(advice)}" for found, advice in matches if found), "")


def suggest(name: str, known: Iterable[str], form: str = "; did you mean '{}'?") -> str:
    """A phrase with the known name that is much like this one, if any is."""
    folded = {each.replace("_", "").lower(): each for each in known}
    close = difflib.get_close_matches(name.replace("_", "").lower(), folded, n=1, cutoff=0.75)
    return form.format(folded[close[0]]) if close else ""


def on_name(name: str | bytes) -> str:
    """For a name that is not defined."""
    text = name if isinstance(name, str) else name.decode(errors="replace")
    if text in sbf.__all__ or text in _SUBMODULES:
        return f"; write 'from sbf import {text}'"
    if text in _FROM_TYPING:
        return f"; write 'from typing import {text}'"
    if text in ("math", "enum"):
        return f"; write 'import {text}'"
    return _look_up(_NAMES, text)


def on_member(name: str | bytes) -> str:
    """For an attribute or method that a value lacks."""
    return _look_up(_MEMBERS, name)


def on_function(name: str) -> str:
    """For a function or class of Python's library or of a package."""
    return _look_up(_FUNCTIONS, name)


def on_missing_file(path: Path) -> str:
    with contextlib.suppress(OSError):
        if not path.exists():
            return suggest(path.name, (each.name for each in path.parent.iterdir()))
    return ""


def on_exception(error: BaseException, line: str, names: Iterable[str]) -> str:
    """The message for what an import has raised, at this line and with these names defined."""
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    match error:
        case NameError(name=str(name)):
            is_in_constraint = re.search(r"\b(has_one|seeds|init\w*|address|holds)\(", line)
            quote = f'; a constraint names a parameter in quotes, as in "{name}"'
            return message + (
                on_name(name)
                or suggest(name, [*names, *sbf.__all__])
                or (quote if is_in_constraint and name.islower() else "; define or import it first")
            )
        case ModuleNotFoundError(name=str(name)) if re.fullmatch(_MODULES, name):
            return f"{message}; import Program, Signer, u64 and the rest from sbf"
        case ImportError(name=str(module)) if found := re.match(
            r"cannot import name '(\w+)'", str(error)
        ):
            advice = on_name(found[1]) or suggest(found[1], sbf.__all__)
            return f"'{module}' has no '{found[1]}'{advice if module.startswith('sbf') else ''}"
        case AttributeError(name=str(name), obj=owner):
            return message + (on_member(name) or suggest(name, dir(owner)))
        case ValueError() if "Program(" in line and re.search("base58|Pubkey has", message):
            return f"{message}; write the address that 'sbf address NAME' prints"
        case TypeError() if "Program.__init__() missing" in message:
            return "write Program(\"ADDRESS\"), with the address that 'sbf address NAME' prints"
        case TypeError() if found := re.search(r"unexpected keyword argument '(\w+)'", message):
            return message + _look_up(_KEYWORDS, found[1])
        case TypeError() if found := re.search(r"(\w+)\(\) missing .*: '(function|cls)'", message):
            return f"write @{found[1]} with no parentheses"
        case TypeError() if found := re.search(r"type '(\w+)' is not subscriptable", message):
            return f"'{found[1]}' takes no brackets; write the account's own class, or Mut[T]"
    return message
