import pytest
from solders.pubkey import Pubkey

from sbf.testing import InstructionError

PUBLISHER = Pubkey.from_string("Pub1isher1111111111111111111111111111111111")


@pytest.fixture
def feed(vm, client):
    vm.create_account(lamports=10**9, address=PUBLISHER)
    return client.create(feed=vm.new_address()).accounts.feed


def test_updates_come_in_order(client, feed):
    client.update(feed=feed, sequence=5, price=1234)
    with pytest.raises(InstructionError, match=r"^Stale"):
        client.update(feed=feed, sequence=5, price=1)
    assert client.fetch(feed) == {"sequence": 5, "price": 1234}


def test_the_whole_key_is_compared(client, feed):
    for position in range(32):
        key = bytearray(bytes(PUBLISHER))
        key[position] ^= 1
        with pytest.raises(InstructionError, match=r"^ConstraintAddress"):
            client.update(publisher=Pubkey(bytes(key)), feed=feed, sequence=1, price=1)
