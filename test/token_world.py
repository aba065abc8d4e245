"""Random instructions for two Token programs that are to agree."""

import random
import struct

from solders import sysvar
from solders.instruction import AccountMeta
from solders.pubkey import Pubkey
from solders.rent import Rent

from sbf.testing import SYSTEM_PROGRAM

TOKEN = Pubkey.from_string("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
TOKEN_2022 = Pubkey.from_string("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb")
NATIVE_MINT = Pubkey.from_string("So11111111111111111111111111111111111111112")
INCINERATOR = Pubkey.from_string("1nc1nerator11111111111111111111111111111111")
TAGS = [*range(25), 38, 45]
MINT, ACCOUNT, MULTISIG = 82, 165, 355


class World:
    """The same accounts in two VMs, and instructions that are mostly right for them."""

    def __init__(self, seed, vms):
        self.chance = chance = random.Random(seed)
        self.vms = vms
        self.reference = self.vms[0]
        if chance.random() < 0.3:
            rent = Rent(chance.randrange(1000, 4000), chance.choice([1.0, 2.0]), 50)
            for vm in self.vms:
                vm.svm.set_rent(rent)
        self.keys = [sysvar.RENT, INCINERATOR, NATIVE_MINT]
        self.people = [self.create(0, SYSTEM_PROGRAM) for _ in range(3)]
        self.people.append(self.create(chance.randrange(400), SYSTEM_PROGRAM))

    def create(self, length, owner=TOKEN, data=None):
        key = Pubkey(self.chance.randbytes(32))
        extra = self.chance.choice([0, 0, 5_000, 10**9, 10**9, -1 if length else 0])
        lamports = self.reference.svm.minimum_balance_for_rent_exemption(length) + extra
        for vm in self.vms:
            vm.create_account(data or bytes(length), owner=owner, lamports=lamports, address=key)
        self.keys.append(key)
        return key

    def data(self, key):
        return self.reference.account(key).data

    def find(self, length, wanted=lambda data: True):
        found = [k for k in self.keys if len(d := self.data(k)) == length and any(d) and wanted(d)]
        return self.chance.choice(found or self.keys)

    def field(self, key, offset):
        return Pubkey(self.data(key)[offset : offset + 32].ljust(32, b"\0"))

    def anyone(self):
        if self.chance.random() < 0.05:
            return self.chance.choice([SYSTEM_PROGRAM, INCINERATOR])
        return (
            self.find(MULTISIG) if self.chance.random() < 0.2 else self.chance.choice(self.people)
        )

    def signers(self, authority):
        data = self.data(authority)
        if len(data) != MULTISIG:
            return [authority]
        members = [self.field(authority, 3 + 32 * slot) for slot in range(min(data[1], 11))]
        return [authority, *self.chance.sample(members, min(len(members), max(data[0], 1)))]

    def holder(self, account, other):
        """The owner, or often the delegate or close authority at the offset `other`."""
        use_other = self.data(account)[other : other + 1] == b"\1" and self.chance.random() < 0.7
        return self.signers(self.field(account, other + 4 if use_other else 32))

    def option(self, value):
        return b"\1" + bytes(value) if self.chance.random() < 0.8 else b"\0"

    def text(self):
        pieces = [b"0", b"0", b"1", b"25", b"900", b".", b".", b"+", b"18446744073709551615"]
        rare = [b"-", "é€🪙".encode(), b"\xed\xa0\x80", b"\xe0\x80\x80", b"\xf4\x90", b"0" * 250]
        return b"".join(self.chance.choices(pieces * 4 + rare, k=self.chance.randrange(5)))

    def instruction(self, tag):
        chance = self.chance
        wants_native = tag in (17, 45) or chance.random() < 0.1
        account = self.find(ACCOUNT, lambda data: data[109] == wants_native)
        mint = self.field(account, 0)
        other = self.find(ACCOUNT, lambda data: data[:32] == bytes(mint))
        balance = int.from_bytes(self.data(account)[64:72], "little")
        number = chance.choice([0, 1, 70, 5_000, balance, balance // 2, 2**63, 2**64 - 1])
        amount = struct.pack("<Q", number)
        checked = [mint] if 12 <= tag <= 15 else []
        decimals = self.data(mint)[44:45] if chance.random() < 0.9 else b"\3"
        sized = amount + (decimals if checked else b"")
        rent = [sysvar.RENT] if tag in (0, 1, 2, 16) else []
        match tag:
            case 0 | 20:
                decimals = bytes([chance.choice([0, 2, 6, 9, 19, 25, 255])])
                data = decimals + bytes(self.anyone()) + self.option(self.anyone())
                return data, [self.create(MINT), *rent]
            case 1 | 16 | 18:
                keys = [self.create(ACCOUNT), NATIVE_MINT if wants_native else self.find(MINT)]
                owner = self.anyone()
                return (b"", [*keys, owner, *rent]) if tag == 1 else (bytes(owner), keys + rent)
            case 2 | 19:
                members = chance.choices(self.people, k=chance.choice([0, 1, 2, 3, 3, 11, 12]))
                threshold = chance.choice([0, 1, 1, 2, 2, 3, 12])
                return bytes([threshold]), [self.create(MULTISIG), *rent, *members]
            case 3 | 12:
                return sized, [account, *checked, other, *self.holder(account, 72)]
            case 4 | 13:
                owner = self.signers(self.field(account, 32))
                return sized, [account, *checked, self.anyone(), *owner]
            case 5:
                return b"", [account, *self.holder(account, 72)]
            case 6:
                kind = chance.choice([0, 1, 2, 2, 3, 3])
                data = bytes([kind]) + self.option(self.anyone())
                if (kind >= 2) == (chance.random() < 0.9):
                    return data, [account, *self.holder(account, 129)]
                return data, [mint, *self.signers(self.field(mint, 4 + 46 * (kind % 2)))]
            case 7 | 14:
                return sized, [mint, account, *self.signers(self.field(mint, 4))]
            case 8 | 15:
                return sized, [account, mint, *self.holder(account, 72)]
            case 9:
                heir = chance.choice([*self.people, INCINERATOR])
                return b"", [account, heir, *self.holder(account, 129)]
            case 10 | 11:
                account = self.find(ACCOUNT, lambda data: data[108] == tag - 9)
                mint = self.field(account, 0)
                return b"", [account, mint, *self.signers(self.field(mint, 50))]
            case 17:
                return b"", [account, *chance.choice([[], [sysvar.RENT]])]
            case 21 | 23 | 24:
                return self.text() if tag == 24 else amount, [self.find(MINT)]
            case 22:
                return b"", [self.create(ACCOUNT)]
            case 38:
                source = chance.choice([account, mint, self.find(MULTISIG)])
                offset = {ACCOUNT: 32, MINT: 4}.get(len(self.data(source)))
                authority = (
                    self.field(source, offset) if offset and chance.random() < 0.8 else source
                )
                return b"", [source, other, *self.signers(authority)]
        return self.option(amount), [account, other, *self.holder(account, 72)]

    def forge(self, key):
        """A copy of an account with another owner, another length or a damaged tag."""
        data = bytearray(self.data(key))
        owner = self.chance.choice([TOKEN, TOKEN, TOKEN_2022, SYSTEM_PROGRAM])
        tags = {MINT: [0, 45, 46], ACCOUNT: [72, 108, 109, 129], MULTISIG: [2]}.get(len(data))
        if tags and owner == TOKEN:
            data[self.chance.choice(tags)] = self.chance.randrange(4)
        data += bytes(self.chance.random() < 0.1)
        return self.create(len(data), owner, bytes(data))

    def spoil(self, data, keys):
        chance, data, keys = self.chance, bytearray(data), list(keys)
        place = chance.randrange(len(keys)) if keys else None
        match chance.randrange(8):
            case 0:
                del data[chance.randrange(len(data) + 1) :]
            case 1 if data:
                data[chance.choice([0, 1, 2, 9, 34]) % len(data)] = chance.randrange(48)
            case 2:
                data += b"\1"
                keys.append(chance.choice(self.keys))
            case 3:
                del keys[place or 0 :]
            case 4 | 5 if keys:
                keys[place] = chance.choice(chance.choice([keys, self.keys]))
            case _ if keys:
                keys[place] = self.forge(keys[place])
        return bytes(data), keys

    def draw(self, tag):
        data, keys = self.instruction(tag)
        data = bytes([tag]) + data
        while self.chance.random() < 0.25:
            data, keys = self.spoil(data, keys)
        return data, keys

    def draw_batch(self):
        data, keys = b"\xff", []
        for tag in self.chance.choices([*TAGS, 3, 9, 9], k=self.chance.randint(1, 3)):
            part, used = self.draw(tag)
            data += bytes([len(used), len(part[:255])]) + part[:255]
            keys += used
        return self.spoil(data, keys) if self.chance.random() < 0.1 else (data, keys)

    def play(self, data, keys):
        """Sends an instruction to both programs, and returns the error that they agree on."""
        fixed = (sysvar.RENT, SYSTEM_PROGRAM)
        metas = [
            AccountMeta(
                key,
                is_signer=key not in fixed and self.chance.random() < 0.95,
                is_writable=key not in fixed and self.chance.random() < 0.98,
            )
            for key in keys
        ]
        results = []
        for vm in self.vms:
            outcome = vm.invoke(TOKEN, data, metas)
            states = [(a.lamports, a.owner, a.data) for a in map(vm.account, keys)]
            results.append((outcome.error, outcome.return_data, states))
        assert results[1] == results[0], (data.hex(), metas)
        return results[0][0]
