"""Accounts keep their contents when a program is upgraded and they are migrated."""

import textwrap
from random import Random

import pytest

import sbf
from sbf.testing import VM, Client, InstructionError

HEADER = """\
from enum import Enum
from typing import Annotated, Literal
from sbf import *
from sbf import unchecked
from sbf.system import SystemProgram

program = Program("Team111111111111111111111111111111111111111")

@struct
class Point:
    x: i32
    y: u64

@struct
class Nowhere: ...

Place = Nowhere | Point
"""
FIELDS = """
    owner: Pubkey
    visits: u32
    name: String[Literal[20]]
    seat: Point
    tags: Vec[u16, Literal[4]]
    bump: u8
"""
FIRST = f"""{HEADER}
@program.account
class Member(Account):{FIELDS}
@program.instruction
def join(
    owner: Mut[Signer],
    member: Annotated[Mut[Member], seeds(b"member", "owner"), init(payer="owner")],
    system_program: SystemProgram,
    visits: u32, name: str, tags: Vec[u16, Literal[4]],
) -> None:
    member.owner, member.visits, member.name = owner.key, visits, name
    member.seat, member.tags = Point(-visits // 2, visits * 3), copy(tags)
"""
LATER = """
@program.instruction
def upgrade(
    owner: Mut[Signer],
    member: Annotated[
        Mut[Member], seeds(b"member", "owner"), has_one("owner"), migrate(payer="owner")],
    system_program: SystemProgram,
    credit: u64,
) -> None:
    pass

@program.instruction
def read(member: Annotated[Member, unchecked.untied("any")]) -> u64:
    return member.visits + member.seat.y

@program.instruction
def read_rest(rest: Remaining) -> u64:
    return rest[0].load(Member).visits
"""
SECOND_FIELDS = FIELDS.replace("visits: u32", "credit: u64\n    visits: u64")
SECOND = f"""{HEADER}
class MemberV1(Account):{FIELDS}
@program.account(version=2, earlier={{1: MemberV1}})
class Member(Account):{SECOND_FIELDS}
@program.migration
def add_credit(old: MemberV1, credit: u64) -> Member:
    return Member(credit=credit, visits=old.visits)
{LATER}"""
THIRD = f"""{HEADER}
class MemberV1(Account):{FIELDS}
class MemberV2(Account):{SECOND_FIELDS}
@program.account(version=3, earlier={{1: MemberV1, 2: MemberV2}})
class Member(Account):
    bump: u8
    owner: Pubkey
    title: String[Literal[30]]
    labels: Vec[u16, Literal[9]]
    friend: Pubkey | None
    seat: Point
    visits: u64
    credit: u64

@program.migration
def add_credit(old: MemberV1, credit: u64) -> MemberV2:
    return MemberV2(credit=credit, visits=old.visits)

@program.migration
def add_friend(old: MemberV2) -> Member:
    if len(old.tags) == 0:
        return Member(title=old.name, labels=[7], friend=None)
    return Member(title="Dr " + old.name, labels=old.tags, friend=old.owner)
{LATER}"""
PEOPLE = [(0, "", []), (2**32 - 1, "é" * 10, [1, 2, 3, 65535]), (7, "Ann", [9])]


@pytest.fixture
def write(tmp_path):
    def run(text, name="club"):
        (tmp_path / f"{name}.py").write_text(text)
        return tmp_path / f"{name}.py"

    return run


def error_of(call, **values):
    with pytest.raises(InstructionError) as caught:
        call(**values)
    return caught.value.name


