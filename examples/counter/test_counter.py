import pytest

from sbf.testing import InstructionError


@pytest.fixture
def alice(vm):
    return vm.create_wallet()


@pytest.fixture
def counter(client, alice):
    return client.create(authority=alice).accounts.counter


def test_counting(client, alice, counter):
    client.increment(authority=alice, counter=counter, step=2)
    receipt = client.increment(authority=alice, counter=counter, step=3)
    assert receipt.value == client.fetch(counter).count == 5
    assert receipt.events == [{"count": 5}]


def test_refusals(vm, client, alice, counter):
    with pytest.raises(InstructionError, match=r"^ZeroStep"):
        client.increment(authority=alice, counter=counter, step=0)
    with pytest.raises(InstructionError, match=r"^ConstraintHasOne"):
        client.increment(authority=vm.create_wallet(), counter=counter, step=1)
    client.increment(authority=alice, counter=counter, step=2**64 - 1)
    with pytest.raises(InstructionError, match=r"^OverflowError"):
        client.increment(authority=alice, counter=counter, step=1)


def test_closing_returns_the_rent(vm, client, alice, counter):
    total = vm.account(alice).lamports + vm.account(counter).lamports
    client.close(authority=alice, counter=counter)
    assert vm.account(alice).lamports == total
    assert client.fetch(client.create(authority=alice).accounts.counter).count == 0
