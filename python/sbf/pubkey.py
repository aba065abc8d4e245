"""Account addresses."""

BASE58_DIGITS = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_LENGTH = 32


def _decode_base58(text: str) -> bytes:
    number = 0
    for digit in text:
        if digit not in BASE58_DIGITS:
            raise ValueError(f"{digit!r} is not a base58 digit")
        number = number * 58 + BASE58_DIGITS.index(digit)
    zeros = len(text) - len(text.lstrip("1"))
    return bytes(zeros) + number.to_bytes((number.bit_length() + 7) // 8, "big")


class Pubkey(bytes):
    """An address: 32 bytes, given as such or in base58."""

    __slots__ = ()

    def __new__(cls, value: bytes | str, /) -> "Pubkey":
        data = _decode_base58(value) if isinstance(value, str) else bytes(value)
        if len(data) != _LENGTH:
            raise ValueError(f"a Pubkey has {_LENGTH} bytes, not {len(data)}")
        return super().__new__(cls, data)

    def __str__(self) -> str:
        number = int.from_bytes(self, "big")
        text = ""
        while number:
            number, digit = divmod(number, 58)
            text = BASE58_DIGITS[digit] + text
        return "1" * (_LENGTH - len(self.lstrip(b"\0"))) + text

    def __repr__(self) -> str:
        return f"Pubkey('{self}')"
