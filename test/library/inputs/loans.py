from typing import Annotated, Literal

from sbf import Account, Array, Mut, Program, Signer, init, seeds, u8
from sbf.fixed import I80F48, Bps, Round, Wad, divide
from sbf.system import SystemProgram

program = Program("Fixed11111111111111111111111111111111111111")
CASES = 10
CURVE = (Wad(0), Wad("0.25"), Wad("7.5"))


@program.instruction
def compute(a: I80F48, b: Wad, rounding: Round, which: u8) -> I80F48:
    match which:
        case 0:
            return a.mul(b, rounding)
        case 1:
            return a.div(b - Wad("0.5"), rounding)
        case 2:
            return abs(a).sqrt(rounding)
        case 3:
            return 3 * a - I80F48(a.to_int(rounding)) + 1
        case 4:
            return min(-a, b.to(I80F48, rounding), I80F48("2.5"))
        case 5:
            return I80F48.ratio(b.raw % 1000, 900, rounding).pow(b.raw % 77, rounding)
        case 6:
            return I80F48(divide(b, a, rounding) % 1000) if a else 2 - a
        case 7:
            return I80F48((a < b) + 2 * (a <= 0) + 4 * (b == Wad("0.5")) + 8 * (b != a))
        case 8:
            return sum((a * n for n in range(b.raw % 5)), I80F48(1))
        case _:
            return CURVE[b.raw % 3].to(I80F48, rounding)


@program.account
class Loan(Account):
    debt: Wad
    rates: Array[Bps, Literal[2]]


TheLoan = Annotated[Mut[Loan], seeds(b"loan")]


@program.instruction
def lend(
    payer: Mut[Signer], loan: Annotated[TheLoan, init(payer="payer")], system_program: SystemProgram
) -> None:
    loan.rates = [Bps("0.03"), Bps.from_raw(1)]
    loan.debt += Wad(100).mul(1 + loan.rates[0], Round.UP)


@program.instruction
def settle(loan: TheLoan, paid: Wad, lent: Wad) -> None:
    loan.debt = loan.debt - paid + lent
