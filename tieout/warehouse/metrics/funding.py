"""Debt and marketable securities, which no filer gives under one tag."""

from tieout.warehouse.metrics.filed import Filed, Recipe, close_to, sum_of
from tieout.warehouse.store.rows import Fact

LONG_TOTALS = ("LongTermDebtNoncurrent", "LongTermDebtAndCapitalLeaseObligations")
LONG_KINDS = (
    ("ConvertibleDebtNoncurrent", "ConvertibleLongTermNotesPayable"),
    ("SeniorLongTermNotes", "LongTermNotesPayable", "LongTermNotesAndLoans", "UnsecuredLongTermDebt"),
    ("SecuredLongTermDebt", "LongTermLoansPayable"),
    ("LongTermLineOfCredit",),
)
MATURING_TOTALS = ("LongTermDebtCurrent", "LongTermDebtAndCapitalLeaseObligationsCurrent")
MATURING_KINDS = (
    ("ConvertibleDebtCurrent", "ConvertibleNotesPayableCurrent"),
    ("SeniorNotesCurrent", "NotesPayableCurrent", "UnsecuredDebtCurrent"),
    ("SecuredDebtCurrent", "LoansPayableCurrent"),
)
SHORT = ("ShortTermBorrowings", "CommercialPaper", "LinesOfCreditCurrent", "OtherShortTermBorrowings")
WITH_MATURING = ("LongTermDebt", "LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities")
ALL_DEBT = (
    "DebtLongtermAndShorttermCombinedAmount",
    "DebtAndCapitalLeaseObligations",
    "ifrs-full:Borrowings",
)
DEBT = (
    *(*LONG_TOTALS, *WITH_MATURING, *ALL_DEBT, "DebtCurrent", *MATURING_TOTALS, *SHORT),
    *(tag for kind in LONG_KINDS + MATURING_KINDS for tag in kind),
)

ALL_CURRENT = ("ShortTermInvestments", "MarketableSecuritiesCurrent", "AvailableForSaleSecuritiesCurrent")
CURRENT_BONDS = (
    *("DebtSecuritiesCurrent", "AvailableForSaleSecuritiesDebtSecuritiesCurrent"),
    *("DebtSecuritiesAvailableForSaleExcludingAccruedInterestCurrent", "HeldToMaturitySecuritiesCurrent"),
)
LONG_SECURITIES = (
    *("MarketableSecuritiesNoncurrent", "AvailableForSaleSecuritiesDebtSecuritiesNoncurrent"),
    *(
        "AvailableForSaleSecuritiesNoncurrent",
        "DebtSecuritiesAvailableForSaleExcludingAccruedInterestNoncurrent",
    ),
)
UNCLASSIFIED = ("MarketableSecurities", "OtherShortTermInvestments")
SECURITIES = (*ALL_CURRENT, *CURRENT_BONDS, *LONG_SECURITIES, *UNCLASSIFIED)
CONSULTED = ("EquitySecuritiesFvNi", "DebtInstrumentCarryingAmount")


def debt(filed: Filed) -> Recipe | None:
    """The balance sheet's long-term debt plus what is due within a year, with nothing counted twice."""
    long = _total_or_kinds(filed, LONG_TOTALS, LONG_KINDS)
    maturing = _total_or_kinds(filed, MATURING_TOTALS, MATURING_KINDS)
    short, current = filed.get(*SHORT), filed.get("DebtCurrent")
    whole, with_maturing = filed.get(*ALL_DEBT), filed.get(*WITH_MATURING)
    if short and maturing and close_to(short.value, _sum(maturing)):
        short = None  # one balance sheet line under two tags
    due = [current] if current else [*maturing, short]
    if long:
        if with_maturing and with_maturing.value == _sum(long) and _is_face_value(filed, with_maturing):
            return sum_of(*long, current)  # its short paper is refinanced, and already counted as long term
        if with_maturing and not (current or maturing) and with_maturing.value > _sum(long):
            return sum_of(with_maturing, None if short and _is_the_rest(short, with_maturing, long) else short)
        return sum_of(whole) if whole and not any(due) else sum_of(*long, *due)
    if whole:
        return sum_of(whole)
    if with_maturing and (current or maturing):
        return None  # filers use this tag both with and without the current part, and nothing says which
    if with_maturing:
        return sum_of(with_maturing, short)
    # Short debt alone is the whole only if the filing has no long debt at any date.
    return None if filed.mentions(*LONG_TOTALS, *WITH_MATURING) or _has_large_long_liabilities(filed) else sum_of(*due)


def securities(filed: Filed) -> Recipe | None:
    long = filed.get(*LONG_SECURITIES)
    if current := filed.get(*ALL_CURRENT):
        return sum_of(current, long)
    if bonds := filed.get(*CURRENT_BONDS):
        shares = filed.get("EquitySecuritiesFvNi")
        named = ("CashAndCashEquivalentsAtCarryingValue", "AccountsReceivableNetCurrent", "InventoryNet")
        room = filed.amount("AssetsCurrent") - bonds.value - sum(map(filed.amount, named))
        # Listed shares count only where they plainly fill most of the rest of current assets.
        return sum_of(bonds, shares if shares and room / 2 < shares.value <= room else None, long)
    return sum_of(filed.get(*UNCLASSIFIED))


def _total_or_kinds(filed: Filed, totals: tuple[str, ...], kinds: tuple[tuple[str, ...], ...]) -> list[Fact]:
    if total := filed.get(*totals):
        return [total]
    parts = {fact.value: fact for kind in kinds if (fact := filed.get(*kind))}  # equal amounts are one line
    return list(parts.values())


def _sum(facts: list[Fact]) -> float:
    return sum(fact.value for fact in facts)


def _is_the_rest(short: Fact, whole: Fact, long: list[Fact]) -> bool:
    return close_to(short.value, whole.value - _sum(long), 0.02)


def _is_face_value(filed: Filed, total: Fact) -> bool:
    """Whether the debt note's own total leaves no room for anything beyond this amount."""
    face = filed.amount("DebtInstrumentCarryingAmount")
    return close_to(face, total.value, 0.01)


def _has_large_long_liabilities(filed: Filed) -> bool:
    liabilities = filed.amount("Liabilities")
    return not liabilities or liabilities - filed.amount("LiabilitiesCurrent") > liabilities / 2
