"""The market as EDGAR would serve it on a given day."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from tieout.core.clock import NEW_YORK
from tieout.demo import releases
from tieout.demo.filings import Filing
from tieout.demo.market import Company, Market
from tieout.demo.prices import Listing
from tieout.demo.reply import Reply, as_json, as_page

EMAIL = re.compile(r"\S+@\S+\.\S+")
SUBMISSIONS = re.compile(r"data\.sec\.gov/submissions/CIK(\d{10})(-submissions-001)?\.json")
COMPANY_FACTS = re.compile(r"data\.sec\.gov/api/xbrl/companyfacts/CIK(\d{10})\.json")
ARCHIVED = re.compile(r"www\.sec\.gov/Archives/edgar/data/(\d+)/\d{18}/([\d-]{20})\.(txt|hdr\.sgml)")
UNDECLARED = as_page(403, "SEC.gov | Your Request Originates from an Undeclared Automated Tool")
NO_SUCH_KEY = Reply(
    404,
    "application/xml",
    b'<?xml version="1.0" encoding="UTF-8"?>\n'
    b"<Error><Code>NoSuchKey</Code><Message>The specified key does not exist.</Message></Error>",
)


def reply(market: Market, today: date, address: str, user_agent: str) -> Reply:
    if not EMAIL.search(user_agent):
        return UNDECLARED
    listed = {listing.cik: listing for listing in market.listings.values() if min(listing.bars) <= today}
    if address == "www.sec.gov/files/company_tickers.json":
        rows = [{"cik_str": cik, "ticker": each.ticker, "title": each.name} for cik, each in listed.items()]
        return as_json(dict(enumerate(rows)))
    asked = SUBMISSIONS.fullmatch(address) or COMPANY_FACTS.fullmatch(address) or ARCHIVED.fullmatch(address)
    if asked is None or (listing := listed.get(int(asked[1]))) is None:
        return NO_SUCH_KEY
    company = market.companies.get(listing.ticker)
    filings = [filing for filing in company.filings if filing.filed <= today] if company else []
    if asked.re is COMPANY_FACTS:
        return _company_facts(listing, filings)
    if asked.re is ARCHIVED:
        filing = next((filing for filing in filings if filing.accession == asked[2]), None)
        return _archived(company, filing, asked[3]) if company and filing else NO_SUCH_KEY
    newest_first, page_size = filings[::-1], company.profile.recent_filings if company else 0
    recent, older = newest_first[:page_size], newest_first[page_size:]
    if asked[2]:
        return as_json(_columns(listing, older)) if older else NO_SUCH_KEY
    return as_json(_filer(listing, company) | {"filings": _filing_index(listing, recent, older)})


def _archived(company: Company, filing: Filing, ending: str) -> Reply:
    """Every filing has a header. Only the earnings releases have documents."""
    if ending == "txt" and "2.02" not in filing.items:
        return NO_SUCH_KEY
    write = releases.submission if ending == "txt" else releases.header
    return Reply(200, "text/plain", write(company, filing).encode())


def _filer(listing: Listing, company: Company | None) -> dict[str, object]:
    year_end = [q.end for q in company.quarters if q.number == 4][-1] if company else None
    return {
        "cik": f"{listing.cik:010d}",
        "entityType": "operating" if company else "other",
        "sic": company.profile.sic if company else "",
        "sicDescription": company.profile.industry if company else "",
        "name": listing.name,
        "tickers": [listing.ticker],
        "exchanges": ["NYSE"],
        "fiscalYearEnd": f"{year_end:%m%d}" if year_end else "1231",
        "stateOfIncorporation": "DE",
        "stateOfIncorporationDescription": "DE",
        "formerNames": [],
    }


def _filing_index(listing: Listing, recent: Sequence[Filing], older: Sequence[Filing]) -> dict[str, object]:
    pages = []
    if older:
        name = f"CIK{listing.cik:010d}-submissions-001.json"
        pages.append(
            {
                "name": name,
                "filingCount": len(older),
                "filingFrom": older[-1].filed,
                "filingTo": older[0].filed,
            }
        )
    return {"recent": _columns(listing, recent), "files": pages}


def _columns(listing: Listing, filings: Sequence[Filing]) -> dict[str, list[Any]]:
    return {
        "accessionNumber": [f.accession for f in filings],
        "filingDate": [f.filed for f in filings],
        "reportDate": [f.report_date for f in filings],
        # The Z is false, as it is for many real filers: these digits are New York's clock.
        "acceptanceDateTime": [
            f"{datetime.fromtimestamp(f.accepted, NEW_YORK):%Y-%m-%dT%H:%M:%S}.000Z" for f in filings
        ],
        "act": ["34"] * len(filings),
        "form": [f.form for f in filings],
        "fileNumber": [f"001-{listing.cik % 100_000:05d}"] * len(filings),
        "filmNumber": [f.accession[11:].replace("-", "") for f in filings],
        "items": [f.items for f in filings],
        "size": [150_000 + 40_000 * len(f.facts) for f in filings],
        "isXBRL": [1] * len(filings),
        "isInlineXBRL": [1] * len(filings),
        "primaryDocument": [f"{listing.ticker.lower()}-{f.report_date:%Y%m%d}.htm" for f in filings],
        "primaryDocDescription": [f.form for f in filings],
    }


def _company_facts(listing: Listing, filings: Sequence[Filing]) -> Reply:
    taxonomies: dict[str, dict[str, Any]] = {}
    for filing in filings:
        if filing.quarter is None:
            continue
        source = {
            "accn": filing.accession,
            "fy": filing.quarter.fiscal_year,
            "fp": "FY" if filing.quarter.number == 4 else f"Q{filing.quarter.number}",
            "form": filing.form,
            "filed": filing.filed,
        }
        for fact in filing.facts:
            taxonomy, tag = fact.tag.split(":")
            concepts = taxonomies.setdefault(taxonomy, {})
            if tag not in concepts:
                label = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tag)
                concepts[tag] = {"label": label, "description": f"{label}.", "units": {fact.unit: []}}
            start = {"start": fact.start} if fact.start else {}
            concepts[tag]["units"][fact.unit].append({**start, "end": fact.end, "val": fact.value, **source})
    if not taxonomies:
        return NO_SUCH_KEY
    return as_json({"cik": listing.cik, "entityName": listing.name, "facts": taxonomies})
