"""Runs the matched side on the host and the replacement in the VM, and compares them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from solders.pubkey import Pubkey

from sbf import _native
from sbf.rules.cases import draw_records
from sbf.rules.instances import Counterexample, Field, Instance, Rule
from sbf.testing import VM, writable

_DEFINED, _UNDEFINED, _TRAPPED = range(3)
_UNITS_PER_CASE = 200_000

_KEEP_NANS = ("fneg", "fabs", "copysign", "select", "freeze", "load", "store", "element", "xchg")
"""The endings of the ops that only move bits. Any other may give any NaN."""
_TAKE_EITHER_ZERO = ("minnum", "maxnum", "fmin", "fmax")
"""These may also give either operand where one is a signalling NaN."""


class NotBuiltError(Exception):
    """The compiler has reported why a side cannot be run."""


@dataclass
class Runs:
    cases: int = 0
    counterexample: Counterexample | None = None


class Runner:
    def __init__(self, checker: _native.RuleChecker) -> None:
        self._checker = checker
        self._vm = VM()
        self._account = self._vm.new_address()

    def run(self, rule: Rule, count: int) -> Runs:
        """Tries `count` cases of each instance of the rule that was examined last."""
        runs = Runs()
        programs: dict[int, Pubkey] = {}
        for instance in rule.instances:
            if instance.not_run:
                continue
            if instance.program not in programs:
                program = self._checker.build_program(instance.program)
                if program is None:
                    raise NotBuiltError
                programs[instance.program] = self._vm.load(program)
            cases = self._run_on_host(instance, draw_records(instance, rule.numbers, count))
            runs.cases += len(cases)
            for record, problem in self._compare(programs[instance.program], instance, cases):
                runs.counterexample = Counterexample(instance, problem, _show(instance, record))
                return runs
        return runs

    def _run_on_host(self, instance: Instance, records: list[bytes]) -> list[tuple[bytes, bytes]]:
        """Pairs each record on which the matched side is defined with what becomes of it."""
        records = [record for record in records if not _is_open(instance, record)]
        after = self._checker.run_on_host(instance.number, b"".join(records))
        if after is None:
            raise NotBuiltError
        pairs = zip(records, _split(after, instance.size), strict=True)
        return [(record, expected) for record, expected in pairs if expected[0] != _UNDEFINED]

    def _run_in_vm(self, program: Pubkey, instance: Instance, records: bytes) -> bytes | str:
        """What becomes of the records, or why the VM stopped."""
        self._vm.create_account(records, owner=program, address=self._account)
        self._vm.set_limits(compute_units=_UNITS_PER_CASE * (len(records) // instance.size))
        data = instance.number.to_bytes(8, "little")
        outcome = self._vm.invoke(program, data, [writable(self._account)])
        if not outcome.ok:
            return str(outcome.fault or outcome.error)
        return self._vm.account(self._account).data

    def _compare(
        self, program: Pubkey, instance: Instance, cases: list[tuple[bytes, bytes]]
    ) -> Iterator[tuple[bytes, str]]:
        if not cases:
            return
        after = self._run_in_vm(program, instance, b"".join(record for record, _ in cases))
        for index, (record, expected) in enumerate(cases):
            # A fault takes all the results with it.
            if isinstance(after, str):
                actual = self._run_in_vm(program, instance, record)
            else:
                actual = after[index * instance.size : (index + 1) * instance.size]
            if problem := _find_difference(instance, expected, actual):
                yield record, problem


def _split(records: bytes, size: int) -> list[bytes]:
    return [records[start : start + size] for start in range(0, len(records), size)]


def _is_nan(field: Field, lane: int) -> bool:
    sign = 1 << field.bits - 1
    return field.precision > 0 and lane % sign > sign - (1 << field.precision - 1)


def _is_open(instance: Instance, record: bytes) -> bool:
    """Whether LLVM leaves open if a NaN or a number is chosen."""
    return instance.op.endswith(_TAKE_EITHER_ZERO) and any(
        _is_nan(field, lane) and not lane >> field.precision - 2 & 1
        for field in instance.inputs
        for lane in field.split(field.read(record))
    )


def _are_alike(instance: Instance, field: Field, expected: int, actual: int) -> bool:
    if not field.precision or instance.op.endswith(_KEEP_NANS):
        return expected == actual
    either_zero = instance.op.endswith(_TAKE_EITHER_ZERO)
    return all(
        left == right
        or (_is_nan(field, left) and _is_nan(field, right))
        or (either_zero and left | right == 1 << field.bits - 1)
        for left, right in zip(field.split(expected), field.split(actual), strict=True)
    )


def _find_difference(instance: Instance, expected: bytes, actual: bytes | str) -> str | None:
    if expected[0] == _TRAPPED:
        return None if isinstance(actual, str) else "the match traps and the replacement does not"
    if isinstance(actual, str):
        return f"the replacement stops the VM: {actual}"
    if expected == actual:
        return None
    for field in instance.outputs:
        left, right = field.read(expected), field.read(actual)
        if not _are_alike(instance, field, left, right):
            return (
                f"{field.name} is {field.show(left)} on the host and {field.show(right)} in the VM"
            )
    start = instance.memory
    if instance.op.startswith("llvm.atomicrmw f"):
        return _find_difference_in_update(instance, expected, actual)
    for index, (left, right) in enumerate(zip(expected[start:], actual[start:], strict=True)):
        if left != right:
            return f"byte {index} of memory is {left} on the host and {right} in the VM"
    return None


def _find_difference_in_update(instance: Instance, expected: bytes, actual: bytes) -> str | None:
    """Compares what an atomic update has stored as the float that it is."""
    stored = replace(instance.outputs[0], offset=instance.inputs[0].read(expected))
    left, right = stored.read(expected), stored.read(actual)
    if _are_alike(instance, stored, left, right):
        return None
    return f"the host stores {stored.show(left)} and the VM {stored.show(right)}"


def _show(instance: Instance, record: bytes) -> list[str]:
    return [
        f"{field.name} = byte {field.read(record) - instance.memory} of memory"
        if field.is_address
        else f"{field.name} = {field.show(field.shaped(field.read(record)))}"
        for field in instance.inputs
    ]
