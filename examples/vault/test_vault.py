import pytest

from sbf.testing import InstructionError

SOL = 10**9


def test_deposit_and_withdraw(vm, client):
    user = vm.create_wallet(10 * SOL)
    vault = client.deposit(user=user, amount=3 * SOL).accounts.vault
    client.withdraw(user=user, amount=SOL)
    assert (vm.account(user).lamports, vm.account(vault).lamports) == (8 * SOL, 2 * SOL)
    with pytest.raises(InstructionError, match=r"^InsufficientFunds"):
        client.withdraw(user=user, amount=2 * SOL + 1)


def test_only_the_depositor_withdraws(vm, client):
    vault = client.deposit(user=vm.create_wallet(), amount=SOL).accounts.vault
    with pytest.raises(InstructionError, match=r"^ConstraintSeeds"):
        client.withdraw(user=vm.create_wallet(), vault=vault, amount=SOL)
