"""What a company files and when, with each report's facts as they stood on its day."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from tieout.core.clock import Instant, at
from tieout.demo.days import LAST_DAY, session_before, session_from
from tieout.demo.ledger import Quarter, diluted_shares, thousands
from tieout.demo.prices import Listing
from tieout.demo.profiles import CONTRACT_REVENUE, Profile

OTHER_NEWS = ("5.02", "5.07", "7.01,9.01", "8.01")
SHARE_TAGS = (
    "WeightedAverageNumberOfSharesOutstandingBasic",
    "WeightedAverageNumberOfDilutedSharesOutstanding",
)
EPS_TAGS = ("EarningsPerShareBasic", "EarningsPerShareDiluted")
PUBLIC_SHARE = 0.93


class Fact(NamedTuple):
    tag: str  # with its taxonomy, as in us-gaap:Assets
    unit: str
    start: date | None
    end: date
    value: float


@dataclass(frozen=True)
class Filing:
    form: str
    filed: date
    accepted: Instant
    report_date: date
    items: str = ""
    quarter: Quarter | None = None  # the one that a report or an earnings release covers
    accession: str = ""
    facts: tuple[Fact, ...] = ()


def schedule(profile: Profile, quarters: Sequence[Quarter], random: Random) -> list[Filing]:
    """Every filing from the listing to the last day, oldest first and still without facts."""

    def filing(form: str, day: date, hour: int, items: str = "", quarter: Quarter | None = None) -> Filing:
        # EDGAR dates an evening filing on the next business day.
        late = form == "10-K" and profile.files_late_in_the_day
        sent_on, hour = (session_before(day), 19) if late else (day, hour)
        accepted = at(sent_on, hour, random.randrange(5, 29), random.randrange(60))
        return Filing(form, day, accepted, quarter.end if quarter and form != "8-K" else day, items, quarter)

    filings = []
    for quarter in quarters:
        annual = quarter.number == 4
        released = session_from(quarter.end, random.randrange(24, 31) + 7 * annual)
        filings.append(filing("8-K", released, 16, "2.02,9.01", quarter))
        reported = session_from(released, 14 if annual else random.randrange(2, 6))
        filings.append(filing("10-K" if annual else "10-Q", reported, 17, quarter=quarter))
        if random.random() < 0.4:
            day = session_from(reported, random.randrange(7, 40))
            filings.append(filing("8-K", day, 8, random.choice(OTHER_NEWS)))
        if (error := profile.restatement) and annual and quarter.fiscal_year == error.fiscal_year:
            filings.append(filing("8-K", error.announced, 8, "4.02"))
            filings.append(filing("10-K/A", error.filed, 16, quarter=quarter))
    if update := profile.unit_sales_update:
        filings.append(Filing("8-K", update, at(update, 9), update, "2.02,9.01"))
    public = sorted((f for f in filings if profile.listed <= f.filed <= LAST_DAY), key=lambda f: f.accepted)
    return [
        replace(filing, accession=f"{profile.cik:010d}-{filing.filed:%y}-{number:06d}")
        for number, filing in enumerate(public, 1)
    ]


def stated(profile: Profile, quarters: Sequence[Quarter], day: date) -> dict[str, float]:
    """Every line for a run of quarters, as a filing on this day would give it. Revenue is `Revenues`."""
    lines: dict[str, float] = dict(quarters[-1].balances)
    for quarter in quarters:
        for tag, amount in (quarter.income | quarter.cash_flow).items():
            lines[tag] = lines.get(tag, 0) + amount
    if profile.restatement and day < profile.restatement.filed:
        for quarter in quarters:
            for tag, excess in quarter.overstated.items():
                if tag in quarter.income or quarter is quarters[-1]:
                    lines[tag] += excess
    profit = int(lines["NetIncomeLoss"])
    basic = thousands(sum(quarter.basic_shares for quarter in quarters) / len(quarters))
    for share_tag, eps_tag, shares in zip(SHARE_TAGS, EPS_TAGS, (basic, diluted_shares(basic, profit)), strict=True):
        lines[share_tag] = shares * profile.split_factor(day)
        lines[eps_tag] = round(profit / lines[share_tag], 2)
    return lines


def with_facts(filing: Filing, profile: Profile, quarters: Sequence[Quarter], listing: Listing) -> Filing:
    if filing.form == "8-K" or filing.quarter is None:
        return filing
    index = quarters.index(filing.quarter)
    facts = [
        *_cover(filing, profile, quarters, index, listing),
        *_statements(filing, profile, quarters, index),
    ]
    return replace(filing, facts=tuple(dict.fromkeys(facts)))


def _cover(
    filing: Filing, profile: Profile, quarters: Sequence[Quarter], index: int, listing: Listing
) -> Iterator[Fact]:
    counted = filing.filed - timedelta(5)
    shares = quarters[index].shares_outstanding * profile.split_factor(counted)
    yield Fact("dei:EntityCommonStockSharesOutstanding", "shares", None, counted, shares)
    if quarters[index].number == 4:
        midyear = quarters[index - 2]
        day = session_before(midyear.end + timedelta(1))
        if bar := listing.bars.get(day):
            held = midyear.shares_outstanding * profile.split_factor(day) * PUBLIC_SHARE
            yield Fact("dei:EntityPublicFloat", "USD", None, day, thousands(held * bar.close))


def _statements(filing: Filing, profile: Profile, quarters: Sequence[Quarter], index: int) -> Iterator[Fact]:
    current = quarters[index]
    annual = current.number == 4
    income = [*current.income, *SHARE_TAGS, *EPS_TAGS]
    renamed = profile.contract_revenue_from is not None and filing.filed >= profile.contract_revenue_from

    def column(tags: Sequence[str], first: int, last: int) -> Iterator[Fact]:
        lines = stated(profile, quarters[first : last + 1], filing.filed)
        for tag in tags:
            if profile.only_tags is None or tag in profile.only_tags:
                unit = "shares" if tag in SHARE_TAGS else "USD/shares" if tag in EPS_TAGS else "USD"
                start = None if tag in current.balances else quarters[first].start
                name = CONTRACT_REVENUE if renamed and tag == "Revenues" else tag
                yield Fact(f"us-gaap:{name}", unit, start, quarters[last].end, lines[tag])

    years_shown = 1 if profile.only_tags else 3 if annual else 2
    for last in range(index, max(index - 4 * years_shown, -1), -4):
        yield from column([*income, *current.cash_flow], last - current.number + 1, last)
        if not annual:
            yield from column(income, last, last)
    for last in (index, index - current.number)[:years_shown]:
        yield from column(list(current.balances), last, last)
