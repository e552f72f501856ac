"""The fictional market, whole. It keeps the truth, so that tests can compare the desk's figures with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from random import Random

from tieout.demo.books import keep_books
from tieout.demo.days import LAST_DAY
from tieout.demo.filings import Filing, schedule, stated, with_facts
from tieout.demo.ledger import Quarter
from tieout.demo.macro import Vintage, invent_series
from tieout.demo.prices import Listing, list_company, list_fund, market_swings
from tieout.demo.profiles import FUND_TICKER, PROFILES, Profile

__all__ = ["LAST_DAY", "Company", "Market", "generate"]


@dataclass(frozen=True, repr=False)
class Company:
    profile: Profile
    quarters: list[Quarter]  # oldest first, to the last one reported
    filings: list[Filing]  # oldest first
    listing: Listing

    @property
    def reports(self) -> list[Filing]:
        """The 10-Ks, 10-Qs and amendments."""
        return [filing for filing in self.filings if filing.facts]

    def stated(self, end: date, quarters: int = 1, on: date = LAST_DAY) -> dict[str, float]:
        """The lines, by tag, of the quarters up to `end`, with the split and restatement known `on` a day."""
        last = [quarter.end for quarter in self.quarters].index(end)
        return stated(self.profile, self.quarters[last - quarters + 1 : last + 1], on)


@dataclass(frozen=True, repr=False)
class Market:
    companies: dict[str, Company]
    listings: dict[str, Listing]  # the companies and the fund
    macro: dict[str, list[Vintage]]
    benchmark: str = FUND_TICKER

    @property
    def tickers(self) -> list[str]:
        return list(self.companies)


def generate(seed: int = 7) -> Market:
    # Each part draws from its own stream, so that a change to one company leaves the others as they were.
    swings = market_swings(Random(f"{seed} market"))
    companies = {p.ticker: _company(p, swings, Random(f"{seed} {p.ticker}")) for p in PROFILES}
    listings = {ticker: company.listing for ticker, company in companies.items()}
    listings[FUND_TICKER] = list_fund(swings, Random(f"{seed} fund"))
    return Market(companies, listings, invent_series(swings, Random(f"{seed} macro")))


def _company(profile: Profile, swings: Mapping[date, float], random: Random) -> Company:
    quarters = keep_books(profile, random)
    filings = schedule(profile, quarters, random)
    releases = {filing.filed: filing.quarter for filing in filings if filing.form == "8-K" and filing.quarter}
    listing = list_company(profile, quarters, releases, swings, random)
    filings = [with_facts(filing, profile, quarters, listing) for filing in filings]
    reported = max(filing.report_date for filing in filings if filing.facts)
    return Company(profile, [quarter for quarter in quarters if quarter.end <= reported], filings, listing)
