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
SHORT_TOTALS = ("ShortTermBorrowings",)
SHORT_KINDS = (
    ("CommercialPaper",),
    ("LinesOfCreditCurrent", "ShortTermBankLoansAndNotesPayable"),
    ("OtherShortTermBorrowings",),
)
WITH_MATURING = ("LongTermDebt", "LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities")
ALL_DEBT = (
    "DebtLongtermAndShorttermCombinedAmount",
    "DebtAndCapitalLeaseObligations",
    "ifrs-full:Borrowings",
)
CURRENT_DEBT = ("DebtCurrent", *MATURING_TOTALS, *(tag for kind in MATURING_KINDS for tag in kind), *SHORT_TOTALS)
DEBT = (
    *(*LONG_TOTALS, *WITH_MATURING, *ALL_DEBT, "DebtCurrent", *MATURING_TOTALS, *SHORT_TOTALS),
    *(tag for kind in LONG_KINDS + MATURING_KINDS + SHORT_KINDS for tag in kind),
)
FACE_VALUE = "DebtInstrumentCarryingAmount"
WITNESSES = (FACE_VALUE, "SecuredDebt", "UnsecuredDebt", "SeniorNotes", "NotesPayable", *WITH_MATURING, *ALL_DEBT)
BEYOND_DISCOUNT = 1.7  # a convertible's face value can be this far above its carrying amount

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
CONSULTED = ("EquitySecuritiesFvNi", *WITNESSES)


def debt(filed: Filed) -> Recipe | None:
    """The balance sheet's long-term debt plus what is due within a year, with nothing counted twice."""
    recipe = _borrowings(filed)
    if recipe and max(map(filed.amount, WITNESSES)) > BEYOND_DISCOUNT * recipe.value:
        return None  # the filing names more debt than these tags hold
    return None if recipe and _has_fallen_due_unseen(filed, recipe) else recipe


def _has_fallen_due_unseen(filed: Filed, recipe: Recipe) -> bool:
    """Whether long debt fell within a year as current liabilities rose by as much, with no current debt tagged."""
    long, current = recipe.plus[0], filed.get("LiabilitiesCurrent")
    if not current or filed.get(*CURRENT_DEBT) or long.tag.endswith(ALL_DEBT):
        return False
    for earlier in filed.books.tagged(long.tag):
        if earlier.known_at <= long.known_at and 0 < (long.end - earlier.end).days <= 371:
            before = filed.books.places("LiabilitiesCurrent", filed.unit).get((earlier.accession, earlier.end, None))
            fall = earlier.value - long.value
            if before and max(earlier.value, before.value) / 10 < fall < (current.value - before.value) / 0.8:
                return True
    return False


def _borrowings(filed: Filed) -> Recipe | None:
    long = _total_or_kinds(filed, LONG_TOTALS, LONG_KINDS)
    maturing = _total_or_kinds(filed, MATURING_TOTALS, MATURING_KINDS)
    short = _total_or_kinds(filed, SHORT_TOTALS, SHORT_KINDS)
    current, whole, with_maturing = filed.get("DebtCurrent"), filed.get(*ALL_DEBT), filed.get(*WITH_MATURING)
    if current and current.value < _sum(maturing) / 2:
        current = None  # less than its own part
    adds_up = bool(with_maturing and close_to(with_maturing.value, _sum(long + maturing), 0.01))
    if short and maturing and not current:
        is_total = short[0].tag.endswith(SHORT_TOTALS)
        if _sum(short) == _sum(maturing) or (is_total and close_to(_sum(short), _sum(maturing))):
            short = []  # one balance sheet line under two tags
        elif is_total and "Lease" in maturing[0].tag and close_to(_sum(short), _sum(maturing), 0.06) and not adds_up:
            return sum_of(whole)  # perhaps one line, with and without leases
    due = [current] if current else maturing + short
    if long:
        if with_maturing and with_maturing.value == _sum(long) and _is_face_value(filed, with_maturing.value):
            return sum_of(*long, current)  # its short paper is refinanced, and already counted as long term
        if with_maturing and not (current or maturing) and with_maturing.value > _sum(long):
            is_the_rest = close_to(_sum(short), with_maturing.value - _sum(long), 0.02)
            return sum_of(with_maturing, *([] if is_the_rest else short))
        if (_sum(long) and close_to(_sum(long), _sum(maturing), 1e-4) and not adds_up) or _is_one_of_many(filed, long):
            return sum_of(whole)
        return sum_of(whole) if whole and not due else sum_of(*long, *due)
    if whole:
        return sum_of(whole)
    if with_maturing and (current or maturing):
        return _with_or_without(filed, with_maturing, due)
    if with_maturing:
        return sum_of(with_maturing, *short)
    # Short debt alone is the whole only if the filing has no long debt at any date.
    return None if filed.mentions(*LONG_TOTALS, *WITH_MATURING) or _has_large_long_liabilities(filed) else sum_of(*due)


def _with_or_without(filed: Filed, long: Fact, due: list[Fact]) -> Recipe | None:
    """Filers use `LongTermDebt` both with and without its current part, so something else must say which."""
    face, both = filed.amount(FACE_VALUE), long.value + _sum(due)
    if _sum(due) <= long.value / 50 or (close_to(face, both, 0.03) and abs(face - both) < _sum(due) / 2):
        return sum_of(long, *due)
    return None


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
    return sum_of(*{fact.value: fact for fact in map(filed.get, UNCLASSIFIED) if fact}.values())


def _total_or_kinds(filed: Filed, totals: tuple[str, ...], kinds: tuple[tuple[str, ...], ...]) -> list[Fact]:
    total = filed.get(*totals)
    found = (next((filed.facts[tag] for tag in kind if tag in filed.facts), None) for kind in kinds)
    parts = {fact.value: fact for fact in found if fact}  # equal amounts are one line
    if total and max(parts, default=0) <= BEYOND_DISCOUNT * total.value:
        return [total]
    return list(parts.values())


def _sum(facts: list[Fact]) -> float:
    return sum(fact.value for fact in facts)


def _is_face_value(filed: Filed, total: float) -> bool:
    """Whether the debt note's own total leaves no room for anything beyond this amount."""
    return close_to(filed.amount(FACE_VALUE), total, 0.01)


def _is_one_of_many(filed: Filed, long: list[Fact]) -> bool:
    """A REIT's balance sheet has no current part and lists debt by kind, mostly under tags of its own."""
    return not filed.get(*LONG_TOTALS, "LiabilitiesCurrent") and _sum(long) < 0.7 * filed.amount("Liabilities")


def _has_large_long_liabilities(filed: Filed) -> bool:
    liabilities = filed.amount("Liabilities")
    return not liabilities or liabilities - filed.amount("LiabilitiesCurrent") > liabilities / 2
