import pytest

from sbf.testing import InstructionError, signer

SOL = 10**9


@pytest.fixture
def members(vm):
    return [signer(vm.create_wallet()) for _ in range(3)]


@pytest.fixture
def config(vm, client, members):
    config = client.create(
        creator=vm.create_wallet(), threshold=2, remaining=members
    ).accounts.config
    client.deposit(depositor=vm.create_wallet(), config=config, amount=5 * SOL)
    return config


def test_two_of_three(vm, client, config, members):
    recipient = vm.new_address()
    client.execute(config=config, recipient=recipient, amount=SOL, remaining=members[1:])
    assert vm.account(recipient).lamports == SOL


def test_too_few_approvals(vm, client, config, members):
    for approvers, error in [
        ([members[0], signer(vm.create_wallet())], "TooFewApprovals"),
        ([members[0], members[0]], "ConstraintDuplicateMutableAccount"),
        ([members[0], members[1].pubkey], "AccountNotSigner"),
    ]:
        with pytest.raises(InstructionError, match=f"^{error}"):
            client.execute(config=config, recipient=vm.payer, amount=SOL, remaining=approvers)


def test_the_threshold_must_be_reachable(vm, client, members):
    for threshold in (0, 4):
        with pytest.raises(InstructionError, match=r"^BadThreshold"):
            client.create(creator=vm.create_wallet(), threshold=threshold, remaining=members)


def test_labels(client, config, members):
    creator = client.fetch(config).creator
    for label in ("trésorerie", "x" * 32, ""):
        client.set_label(creator=creator, label=label)
        stored = client.fetch(config)
        assert (stored.label, stored.members) == (label, [member.pubkey for member in members])
    with pytest.raises(InstructionError, match=r"^InstructionDidNotDeserialize"):
        client.set_label(creator=creator, label="x" * 33)