@pytest.mark.parametrize("opt", ["0", "2"])
def test_a_populated_program_is_upgraded_through_the_loader(vm, write, opt):
    rent = vm.svm.minimum_balance_for_rent_exemption
    first = Client(vm, write(FIRST, "first"), opt=opt)
    members = {}
    for visits, name, tags in PEOPLE * 2:
        owner = vm.create_wallet()
        member = first.join(owner=owner, visits=visits, name=name, tags=tags).accounts.member
        members[member] = first.fetch(member)
    depositor = next(iter(members))
    held = vm.account(depositor)
    vm.create_account(
        held.data, owner=held.owner, lamports=held.lamports + 10**9, address=depositor
    )

    second = first.upgraded(write(SECOND, "second"), opt=opt)
    for member, stored in members.items():
        assert error_of(second.read, member=member) == "AccountNotMigrated"
        assert error_of(second.read_rest, remaining=[member]) == "AccountNotMigrated"
        assert second.fetch(member) == stored
    for member, stored in list(members.items())[: len(PEOPLE)]:
        assert error_of(second.upgrade, owner=vm.create_wallet(), member=member, credit=1) == (
            "ConstraintSeeds"
        )
        for credit in 5, 6:  # The second call finds nothing to do.
            second.upgrade(owner=stored.owner, credit=credit)
        assert second.fetch(member) == stored | {"credit": 5}
        assert second.read(member=member).value == stored.visits * 4
        account = vm.account(member)
        assert account.lamports == rent(len(account.data)) + 10**9 * (member == depositor)

    # Half of the accounts are one version behind now, and half are two.
    third = second.upgraded(write(THIRD, "third"), opt=opt)
    for number, (member, stored) in enumerate(members.items()):
        assert error_of(third.read, member=member) == "AccountNotMigrated"
        third.upgrade(owner=stored.owner, credit=8)
        kept = {name: stored[name] for name in ("bump", "owner", "seat", "visits")}
        assert third.fetch(member) == kept | {
            "credit": 5 if number < len(PEOPLE) else 8,
            "title": "Dr " * bool(stored.tags) + stored.name,
            "labels": stored.tags or [7],
            "friend": stored.owner if stored.tags else None,
        }


def test_dropping_a_version_renumbers_no_other(vm, write):
    full = Client(vm, write(THIRD, "full"))
    fields = {"owner": vm.payer, "visits": 1, "name": "", "seat": {"x": 0, "y": 2}, "tags": []}
    data = store(full, "MemberV1", fields | {"bump": 0}, length=200)
    stale = vm.create_account(data, owner=full.address)
    start, end = THIRD.index("@program.migration"), THIRD.rindex("@program.migration")
    pruned = full.upgraded(write((THIRD[:start] + THIRD[end:]).replace("1: MemberV1, ", "")))
    assert pruned.idl["accounts"] == full.idl["accounts"][1:]
    assert error_of(pruned.read, member=stale) == "AccountDiscriminatorMismatch"
    assert error_of(pruned.upgrade, owner=vm.payer, member=stale, credit=0) == (
        "AccountDiscriminatorMismatch"
    )


def versions(old, new, given, constraint="migrate", name=""):
    """A pair of classes, given as lists of fields, and the instruction that migrates them."""
    optional = " | None" * (constraint != "migrate")
    return f"""
class Old{name}(Account):
{textwrap.indent(chr(10).join(old), "    ")}
@program.account(version=2, earlier={{1: Old{name}}})
class New{name}(Account):
{textwrap.indent(chr(10).join(new), "    ")}
@program.migration
def convert{name}(old: Old{name}) -> New{name}:
    return New{name}({given})
@program.instruction
def run{name}(
    payer: Mut[Signer],
    it: Annotated[Mut[New{name}]{optional}, unchecked.untied("any"), {constraint}(payer="payer")],
    system_program: SystemProgram,
) -> bool:
    return it is not None
"""


def store(client, name, value, length=0, extra=b""):
    """An account of this class, padded to `length` bytes of fields."""
    (entry,) = (entry for entry in client.idl["accounts"] if entry["name"] == name)
    data = client.codec.encode({"defined": {"name": name}}, value).ljust(length, b"\0")
    return bytes(entry["discriminator"]) + data + extra


class Spelled(dict):
    """A variant, as the client takes it and as a kernel makes it."""

    def __repr__(self):
        ((name, fields),) = self.items()
        return f"{name}({', '.join(map(str, fields.values()))})"


