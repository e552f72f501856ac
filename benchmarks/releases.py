"""The release reader's accuracy on recordings, and its CPU time against edgartools' reader."""

import argparse
import csv
import gzip
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from tieout.core import clock
from tieout.warehouse.documents.inline import read_inline
from tieout.warehouse.documents.release import stored
from tieout.warehouse.store.rows import Filing, Released

Truth = dict[tuple[str, date, int], float]  # by metric, period end and quarters

USUAL_DELAY = timedelta(35)  # stands in for a filing date that was not recorded
SHORTEST_REPORT = 300_000  # bytes; the 8-Ks' cover pages are inline XBRL too
BEFORE_TAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxes"
TAGS = {  # the first that a report uses
    "revenue": ["Revenues", "RevenueFromContractWithCustomerExcludingAssessedTax", "RevenuesNetOfInterestExpense"],
    "cost_of_revenue": ["CostOfRevenue", "CostOfGoodsAndServicesSold"],
    "gross_profit": ["GrossProfit"],
    "operating_income": ["OperatingIncomeLoss"],
    "non_operating_income": ["NonoperatingIncomeExpense"],
    "pretax_income": [
        f"{BEFORE_TAX}ExtraordinaryItemsNoncontrollingInterest",
        f"{BEFORE_TAX}MinorityInterestAndIncomeLossFromEquityMethodInvestments",
    ],
    "income_tax": ["IncomeTaxExpenseBenefit"],
    "net_income": ["NetIncomeLoss"],
    "eps_diluted": ["EarningsPerShareDiluted"],
    "shares_diluted": ["WeightedAverageNumberOfDilutedSharesOutstanding"],
    "operating_cash_flow": ["NetCashProvidedByUsedInOperatingActivities"],
    "capex": ["PaymentsToAcquirePropertyPlantAndEquipment", "PaymentsToAcquireProductiveAssets"],
}


class Case(NamedTuple):
    name: str
    body: bytes
    filed: date
    truth: Truth


@dataclass
class Tally:
    documents: int = 0
    wanted: int = 0
    right: int = 0
    proven: int = 0
    wrong: list[str] = field(default_factory=list)


def unpacked(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes())


def read(body: bytes, filed: date) -> list[Released]:
    filing = Filing("0000000000-00-000000", "8-K", filed, "2.02", "", False, clock.end_of(filed))
    (columns,) = stored.parse(body, filing).values()
    return [Released._make((*row, "")) for row in zip(*columns.values(), strict=True)]


def cases(folder: Path) -> Iterator[Case]:
    for row in csv.DictReader((folder / "cases/releases.tsv").read_text().splitlines(), delimiter="\t"):
        end = date.fromisoformat(row["period_end"])
        filed = date.fromisoformat(row["filed"]) if row["filed"] else end + USUAL_DELAY
        truth = {(metric, end, 1): float(row[metric]) for metric in TAGS if row.get(metric)}
        yield Case(row["ticker"], unpacked(folder / "recordings" / row["file"]), filed, truth)


def reports(folder: Path) -> Iterator[Case]:
    """Each 10-Q and 10-K, with its own tags as the truth. The reader never looks at tags."""
    for path in sorted(folder.glob("recordings/sec/filings/*/*/*.htm.gz")):
        body = unpacked(path)
        if len(body) < SHORTEST_REPORT or b"inlineXBRL" not in body:
            continue
        metrics = {f"us-gaap:{tag}": metric for metric, tags in TAGS.items() for tag in tags}
        facts = [fact for fact in read_inline(body, metrics).facts if not fact.dimensions]
        end = max(fact.end for fact in facts)
        truth: Truth = {}
        for fact in sorted(facts, key=lambda fact: list(metrics).index(fact.tag)):
            if fact.start and (fact.end == end or 357 <= (end - fact.end).days <= 373):
                truth.setdefault((metrics[fact.tag], fact.end, round((fact.end - fact.start).days / 91)), fact.value)
        yield Case(path.name, body, end + USUAL_DELAY, truth)


def score(documents: Iterator[Case]) -> Tally:
    tally = Tally()
    for case in documents:
        tally.documents += 1
        tally.wanted += len(case.truth)
        for row in read(case.body, case.filed):
            true = case.truth.get((row.metric, row.end, row.quarters))
            if true == row.value:
                tally.right += 1
                tally.proven += row.proven
            elif true is not None:
                tally.wrong.append(f"{case.name}: {row.metric} is {true}, not {row.value} ({row.place})")
    return tally


def on_releases(folder: Path) -> Tally:
    return score(cases(folder))


def on_reports(folder: Path) -> Tally:
    return score(reports(folder))


def cpu_seconds(work: Callable[[], object]) -> float:
    """The best of three."""
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def race(folder: Path) -> None:
    """edgartools is handed the one exhibit that holds the statement. Tieout reads the whole submission."""
    from edgar.earnings import EarningsRelease

    def peer(content: bytes) -> object:
        return EarningsRelease(SimpleNamespace(content=content, document="exhibit.htm")).get_key_metrics()

    totals = [0.0, 0.0]
    for case in cases(folder):
        content = stored.exhibit(case.body, read(case.body, case.filed)[-1].exhibit)
        ours, theirs = cpu_seconds(partial(read, case.body, case.filed)), cpu_seconds(partial(peer, content))
        totals = [totals[0] + ours, totals[1] + theirs]
        print(f"{case.name:6} {ours * 1e3:6.0f} ms, edgartools {theirs * 1e3:6.0f} ms, {theirs / ours:4.1f} times")
    print(
        f"{'all':6} {totals[0] * 1e3:6.0f} ms, edgartools {totals[1] * 1e3:6.0f} ms, {totals[1] / totals[0]:4.1f} times"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cases/releases.tsv and recordings/")
    folder = parser.parse_args().folder
    print("releases:", on_releases(folder))
    print("reports:", on_reports(folder))
    with tempfile.TemporaryDirectory() as home:  # edgartools writes there on import
        os.environ.update(HOME=home, EDGAR_LOCAL_DATA_DIR=home)
        race(folder)


if __name__ == "__main__":
    main()
