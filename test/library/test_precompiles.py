"""The readers of signatures, beside the runtime's own precompiles."""

import hashlib
import struct
from random import Random
from typing import NamedTuple

import pytest
from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from sbf import ed25519, secp256k1, secp256r1
from sbf.testing import InstructionError, signatures


class Curve(NamedTuple):
    """Just enough ECDSA to sign. The precompiles say whether it is right."""

    prime: int
    a: int
    order: int
    base: tuple

    def add(self, p, q):
        rise, run = (3 * p[0] ** 2 + self.a, 2 * p[1]) if p == q else (q[1] - p[1], q[0] - p[0])
        slope = rise * pow(run, -1, self.prime)
        x = (slope**2 - p[0] - q[0]) % self.prime
        return x, (slope * (p[0] - x) - p[1]) % self.prime

    def point(self, factor):
        point = self.base
        for _ in range(factor - 1):
            point = self.add(point, self.base)
        return point

    def sign(self, secret, digest):
        nonce = 7
        r, y = self.point(nonce)
        s = (int.from_bytes(digest) + r * secret) * pow(nonce, -1, self.order) % self.order
        parity = y % 2 ^ (2 * s > self.order)
        return r.to_bytes(32) + min(s, self.order - s).to_bytes(32), parity


K1 = Curve(
    2**256 - 2**32 - 977,
    0,
    0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141,
    (
        0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
        0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,
    ),
)
R1 = Curve(
    2**256 - 2**224 + 2**192 + 2**96 - 1,
    -3,
    0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
    (
        0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
        0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
    ),
)


class Scheme:
    def __init__(self, number, client):
        self.number, self.client = number, client
        self.program = Pubkey((ed25519, secp256k1, secp256r1)[number].ID)
        self.start, self.row = (1, "<HBHBHHB") if number == 1 else (2, "<7H")

    def sign(self, secret, message):
        """The key, the message and the signature."""
        if self.number == 0:
            pair = Keypair.from_seed(bytes([secret]) * 32)
            return bytes(pair.pubkey()), message, bytes(pair.sign_message(message))
        if self.number == 2:
            x, y = R1.point(secret)
            signature, _ = R1.sign(secret, hashlib.sha256(message).digest())
            return bytes([2 + y % 2]) + x.to_bytes(32), message, signature
        point = b"".join(part.to_bytes(32) for part in K1.point(secret))
        address, digest = (bytes(self.client.keccak(data=data).value) for data in (point, message))
        signature, parity = K1.sign(secret, digest)
        return address[12:], message, signature + bytes([parity])

    def verify(self, secret, message, index=0):
        if self.number == 0:
            return signatures.ed25519(Keypair.from_seed(bytes([secret]) * 32), message)
        if self.number == 1:
            return signatures.secp256k1(*self.sign(secret, message), index)
        return signatures.secp256r1(*self.sign(secret, message))

    def attest(self, key, message):
        return self.client.instruction("attest", scheme=self.number, key=key, message=message)

    def recite(self, index, position):
        return self.client.instruction("recite", scheme=self.number, index=index, position=position)


@pytest.fixture(params=range(3), ids=["ed25519", "secp256k1", "secp256r1"])
def scheme(request, install):
    return Scheme(request.param, install("watcher"))


def test_a_signature_is_required(scheme):
    client, key = scheme.client, scheme.sign(2, b"")[0]
    claim, proof = scheme.attest(key, b"pay"), scheme.verify(2, b"pay")
    client.transact([proof, claim])
    client.transact([scheme.verify(3, b"pay"), claim, scheme.verify(2, b"pay", 2)])
    for others in (
        [],
        [scheme.verify(2, b"pay!")],
        [scheme.verify(2, b"pa")],
        [scheme.verify(3, b"pay")],
        [Scheme((scheme.number + 1) % 3, client).verify(2, b"pay")],
    ):
        with pytest.raises(InstructionError, match=r"^MissingRequiredSignature"):
            client.transact([*others, claim])
    forged = scheme.verify(2, b"pax").data[:-1] + b"y"
    assert client.vm.send([Instruction(scheme.program, forged, []), claim]).failed_instruction == 0


def test_the_reader_refuses_what_verifies_nothing(scheme):
    client = scheme.client
    with pytest.raises(InstructionError, match=r"^IncorrectProgramId"):
        client.transact([scheme.recite(0, 0)])
    with pytest.raises(InstructionError, match=r"^IndexError"):
        client.transact([scheme.verify(2, b""), scheme.recite(0, 1)])
    with pytest.raises(InstructionError, match=r"^MissingRequiredSignature"):
        client.transact([scheme.recite(1, 0), Instruction(scheme.program, bytes(scheme.start), [])])


def test_parts_are_read_where_the_precompile_reads_them(scheme, fuzz_scale):
    """Two signatures, scattered over two instructions, and then with one byte of the rows changed.

    Whenever the precompile accepts, the reader has to give something that was really signed.
    """
    client, random = scheme.client, Random(scheme.number)
    signed = [scheme.sign(2, b"pay 1"), scheme.sign(3, b"pay 22")]
    decoy = b"".join(signed[0]).replace(b"pay 1", b"pay 9")
    rows_end = scheme.start + 2 * struct.calcsize(scheme.row)
    for _ in range(12 * fuzz_scale):
        # `guarded` ignores the data after its tag.
        data, rows = {1: bytes(rows_end) + decoy, 2: b"\1" + decoy}, b""
        for parts in signed:
            places = []
            for part in parts:
                index = random.choice((1, 2))
                is_own = index == 1 and scheme.number != 1 and random.random() < 0.5
                places.append((len(data[index]), 0xFFFF if is_own else index))
                data[index] += part
            key, (offset, index), signature = places
            rows += struct.pack(scheme.row, *signature, *key, offset, len(parts[1]), index)
        whole = b"\2".ljust(scheme.start, b"\0") + rows + data[1][rows_end:]
        variants = [whole, whole[: random.randrange(rows_end)]]
        for at in random.sample(range(rows_end), 6):
            byte = random.choice((0, 1, 2, 3, 255, whole[at] ^ 1))
            variants.append(whole[:at] + bytes([byte]) + whole[at + 1 :])
        for variant in variants:
            position = random.randrange(2)
            others = (
                Instruction(scheme.program, variant, []),
                Instruction(client.address, data[2], []),
            )
            alone = client.vm.send([scheme.recite(1, position), *others])
            assert alone.fault is None
            outcome = client.vm.send(
                [client.instruction("guarded"), *others, scheme.recite(1, position)]
            )
            assert outcome.ok or variant is not whole
            if outcome.ok:
                assert outcome.return_data[4:] == b"".join(signed[position])
