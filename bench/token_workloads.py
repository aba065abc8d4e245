"""Each instruction of the Token program."""

import struct
from collections.abc import Callable, Iterator

from solders import sysvar
from solders.instruction import AccountMeta
from solders.pubkey import Pubkey

from sbf.testing import VM, readonly, signer, writable

TOKEN = Pubkey.from_string("TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA")
NATIVE_MINT = Pubkey.from_string("So11111111111111111111111111111111111111112")
LOADER_HEADER_SIZE = 45


Instructions = Iterator[tuple[str, bytes, list[AccountMeta]]]
Workload = Callable[[VM], Instructions]


def create(vm: VM, length: int) -> AccountMeta:
    return writable(vm.create_account(bytes(length), owner=TOKEN, lamports=10**9))


def get_instructions(vm: VM) -> Instructions:
    """With distinct accounts and one plain signer. Each is sent before the next is asked for."""
    owner, other, rent = signer(vm.new_address()), writable(vm.payer), readonly(sysvar.RENT)
    key, amount = bytes(owner.pubkey), struct.pack("<Q", 10)
    mint, first, second, native = create(vm, 82), create(vm, 165), create(vm, 165), create(vm, 165)
    members = [readonly(vm.new_address()) for _ in range(3)]
    new_mint = b"\6" + key + b"\1" + key
    vm.invoke(TOKEN, b"\x12" + key, [native, NATIVE_MINT])

    yield "InitializeMint", b"\0" + new_mint, [mint, rent]
    yield "InitializeMint2", b"\x14" + new_mint, [create(vm, 82)]
    yield "InitializeAccount", b"\1", [first, mint, owner, rent]
    yield "InitializeAccount2", b"\x10" + key, [second, mint, rent]
    yield "InitializeAccount3", b"\x12" + key, [empty := create(vm, 165), mint]
    yield "InitializeMultisig", b"\2\2", [create(vm, 355), rent, *members]
    yield "InitializeMultisig2", b"\x13\2", [create(vm, 355), *members]
    yield "InitializeImmutableOwner", b"\x16", [create(vm, 165)]
    yield "MintTo", b"\7" + struct.pack("<Q", 1000), [mint, first, owner]
    yield "MintToChecked", b"\x0e" + amount + b"\6", [mint, first, owner]
    yield "Transfer", b"\3" + amount, [first, second, owner]
    yield "TransferChecked", b"\x0c" + amount + b"\6", [first, mint, second, owner]
    yield "Batch of two Transfers", b"\xff" + (b"\3\x09\3" + amount) * 2, [first, second, owner] * 2
    yield "Burn", b"\x08" + amount, [first, mint, owner]
    yield "BurnChecked", b"\x0f" + amount + b"\6", [first, mint, owner]
    yield "Approve", b"\4" + amount, [first, members[0], owner]
    yield "ApproveChecked", b"\x0d" + amount + b"\6", [first, mint, members[0], owner]
    yield "Revoke", b"\5", [first, owner]
    yield "SetAuthority", b"\6\2\1" + key, [first, owner]
    yield "FreezeAccount", b"\x0a", [first, mint, owner]
    yield "ThawAccount", b"\x0b", [first, mint, owner]
    yield "CloseAccount", b"\x09", [empty, other, owner]
    yield "SyncNative", b"\x11", [native]
    yield "UnwrapLamports", b"\x2d\1" + amount, [native, other, owner]
    yield "WithdrawExcessLamports", b"\x26", [first, other, owner]
    yield "GetAccountDataSize", b"\x15", [mint]
    yield "AmountToUiAmount", b"\x17" + struct.pack("<Q", 1234567), [mint]
    yield "UiAmountToAmount", b"\x181.234567", [mint]


def get_other_shapes(vm: VM) -> Instructions:
    """The same instructions with delegates, wrapped SOL, repeated accounts and a multisig."""
    owner, delegate = signer(vm.payer, writable=True), signer(vm.new_address())
    members = [signer(vm.new_address()) for _ in range(3)]
    mint, multisig = create(vm, 82), create(vm, 355)
    vm.invoke(TOKEN, b"\x14\6" + bytes(vm.payer) + b"\0", [mint])
    vm.invoke(TOKEN, b"\x13\2", [multisig, *members])

    def hold(held: Pubkey, holder: AccountMeta = owner) -> AccountMeta:
        account = create(vm, 165)
        vm.invoke(TOKEN, b"\x12" + bytes(holder.pubkey), [account, held])
        return account

    first, second, shared = hold(mint.pubkey), hold(mint.pubkey), hold(mint.pubkey, multisig)
    plenty, transfer = struct.pack("<Q", 1000), struct.pack("<BQ", 3, 10)
    for account in first, shared:
        vm.invoke(TOKEN, b"\7" + plenty, [mint, account, owner])
    yield "Transfer to itself", transfer, [first, first, owner]
    yield "Transfer with a surplus account", transfer, [first, second, owner, delegate]
    yield "Transfer of wrapped SOL", transfer, [hold(NATIVE_MINT), hold(NATIVE_MINT), owner]
    yield "Transfer by 2 of 3", transfer, [shared, second, multisig, *members[:2]]
    vm.invoke(TOKEN, b"\4" + plenty, [first, delegate, owner])
    yield "Transfer by a delegate", transfer, [first, second, delegate]
    yield "CloseAccount to its owner", b"\x09", [hold(mint.pubkey), owner, owner]


def measure(program: bytes | None, workload: Workload = get_instructions) -> dict[str, int]:
    """The compute units of each instruction, in the bundled p-token if there is no `program`."""
    vm = VM()
    if program:
        vm.load(program, TOKEN)
    costs = {}
    for name, data, accounts in workload(vm):
        outcome = vm.invoke(TOKEN, data, accounts)
        assert outcome.ok, (name, outcome)
        costs[name] = outcome.compute_units
    return costs


def get_bundled_size() -> int:
    vm = VM()
    return len(vm.account(Pubkey(vm.account(TOKEN).data[4:])).data) - LOADER_HEADER_SIZE
