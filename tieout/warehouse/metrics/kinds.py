"""Whether a company is a bank, an insurer or a REIT, and so which metrics mean anything for it."""

from tieout.core.clock import DAY, Instant
from tieout.core.dossier import CompanyKind
from tieout.warehouse.metrics.filed import FactIndex

BANKS = ("6021", "6022", "6029", "6035", "6036")
INSURERS = ("6311", "6321", "6331", "6351", "6361", "6399")  # not health plans, which report like any firm
REITS = ("6798",)
BANK_TAGS = ("RevenuesNetOfInterestExpense", "NoninterestExpense")
RECENT = 500 * DAY


def kind_of(sic: str, index: FactIndex, instant: Instant) -> CompanyKind:
    """By industry code. Other finance codes mix lenders with ordinary firms, so their statements decide."""
    if sic in BANKS:
        return "bank"
    if sic in INSURERS:
        return "insurer"
    if sic in REITS:
        return "reit"
    if sic and not sic.startswith("6"):
        return "general"

    def files(tag: str) -> bool:
        return any(instant - RECENT < fact.known_at <= instant for fact in index.tagged(tag))

    if files("AssetsCurrent"):
        return "general"
    return "bank" if any(map(files, BANK_TAGS)) else "insurer" if files("PremiumsEarnedNet") else "general"
