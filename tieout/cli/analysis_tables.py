"""How the analysis commands' results read on a terminal."""

import csv
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tieout.cli.output import print_table, printable
from tieout.core import formats
from tieout.core.period import Period
from tieout.core.records import Record

if TYPE_CHECKING:
    from tieout.tasks.verify.check import Verdict

MOST_NAMED = 5  # a damaged body is the one problem of hundreds of figures
FORMULA_STARTS = ("=", "+", "-", "@")


def print_verdict(verdict: "Verdict") -> None:
    by_cause = defaultdict(list)
    for problem in verdict.problems:
        by_cause[problem.problem].append(problem)
    for cause, problems in by_cause.items():
        print(printable(cause))
        for problem in problems[:MOST_NAMED]:
            what = " ".join(filter(None, (problem.ticker, problem.label, problem.receipt and f"[{problem.receipt}]")))
            names = [Path(file).name for file in problem.files]
            more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
            print(printable(f"    {what}{what and ' '}in {', '.join(names[:MOST_NAMED])}{more}"))
        if len(problems) > MOST_NAMED:
            print(f"    and {len(problems) - MOST_NAMED:,} more, which --json lists")
    checked = (
        f"{_count(verdict.figures, 'figure')} in {_count(verdict.files, 'file')}, "
        f"through {_count(verdict.receipts, 'receipt')} to {_count(verdict.bodies, 'raw body', 'raw bodies')}"
    )
    print(
        f"Verified {checked}."
        if verdict.ok
        else f"FAILED: {_count(len(verdict.problems), 'problem')}. Checked {checked}."
    )
    if verdict.ok and verdict.labels_unchecked:
        files = _count(len(verdict.labels_unchecked), "file")
        print(f"Labels and places were not checked in {files} that this desk has no record of writing.")


def print_statements(rows: list[Record]) -> None:
    if _is_one_gap(rows):
        return
    ends = sorted({row["period_end"] for row in rows})
    lines: dict[tuple[str, str], dict[str, Record]] = defaultdict(dict)
    for row in rows:
        lines[row["statement"], row["label"]][row["period_end"]] = row
    remarks: dict[str, int] = {}
    table: list[list[str]] = []
    absent, heading = [], ""
    for (statement, label), cells in lines.items():
        if all(row["value"] is None for row in cells.values()):
            absent.append(formats.in_a_sentence(label))
            continue
        if statement != heading:
            table += [[""] * (len(ends) + 1), [heading := statement, *[""] * len(ends)]]
        table.append([f"  {label}", *(_footnoted(cells.get(end), remarks) for end in ends)])
    span = {"ttm": "12 months"}.get(rows[0]["span"], rows[0]["span"])
    print_table([f"{rows[0]['ticker']}, {span} to", *ends], table, ends)
    print()
    for remark, number in remarks.items():
        print(printable(f"[{number}] {remark}"))
    if absent:
        print(f"No value in these periods: {', '.join(absent)}.")
    print("--json gives each figure's receipt, and each gap's reason.")


def print_restatements(rows: list[Record]) -> None:
    def cells(row: Record) -> list[str]:
        old, new = ([_value(row[side]), row[f"{side}_filed"][:10]] for side in ("old", "new"))
        change = [_value(row["change"]), row["kind"], row["change"]["receipt"]]
        return [row["ticker"], row["metric"], _period(row), *old, *new, row["form"], *change]

    if not rows:
        print("No filed value has been changed by a later filing.")
        return
    headings = ("ticker", "metric", "period", "was", "filed", "now", "refiled", "in", "change", "kind", "receipt")
    print_table(headings, map(cells, rows), {"was", "now", "change"})


def print_segments(rows: list[Record]) -> None:
    if _is_one_gap(rows):
        return
    print(f"{rows[0]['ticker']} revenue, from the report {rows[0]['accessions'][0]} of {rows[0]['known_at'][:10]}")
    for view in dict.fromkeys(row["view"] for row in rows):
        own = [row for row in rows if row["view"] == view]
        periods = list(dict.fromkeys(map(_period, own)))
        lines: dict[str, dict[str, str]] = defaultdict(dict)
        for row in sorted(own, key=lambda row: ("part", "left_out", "total").index(row["role"])):
            lines["Total" if row["role"] == "total" else row["label"]][_period(row)] = _value(row)
        print()
        table = ([f"  {label}", *map(cells.get, periods)] for label, cells in lines.items())
        print_table([f"By {view}", *periods], table, periods)


def print_screen(names: list[Record]) -> None:
    from tieout.tasks.analysis.screen import RESULTS, columns

    headings, remarks = columns(names[0]), dict[str, int]()
    passed = [
        [name["ticker"], name["company"], *(_footnoted(row, remarks) for row in name["figures"])]
        for name in names
        if name["result"] == "passed"
    ]
    if passed:
        print_table(["ticker", "company", *headings], passed, headings)
        print(*(printable(f"[{number}] {remark}") + "\n" for remark, number in remarks.items()), sep="")
    for name in names:
        if name["result"] == "not judged":
            print(printable(f"Not judged: {name['ticker']} ({'; '.join(name['reasons'])})"))
    tally = Counter(name["result"] for name in names)
    print(", ".join(f"{tally[result]} {result}" for result in RESULTS) + ".")


def print_answer(columns: list[str], rows: list[tuple[Any, ...]]) -> None:
    numeric = [name for at, name in enumerate(columns) if any(isinstance(row[at], Number) for row in rows[:100])]
    print_table(list(map(printable, columns)), ([_plain(cell) for cell in row] for row in rows), numeric)


def print_csv(columns: list[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for row in (columns, *rows):
        writer.writerow(cell if cell is None else _inert(_plain(cell)) for cell in row)


def _plain(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return cell.isoformat() if isinstance(cell, date) else cell


def _inert(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula. An apostrophe in front keeps it text."""
    if isinstance(cell, Number):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def _is_one_gap(rows: list[Record]) -> bool:
    if gap := len(rows) == 1 and rows[0]["value"] is None:
        print(printable(f"{rows[0]['ticker']}: {rows[0]['reason']}."))
    return gap


def _value(row: Record | None) -> str:
    return "gap" if not row or row["value"] is None else formats.number(row["value"], row["unit"])


def _footnoted(row: Record | None, remarks: dict[str, int]) -> str:
    said = filter(None, (*row["notes"], row["reason"])) if row and row["value"] is not None else ()
    marks = "".join(f"[{remarks.setdefault(remark, len(remarks) + 1)}]" for remark in said)
    return f"{marks} {_value(row)}".lstrip()


def _period(row: Record) -> str:
    start = row["period_start"] and date.fromisoformat(row["period_start"])
    return formats.period(Period(start, date.fromisoformat(row["period_end"])))


def _count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