# An annotation, its greatest size, and what makes a value.
KINDS = [
    ("u8", 1, lambda r: r.randrange(256)),
    ("i128", 16, lambda r: r.randrange(-(2**127), 2**127)),
    ("Array[u16, Literal[20]]", 40, lambda r: [r.randrange(2**16) for _ in range(20)]),
    ("String[Literal[9]]", 13, lambda r: "abcdefghi"[r.randrange(10) :]),
    ("Vec[u32, Literal[5]]", 24, lambda r: [r.randrange(2**32) for _ in range(r.randrange(6))]),
    ("Place", 13, lambda r: r.choice((Spelled(Nowhere={}), Spelled(Point={"x": -1, "y": 2})))),
    (
        "Vec[String[Literal[2]], Literal[2]]",
        16,
        lambda r: r.sample(["", "a", "bc"], r.randrange(3)),
    ),
    ("u64 | None", 9, lambda r: r.choice((None, r.randrange(2**64)))),
]


@pytest.mark.parametrize("opt", ["0", "2"])
def test_random_changes_of_layout(write, fuzz_scale, opt):
    for seed in range(fuzz_scale):
        random, source, cases = Random(f"{opt} {seed}"), HEADER, []
        for number in range(6):
            old = {f"a{i}": random.choice(KINDS) for i in range(random.randint(1, 7))}
            new = [(name, kind) for name, kind in old.items() if random.random() < 0.8]
            if number % 2:
                random.shuffle(new)
            given = {}
            for name in map("b{}".format, range(random.randint(1, 3))):
                new.insert(random.randint(0, len(new)), (name, kind := random.choice(KINDS)))
                given[name] = kind[2](random)
            source += versions(
                *([f"{name}: {kind[0]}" for name, kind in each] for each in (old.items(), new)),
                ", ".join(f"{name}={value!r}" for name, value in given.items()),
                name=number,
            )
            cases.append((old, dict(new), given))
        vm = VM(random.choice(("mainnet", "all")))
        client = Client(vm, write(source), opt=opt)
        for number, (old, new, given) in list(enumerate(cases)) * 8:
            values = {name: kind[2](random) for name, kind in old.items()}
            old_size, new_size = (sum(kind[1] for kind in each.values()) for each in (old, new))
            # Another compiler may have left no room, and an author may keep more after the fields.
            length, extra = random.choice([(0, b""), (old_size, b""), (old_size, b"more")])
            data = store(client, f"Old{number}", values, length, extra)
            address = vm.create_account(data, owner=client.address)
            client.call(f"run{number}", payer=vm.payer, it=address)
            expected = {name: (values | given)[name] for name in new}
            assert vm.account(address).data == store(
                client, f"New{number}", expected, new_size, extra
            )


def test_a_large_table_grows_in_steps(vm, write):
    table = "rows: Array[u64, Literal[9000]]"
    new = ["first: u8", "more: Vec[u64, Literal[3000]]", table]
    client = Client(
        vm, write(HEADER + versions([table], new, "first=1, more=[]", "migrate_in_steps"))
    )
    rows = list(range(9000))
    address = vm.create_account(store(client, "Old", {"rows": rows}), owner=client.address)
    done = [client.run(payer=vm.payer, it=address).value for _ in range(4)]
    assert done == [False, False, True, True]
    assert client.fetch(address) == {"first": 1, "more": [], "rows": rows}

    in_use = store(client, "Old", {"rows": rows}, extra=b"\0\0\1")
    address = vm.create_account(in_use, owner=client.address)
    assert error_of(client.run, payer=vm.payer, it=address) == "ConstraintZero"


