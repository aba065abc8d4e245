"""A VM that tries damaged copies of the instructions that a test sends, before sending them.

Whatever the data and the accounts, a program has to succeed or give a named error. Starting from
instructions that work, in the state in which they work, gets the damage past the first checks.
"""

import collections
from random import Random

from solders.instruction import AccountMeta, Instruction

from sbf.testing import VM

SENDS_PER_INSTRUCTION = 2
MUTANTS = 60
# The runtime checks this after the program has succeeded.
RUNTIME_REFUSALS = ("InsufficientFundsForRent",)


class MutatingVM(VM):
    def __init__(self, gates, client, scale=1, twin=None):
        """`twin` is another build of the program, on which each copy has to end alike."""
        super().__init__(gates)
        self.twin = twin
        self.client = client
        self.scale = scale
        self.random = Random(0)
        self.sent = collections.Counter()
        self.known = {self.payer: None}

    def send(self, instructions):
        for position, instruction in enumerate(instructions):
            self.known.update(dict.fromkeys(meta.pubkey for meta in instruction.accounts))
            if instruction.program_id == self.client.address:
                self.damage(instructions, position)
        return super().send(instructions)

    def damage(self, instructions, position):
        instruction = instructions[position]
        entry = next(
            entry
            for entry in self.client.idl["instructions"]
            if instruction.data.startswith(bytes(entry["discriminator"]))
        )

        tried = []

        def attempt(data, accounts):
            mutant = Instruction(instruction.program_id, data, accounts)
            transaction = [*instructions[:position], mutant, *instructions[position + 1 :]]
            tried.append((transaction, self.attempt(transaction)))
            return tried[-1][1]

        self.sent[entry["name"]] += 1
        if self.sent[entry["name"]] <= SENDS_PER_INSTRUCTION:
            passed = [meta.pubkey for each in instructions for meta in each.accounts]
            self.expect_refusals(attempt, instruction, len(entry["accounts"]), passed)
            for _ in range(MUTANTS * self.scale):
                attempt(*self.mutate(instruction))
            if self.twin:
                attempt(instruction.data, instruction.accounts)
                self.compare(tried)

    def compare(self, tried):
        def show(outcome):
            logs = [line for line in outcome.logs if " consumed " not in line]
            return outcome.error, outcome.return_data, logs

        before = self.snapshot()
        self.twin.on(self)
        for transaction, outcome in tried:
            assert show(self.simulate(transaction)) == show(outcome), transaction
        self.restore(before)

    def attempt(self, instructions):
        outcome = self.simulate(instructions)
        if not outcome.ok and not any(name in outcome.error for name in RUNTIME_REFUSALS):
            assert outcome.fault is None, (instructions, outcome)
            by_callee = sum(" failed: " in line for line in outcome.logs) > 1
            name = self.client.error_name(outcome)
            is_named = outcome.code is not None and not name.startswith("Custom")
            assert by_callee or is_named, (instructions, outcome)
        return outcome

    def expect_refusals(self, attempt, instruction, named, passed):
        """Too little data, too few accounts and a missing signature or permission never pass."""
        data, accounts = instruction.data, instruction.accounts
        for length in range(len(data)):
            assert not attempt(data[:length], accounts).ok
        for index in range(named):
            assert not attempt(data, accounts[:index]).ok
            meta = accounts[index]
            if meta.pubkey == self.payer or passed.count(meta.pubkey) > 1:
                continue
            flags = meta.is_signer, meta.is_writable
            for weaker in {(False, meta.is_writable), (meta.is_signer, False)} - {flags}:
                changed = [
                    *accounts[:index],
                    AccountMeta(meta.pubkey, *weaker),
                    *accounts[index + 1 :],
                ]
                assert not attempt(data, changed).ok

    def mutate(self, instruction):
        random, data, accounts = self.random, instruction.data, instruction.accounts
        for _ in range(random.choice((1, 1, 2, 3))):
            at, index = random.randrange(len(data) + 1), random.randrange(len(accounts))
            meta = accounts[index]
            match random.randrange(8):
                case 0:
                    data += random.randbytes(random.choice((1, 8, 1000, 20_000)))
                case 1 | 2:
                    patch = random.choice((b"\0", b"\xff", random.randbytes(1))) * random.choice(
                        (1, 4, 8)
                    )
                    data = data[:at] + patch + data[at + len(patch) :]
                case 3:
                    other = random.choice(list(self.known))
                    accounts[index] = AccountMeta(other, meta.is_signer, meta.is_writable)
                case 4:
                    accounts.insert(random.choice((index, len(accounts))), random.choice(accounts))
                case 5:
                    accounts[index] = AccountMeta(
                        self.forge(meta.pubkey), meta.is_signer, meta.is_writable
                    )
                case 6:
                    accounts[index], accounts[0] = accounts[0], meta
                case 7:
                    accounts += [
                        AccountMeta(self.forge(meta.pubkey), False, True) for _ in range(3)
                    ]
        return data, accounts

    def forge(self, address):
        """A near copy of an account at another address."""
        account = self.account(address)
        data, owner = account.data[:20_000], account.owner
        match self.random.randrange(4):
            case 0:
                data = data[: self.random.randint(0, len(data))]
            case 1:
                data += bytes(self.random.randint(1, 9))
            case 2:
                owner = self.new_address()
        if account.executable:
            owner = self.new_address()
        return self.create_account(data, owner=owner)
