"""The bytes that start an account, an event or an instruction's data, and say which it is."""

import hashlib


def hash_name(space: str, name: str) -> bytes:
    """Anchor's default discriminator."""
    return hashlib.sha256(f"{space}:{name}".encode()).digest()[:8]
