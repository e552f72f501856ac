"""Companyfacts: every whole-company XBRL value, from every filing that gave it."""

from collections.abc import Mapping
from datetime import date
from functools import cache
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Struct

from tieout.core import clock
from tieout.core.clock import DAY, Instant
from tieout.core.errors import CorruptReply, NoData
from tieout.warehouse.sources import sec
from tieout.warehouse.sources.feed import Feed, Need, Parsed
from tieout.warehouse.sources.service import day_or_none, decode, number_or_none
from tieout.warehouse.store import rows
from tieout.warehouse.store.rows import Filing
from tieout.warehouse.store.tables import FACTS

FORMS = sec.STATEMENT_FORMS | {f"{form}/A" for form in sec.STATEMENT_FORMS}
# Companyfacts can lag the index. Ask on every run at first, then weekly.
EAGER_FOR = 14 * DAY
THEN_EVERY = 7 * DAY
# An amendment or an 8-K may hold no fact at all, so it is waited for only briefly.
OTHERS_FOR = DAY


class Entry(Struct, gc=False):
    """`fy`, `fp` and `frame` are left unread: they describe the filing, and change as later ones arrive."""

    end: str | None = None
    val: float | str | None = None
    accn: str | None = None
    form: str | None = None
    filed: str | None = None
    start: str | None = None


class Concept(Struct):
    units: dict[str, list[Entry]]


class CompanyFacts(Struct):
    cik: int | str
    facts: dict[str, dict[str, msgspec.Raw]] = {}  # raw, so that the nine tenths we do not use are skipped


def update(feed: Feed, cik: int, need: Need, tags: frozenset[str]) -> None:
    """Download only when the index shows a filing whose facts the desk lacks."""
    covered = feed.covered(FACTS.name, cik)
    detail = covered.detail
    same_tags = detail.get("tags") == _fingerprint(tags)
    if same_tags and need.met_by(covered):
        return
    filings = rows.filings(feed.store, cik)
    tagged = [filing for filing in filings if filing.has_facts]
    report = next((filing for filing in reversed(tagged) if filing.form in sec.PERIODIC_FORMS), None)
    eager = bool(report and (need.reach or clock.now()) - report.known_at < EAGER_FOR)
    overdue = detail.get("lagging") and (eager or clock.now() - detail["asked_at"] > THEN_EVERY)
    if not same_tags or overdue or detail.get("awaited") or len(tagged) != detail.get("filings"):
        filed = _download(feed, cik, tags, filings)
        young = (filing for filing in tagged if clock.now() - filing.known_at < OTHERS_FOR)
        detail = {
            "tags": _fingerprint(tags),
            "filings": len(tagged),
            "lagging": bool(report and report.accession not in filed),
            "awaited": [filing.known_at for filing in young if filing.accession not in filed],
            "asked_at": clock.now(),
        }
    awaited = detail.get("awaited", []) + ([report.known_at] if report and eager and detail["lagging"] else [])
    feed.cover(FACTS.name, cik, min(awaited) - 1 if awaited else need.reach, **detail)


def _download(feed: Feed, cik: int, tags: frozenset[str], filings: list[Filing]) -> set[str]:
    request = sec.request(feed.settings, f"https://data.sec.gov/api/xbrl/companyfacts/CIK{cik:010d}.json")
    public = {filing.accession: filing.known_at for filing in filings}
    try:
        parsed = feed.pull(request, lambda body: feed.compute(parse, body, cik, tags, public), cik)
    except NoData:
        return set()
    return set(parsed[FACTS.name]["accession"])


def parse(body: bytes, cik: int, tags: frozenset[str], public: Mapping[str, Instant]) -> Parsed:
    """`public` times each accession. One that it lacks is known at the end of its filing day."""
    document = decode(body, CompanyFacts)
    if str(document.cik).lstrip("0") != str(cik):
        raise CorruptReply(f"the facts are not those of CIK {cik}")
    found: list[tuple[Any, ...]] = []
    for taxonomy, concepts in document.facts.items():
        for name, concept in concepts.items():
            if (tag := f"{taxonomy}:{name}") in tags:
                for unit, entries in decode(concept, Concept).units.items():
                    found += _rows(tag, unit, entries, public)
    return {FACTS.name: FACTS.gather(found)}


def _rows(tag: str, unit: str, entries: list[Entry], public: Mapping[str, Instant]) -> list[tuple[Any, ...]]:
    kept: dict[tuple[str | None, ...], tuple[Any, ...]] = {}
    for entry in entries:
        if entry.form not in FORMS:
            continue
        value = entry.val if type(entry.val) is float else number_or_none(entry.val)
        key = (entry.start, entry.end, entry.accn)
        if key in kept and _digits(kept[key][5]) >= _digits(value):
            continue  # a filing may repeat a value, rounded, in its text
        filed, end = day_or_none(entry.filed), day_or_none(entry.end)
        start = entry.start and (day_or_none(entry.start) or date.max)  # unreadable, so break a row rule
        known_at = public.get(entry.accn or "") or (filed and clock.end_of(filed))
        kept[key] = (tag, unit, start or None, end, entry.accn, value, entry.form, filed, known_at)
    return list(kept.values())


def _digits(value: float | None) -> int:
    return len(f"{abs(value or 0):.6f}".replace(".", "").strip("0"))


@cache
def _fingerprint(tags: frozenset[str]) -> str:
    return sha256(" ".join(sorted(tags)).encode()).hexdigest()[:12]
