"""Has the System program give 42 bytes to this program's derived account.

The accounts are that one and System. The data is the address's bump.
"""

from typing import Literal

from sbf import Array, Pubkey, errors, u8, unchecked
from sbf.unchecked import address_of, syscalls
from sbf.unchecked.cpi import AccountInfo, AccountMeta, Instruction, Slice

SEED = b"You pass butter"
SYSTEM_PROGRAM = Pubkey("11111111111111111111111111111111")
ALLOCATE_42_BYTES = (8).to_bytes(4, "little") + (42).to_bytes(8, "little")


@unchecked.entrypoint
def main(input: unchecked.Input) -> None:
    if input.account_count != 2:
        raise errors.NotEnoughAccountKeys
    if not input.data:
        raise errors.InvalidInstructionData
    account = input.first_account

    # The hash costs a tenth of sol_create_program_address. That would also refuse an
    # address on the curve, but so does the signed call below.
    preimage = [
        Slice.of(SEED),
        Slice(input.data_address, 1),
        Slice(input.program_id_address, 32),
        Slice.of(b"ProgramDerivedAddress"),
    ]
    derived: Array[u8, Literal[32]] = [0] * 32
    syscalls.sol_sha256(address_of(preimage), len(preimage), address_of(derived))
    if account.key != bytes(derived):
        raise errors.InvalidArgument

    meta = AccountMeta(account.key_address, is_writable=True, is_signer=True)
    instruction = Instruction(
        program_id=address_of(SYSTEM_PROGRAM),
        accounts=address_of(meta),
        account_count=1,
        data=address_of(ALLOCATE_42_BYTES),
        data_length=len(ALLOCATE_42_BYTES),
    )
    info = AccountInfo.of(account)
    seeds = Slice(address_of(preimage), 2)
    syscalls.sol_invoke_signed_c(address_of(instruction), address_of(info), 1, address_of(seeds), 1)
