"""The program's own upgrade authority, as the upgradeable loader records it."""

from typing import NamedTuple

from sbf import errors, pda
from sbf.accounts import Account, Signer, external_account
from sbf.intrinsics import account_of_type, this_program, validate_data
from sbf.markers import Marker
from sbf.pubkey import Pubkey
from sbf.scalars import u64

LOADER = Pubkey("BPFLoaderUpgradeab1e11111111111111111111111")


@external_account(LOADER, discriminator=(3).to_bytes(4, "little"))
class ProgramData(Account):
    """The account that holds this program's code, and no other program's."""

    _MARKERS = (Marker("program_data", seeds=(this_program,), program=LOADER),)

    slot: u64
    """Of the last deployment."""
    authority: Pubkey | None
    """None once the program is final."""

    def _check_rest(self) -> None:
        if self.key != pda.find_program_address((this_program(),), LOADER)[0]:
            raise errors.AccountNotProgramData
        validate_data(self, self.unchecked_data[len(self._tag) :], errors.AccountNotProgramData)


def upgrade_authority() -> Marker:
    """The signer may upgrade this program. The instruction also takes a `ProgramData`."""
    return Marker("upgrade_authority", IsUpgradeAuthority(), applies_to=Signer)


class IsUpgradeAuthority(NamedTuple):
    def enforce(self, signer: Signer) -> None:
        authority = account_of_type(ProgramData).authority
        if authority is None or authority != signer.key:
            raise errors.NotUpgradeAuthority
