"""security.txt: how to reach a program's authors, in the form that explorers search a file for."""

from collections.abc import Sequence

_BEGIN = b"=======BEGIN SECURITY.TXT V1=======\0"
_END = b"=======END SECURITY.TXT V1=======\0"
_CONTACT_KINDS = ("email", "link", "discord", "telegram", "twitter", "other")


def security_txt(
    *,
    name: str,
    project_url: str,
    contacts: str | Sequence[str],
    policy: str,
    preferred_languages: str | Sequence[str] = "",
    encryption: str = "",
    source_code: str = "",
    source_release: str = "",
    source_revision: str = "",
    auditors: str | Sequence[str] = "",
    acknowledgements: str = "",
    expiry: str = "",
) -> None:
    """Embeds these fields in the program. Call it once, outside any function."""
    given = dict(locals())
    from sbf.source import importing

    fields = {key: text if isinstance(text, str) else ",".join(text) for key, text in given.items()}
    for key in ("name", "project_url", "contacts", "policy"):
        if not fields[key]:
            raise ValueError(f"a security.txt needs its {key}")
    for contact in fields["contacts"].split(","):
        kind, _, where = contact.partition(":")
        if kind.strip().lower() not in _CONTACT_KINDS or not where:
            raise ValueError(
                f"{contact!r} is no contact; write KIND:VALUE, as in 'email:team@example.com', "
                f"with one of {', '.join(_CONTACT_KINDS)}"
            )
    for key, text in fields.items():
        if "\0" in text or _END[:-1].decode() in text:
            raise ValueError(f"the {key} of a security.txt cannot hold a null or the end marker")
    if source := importing.get(None):
        if source.security_text:
            raise ValueError("a program has only one security.txt")
        pairs = "".join(f"{key}\0{text}\0" for key, text in fields.items() if text)
        source.security_text = _BEGIN + pairs.encode() + _END


def read_security_txt(program: bytes) -> dict[str, str] | None:
    """The fields in a program's file, if it has them."""
    body, end, _ = program.partition(_BEGIN)[2].partition(_END)
    words = body.decode(errors="replace").split("\0")
    return dict(zip(words[::2], words[1::2], strict=False)) if end else None
