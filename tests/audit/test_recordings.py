"""Returns against the vendor's own adjusted closes."""

from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

from tests.audit.making import call
from tieout.reports import shown

EX_DAYS = [
    ("NVDA", "2021-07-20"),  # splits
    ("NVDA", "2024-06-10"),
    ("GE", "2021-08-02"),  # a reverse split
    ("GE", "2019-02-26"),  # spin-offs
    ("GE", "2023-01-04"),
    ("GE", "2024-04-02"),
    ("COST", "2020-12-01"),  # special dividends
    ("COST", "2023-12-27"),
]


@pytest.mark.parametrize("sessions", [21, 63, 252])
def test_returns_through_splits_spin_offs_and_special_dividends(audited, mirror, shared, sessions):
    tickers = {"SPY", *(ticker for ticker, _ in EX_DAYS)}
    bars = {name: pd.read_csv(shared / f"recordings/prices/{name}.csv.gz", index_col="Date") for name in tickers}
    days = bars["SPY"].index

    def adjusted(ticker, entry):
        first, last = (bars[ticker].loc[days[row]] for row in (entry, entry + sessions - 1))
        return last["Adj Close"] / (first["Open"] * first["Adj Close"] / first["Close"]) - 1

    # Entering on the day itself, on the day before, in mid-course, and so as to leave on it.
    held = sorted((days.get_loc(day) - back, name) for name, day in EX_DAYS for back in (0, 1, 10, sessions - 1))
    entries = (call(ticker, days[entry - 1]) for entry, ticker in held)
    result = audited(*entries, as_of="2026-03-13", sessions=sessions, mirror=mirror(), benchmark="SPY")
    receipts = shown.embedded_receipts(Path(result["index"]).read_text(encoding="utf-8")).values()
    receipted = {(each["label"], each["period_start"]): each["value"] for each in receipts}
    for row, (entry, ticker) in zip(result["calls"], held, strict=True):
        assert row["return"] == approx(adjusted(ticker, entry), abs=0.003), row
        assert row["benchmark_return"] == approx(adjusted("SPY", entry), abs=0.003)
        assert receipted[f"{ticker} total return from the open", row["entry"]] == approx(row["return"], abs=1e-9)
