"""How far off the estimated results dates are, walking forward through filing indexes.

python -m tests.calendar.accuracy FOLDER, where FOLDER holds the SEC's submissions as CIK##########*.json.gz
"""

import gzip
import json
import statistics
import sys
from collections import defaultdict
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tieout.tasks.earnings import calendar_rhythm as rhythm
from tieout.warehouse.sources import sec, sec_filings


class Miss(NamedTuple):
    company: str
    actual: date
    days: int
    naive_days: int  # of the last item 2.02 plus 13 weeks


def histories(folder):
    found = defaultdict(set)
    for path in sorted(folder.glob("CIK*.json.gz")):
        page = json.loads(gzip.decompress(path.read_bytes()))
        index = page["filings"]["recent"] if "filings" in page else page
        columns = (index[name] for name in ("form", "items", "filingDate", "acceptanceDateTime"))
        for form, items, filed, accepted in zip(*columns, strict=True):
            if filed >= "2009-04" and (form in sec.PERIODIC_FORMS or (form == "8-K" and "2.02" in items)):
                day = date.fromisoformat(filed)
                found[path.name[:13]].add(rhythm.Filed(day, sec_filings.known_at(day, accepted), form == "8-K"))
    return {company: sorted(filings) for company, filings in found.items()}


def misses(companies, lead=None):
    """Each quarter after a company's first year, as estimated `lead` days before, or just after the last results."""
    for company, filings in companies.items():
        for last, actual in pairwise(rhythm.results(filings)[3:]):
            today = actual.day - timedelta(lead) if lead else last.day + timedelta(1)
            known = [filing for filing in filings if today - timedelta(3 * 365) <= filing.day <= today]
            if today > last.day and (day := rhythm.next_day(rhythm.results(known), today)):
                latest = max((filing for filing in known if filing.is_release), default=known[-1])
                naive = max(latest.day + rhythm.QUARTER, today)
                yield Miss(company, actual.day, (day - actual.day).days, (naive - actual.day).days)


def summary(errors):
    sizes = [abs(days) for days in errors]
    shares = ", ".join(
        f"within {most}: {sum(size <= most for size in sizes) / len(sizes):.1%}" for most in (0, 3, 7, 14)
    )
    return f"median {statistics.median(sizes):g}, mean {statistics.mean(sizes):.1f}, {shares}"


if __name__ == "__main__":
    companies = histories(Path(sys.argv[1]))
    for lead in (None, 30, 7):
        found = list(misses(companies, lead))
        print(f"{lead or 'a quarter of'} days ahead: {len(found)} dates, {len({m.company for m in found})} companies")
        print("  estimate:", summary(miss.days for miss in found))
        print("  13 weeks:", summary(miss.naive_days for miss in found))
