"""Small releases, written as rows with "|" between the cells."""

from datetime import date
from html import escape

from tieout.core import clock
from tieout.warehouse.documents.release import stored
from tieout.warehouse.store.rows import Filing, Released

END, YEAR_BEFORE = date(2025, 9, 30), date(2024, 9, 30)
FILED = date(2025, 10, 28)
FILING = Filing("0000000007-25-000001", "8-K", FILED, "2.02,9.01", "report.htm", False, clock.at(FILED, 16, 5))

OPENING = "<p>Gizmos Reports Third Quarter Results</p><p>Here are results for the quarter ended September 30, 2025.</p>"
TITLE = "<p>Consolidated Statements of Operations</p>"
NOTE = "<p>(In millions, except per share data)</p>"
HEADER = """
    | Three Months Ended September 30, *2
    | 2025 | 2024
"""
DOWN_TO_TAX = """
    Revenue | $1,200 | $1,000
    Cost of revenue | 700 | 610
    Gross profit | 500 | 390
    Selling and administrative | 180 | 170
    Operating income | 320 | 220
    Other income (expense), net | (20) | 15
    Income before income taxes | 300 | 235
    Provision for income taxes | 60 | 45
"""
NET = "Net income | 240 | 190\n"
PER_SHARE = """
    Diluted earnings per share | $2.40 | $1.88
    Diluted weighted average shares | 100.0 | 101.0
"""
BODY = DOWN_TO_TAX + NET + PER_SHARE
QUARTER = {
    **{"revenue": 1200e6, "cost_of_revenue": 700e6, "gross_profit": 500e6, "operating_income": 320e6},
    **{"non_operating_income": -20e6, "pretax_income": 300e6, "income_tax": 60e6, "net_income": 240e6},
    **{"eps_diluted": 2.4, "shares_diluted": 100e6},
}


def table(rows):
    """A cell that ends in " *2" spans two columns."""

    def cell(text):
        text, _, span = text.partition(" *")
        return f'<td colspan="{span.strip() or 1}">{escape(text.strip())}</td>'

    lines = (line for line in rows.splitlines() if line.strip())
    return f"<table>{''.join('<tr>' + ''.join(map(cell, line.split('|'))) + '</tr>' for line in lines)}</table>"


def statement(body=BODY, header=HEADER, note=NOTE, title=TITLE):
    return title + note + table(header + body)


def submission(*exhibits):
    documents = [("8-K", "report.htm", "<p>Item 2.02</p>")]
    documents += [(f"EX-99.{n}", f"ex{n}.htm", text) for n, text in enumerate(exhibits, 1)]
    head = "<SEC-DOCUMENT>x.txt\n<SEC-HEADER>\n<ACCEPTANCE-DATETIME>20251028160500\n</SEC-HEADER>\n"
    parts = (
        f"<DOCUMENT>\n<TYPE>{kind}\n<FILENAME>{name}\n<TEXT>\n<html><body>{text}</body></html>\n</TEXT>\n</DOCUMENT>\n"
        for kind, name, text in documents
    )
    return f"{head}{''.join(parts)}</SEC-DOCUMENT>".encode()


def rows_of(body, filing=FILING):
    (columns,) = stored.parse(body, filing).values()
    rows = [Released(*row, "") for row in zip(*columns.values(), strict=True)]
    assert len({(row.metric, row.end, row.quarters) for row in rows}) == len(rows)
    return rows


def read(*parts, opening=OPENING):
    return rows_of(submission(opening + "".join(parts)))


def values(rows, end=END, quarters=1):
    wanted = (row for row in rows if (row.end, row.quarters) == (end, quarters))
    return {row.metric: row.value for row in wanted if ":" not in row.metric and row.metric != "status"}


def named(rows, prefix):
    return {row.metric.removeprefix(prefix): row for row in rows if row.metric.startswith(prefix) and row.end >= END}


def status(rows):
    (row,) = (row for row in rows if row.metric == "status")
    return row.place