def test_only_a_valid_earlier_version_is_migrated(vm, write):
    client = Client(
        vm, write(HEADER + versions(["a: bool", "b: u64"], ["a: bool", "b: u8"], "b=old.b"))
    )
    good = store(client, "Old", {"a": True, "b": 255})
    for data, owner, error in [
        (good, vm.new_address(), "AccountOwnedByWrongProgram"),
        (b"x" + good[1:], client.address, "AccountDiscriminatorMismatch"),
        (good[:7], client.address, "AccountDiscriminatorNotFound"),
        (good[:-1], client.address, "AccountDidNotDeserialize"),
        (good[:8] + b"\2" + good[9:], client.address, "AccountDidNotDeserialize"),
        (good[:-1] + b"\1", client.address, "OverflowError"),
    ]:
        assert (
            error_of(client.run, payer=vm.payer, it=vm.create_account(data, owner=owner)) == error
        )
    address = vm.create_account(good, owner=client.address)
    lamports = vm.account(address).lamports
    client.run(payer=vm.payer, it=address)
    assert (vm.account(address).data[8:], vm.account(address).lamports) == (b"\1\xff", lamports)


ALIGNED = HEADER + versions(
    ["a: u8", "b: u128"], ["c: u16", "a: u8", "b: u128", "d: u8"], "c=7, d=old.a"
).replace("(Account)", '(Account, layout="c")')


def test_a_migration_to_a_c_layout_passes_mypy(tool, write):
    process = tool("python", "-m", "mypy", "--strict", "--follow-imports=silent", write(ALIGNED))
    assert process.returncode == 0, process.stdout


def test_c_layouts(vm, write):
    client = Client(vm, write(ALIGNED))
    address = vm.create_account(store(client, "Old", {"a": 1, "b": 2**127}), owner=client.address)
    client.run(payer=vm.payer, it=address)
    assert vm.account(address).data[8:] == bytes([7, 0, 1, *[0] * 20, 128, 1, *[0] * 7])


PAIR = versions(["a: u8", "p: Point"], ["a: u16", "p: Point", "b: u8"], "a=old.a, b=1")
CALL = "return New(a=old.a, b=1)"


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (", b=1", "", "'New' needs a value for 'b'"),
        ("a=old.a, ", "", "'New' needs a value for 'a'"),
        ("b=1", "b=1, c=2", "takes no argument named 'c'"),
        ("a=old.a", "old.a", "give each new field by name"),
        (CALL, f"New(a=1, b=1)\n    {CALL}", "may have been"),
        (CALL, "new = New(a=1, b=1)\n    new.b = old.a\n    return new", "may have been"),
        ("@program.migration\n", "", "nothing says how to migrate a 'Old'"),
        (', migrate(payer="payer")', "", "no instruction migrates a 'Old'"),
        ("Mut[New]", "New", "a migrated account is changed"),
        ("Mut[New]", "Mut[Old]", "this class has no earlier versions"),
        ("-> New:", "-> Old:", "the migration of 'Old' returns 'New'"),
        ("(old: Old)", "(old: Point)", "first parameter is a class listed"),
        ("(old: Old)", "(old: Old, n: u8)", "'n' is not a parameter of 'run'"),
        ("(old: Old)", "(old: Old, it: New)", "'it' is not migrated yet"),
        ("class Old", "@program.account\nclass Old", "remove @program.account from 'Old'"),
        ("2, earlier={1: Old}", "3, earlier={1: Old, 2: Old}", "each earlier class once"),
        ("{1: Old}", "[Old]", "number each version"),
        ("{1: Old}", "{0: Old}", "a whole number, from 1"),
        ("version=2, ", "", "write version=2"),
        ("version=2", "discriminator=b'1', version=2", "which discriminator 'Old' was deployed"),
        ("earlier={1: Old}", "discriminator=b'1'", "only chooses the default discriminator"),
        ("    b: u8", "    b: Array[u8, Literal[10241]]", "use migrate_in_steps"),
    ],
)
def test_refused(write, before, after, message):
    with pytest.raises(sbf.CompileError, match=rf"club.py:\d+:\d+: error: .*({message})"):
        sbf.compile(write(HEADER + PAIR.replace(before, after)), emit="kernel")
