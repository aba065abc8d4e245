"""Raw memory, accounts and syscalls.

Nothing here is checked. A wrong address is a VM fault or, worse, a wrong value.
"""

from sbf.markers import may_collide, may_repeat, untied
from sbf.unchecked.accounts import Account, Input, entrypoint
from sbf.unchecked.memory import (
    Address,
    address_of,
    cast,
    load,
    reserve,
    size_of,
    store,
    view,
    wrap,
)

__all__ = [
    "Account",
    "Address",
    "Input",
    "address_of",
    "cast",
    "entrypoint",
    "load",
    "may_collide",
    "may_repeat",
    "reserve",
    "size_of",
    "store",
    "untied",
    "view",
    "wrap",
]
