"""Published programs, rebuilt from their sources, must do what the official builds do."""

import random
from collections import Counter

import pytest
from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

from rust_programs import ASSOCIATED, MEMO, build_published, get_official
from sbf.testing import SYSTEM_PROGRAM, VM
from token_world import TOKEN, TOKEN_2022, World

BUILDS = [("mainnet", "v3", "2"), ("all", "v3", "0"), ("mainnet", "v0", "2")]


def every_build(test):
    return pytest.mark.parametrize(("gates", "arch", "opt"), BUILDS)(test)


def load_both(name, address, gates, **options):
    vms = [VM(gates), VM(gates)]
    vms[0].load(get_official(name), address)
    vms[1].load(build_published(name, **options), address)
    return vms


def play(vms, address, data, metas):
    """Gives the error that both programs agree on. Their logs and accounts must agree too."""
    results = []
    for vm in vms:
        outcome = vm.invoke(address, data, metas)
        states = [(a.lamports, a.owner, a.data) for a in (vm.account(m.pubkey) for m in metas)]
        results.append((outcome.error, outcome.messages, outcome.return_data, states))
    assert results[1] == results[0], (data.hex(), metas)
    return results[0][0]


@every_build
def test_token(gates, arch, opt, fuzz_scale):
    succeeded = set()
    for round in range(3 * fuzz_scale):
        vms = load_both("token", TOKEN, gates, arch=arch, opt=opt)
        world = World(f"rust {arch} {opt} {round}", vms)
        opening = [2, 19, 0, 20, 0, *[1, 16, 18] * 4, *[7] * 8]
        for tag in opening + world.chance.choices(range(25), k=400):
            data, keys = world.draw(tag)
            # The bundled build is older than the fix of a panic on these, cut short.
            if data[:1] in b"\x0c\x0d\x0e\x0f\x17" and len(data) < 9:
                continue
            if not world.play(data, keys):
                succeeded.add(data[0])
    assert succeeded == set(range(25))


@every_build
@pytest.mark.parametrize("name", ["memo", "pinocchio-memo"])
def test_memo(name, gates, arch, opt, fuzz_scale):
    chance, errors = random.Random(name), set()
    vms = load_both(name, MEMO, gates, arch=arch, opt=opt)
    keys = [Pubkey(bytes(zeros) + chance.randbytes(32 - zeros)) for zeros in (0, 0, 1, 20)]
    pieces = [b"a", b"memo " * 9, b'"\n\\', "é€".encode(), b"\1"] * 4 + [b"\xff", b"\xe0\x80"]
    for _ in range(100 * fuzz_scale):
        chosen = chance.choices(keys, k=chance.randrange(4))
        metas = [AccountMeta(key, chance.random() < 0.9, False) for key in chosen]
        text = b"".join(chance.choices(pieces, k=chance.randrange(6)))
        errors.add(play(vms, MEMO, text, metas))
    assert len(errors) == 3


@every_build
def test_associated_token_account(gates, arch, opt, fuzz_scale):
    chance, successes, errors = random.Random(arch + opt), Counter(), set()
    for _ in range(8 * fuzz_scale):
        vms = load_both("associated", ASSOCIATED, gates, arch=arch, opt=opt)
        payer, token = vms[0].payer, chance.choice([TOKEN, TOKEN_2022])
        wallet, *mints = (Pubkey(chance.randbytes(32)) for _ in range(3))
        for vm in vms:
            vm.create_account(lamports=10**9, address=wallet)
            for mint in mints:
                vm.create_account(bytes(82), owner=token, address=mint)
                vm.invoke(token, b"\x14\6" + bytes(payer) + b"\0", [AccountMeta(mint, False, True)])

        def derive(owner, mint, token=token):
            seeds = [bytes(owner), bytes(token), bytes(mint)]
            return Pubkey.find_program_address(seeds, ASSOCIATED)[0]

        for _ in range(40):
            outer, inner = chance.choices(mints, k=2)
            holder = derive(wallet, outer)
            data = chance.choice([b"", b"\0", b"\1", b"\1", b"\2", b"\2", b"\3", b"\0\0"])
            if data == b"\2":
                keys = [derive(holder, inner), inner, derive(wallet, inner), holder, outer, wallet]
            else:
                owner = chance.choice([wallet, holder])
                keys = [payer, derive(owner, inner), owner, inner, SYSTEM_PROGRAM]
                if chance.random() < 0.1 and not vms[0].account(keys[1]).lamports:
                    for vm in vms:
                        vm.create_account(lamports=10**6, address=keys[1])
            keys.append(token)
            if chance.random() < 0.2:
                keys[chance.randrange(len(keys))] = chance.choice([*keys, wallet, *mints])
            if chance.random() < 0.05:
                keys.pop()
            fixed = (SYSTEM_PROGRAM, token)
            signs = (payer, wallet) if chance.random() < 0.9 else ()
            metas = [AccountMeta(key, key in signs, key not in fixed) for key in keys]
            error = play(vms, ASSOCIATED, data, metas)
            errors.add(error)
            successes[data] += not error
    assert all(successes[data] for data in [b"", b"\0", b"\1", b"\2"]) and len(errors) > 5
