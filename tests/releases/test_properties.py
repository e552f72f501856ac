"""Over generated statements, layouts and damage: a value is right, or it is a gap."""

from contextlib import suppress
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.releases.writing import END, OPENING, YEAR_BEFORE, read, rows_of, statement, status, submission, values
from tieout.core.errors import CorruptReply

LABELS = {
    "revenue": ["Revenue", "Net sales", "TOTAL REVENUES (1)"],
    "cost_of_revenue": ["Cost of sales", "Cost of goods sold"],
    "gross_profit": ["Gross profit", "Gross margin"],
    "expenses": ["Selling, general and administrative", "Operating expenses"],
    "operating_income": ["Operating income (loss)", "(Loss)/income from operations"],
    "non_operating_income": ["Other income (expense), net"],
    "pretax_income": ["Income (loss) before income taxes", "Earnings before provision for taxes"],
    "income_tax": ["Provision for (benefit from) income taxes", "Income tax expense"],
    "whole": ["Net income (loss)", "Consolidated net earnings"],
    "minority": ["Less: net income attributable to noncontrolling interests"],
    "net_income": ["Net income (loss) attributable to Gizmos, Inc."],
    "eps_diluted": ["Diluted earnings (loss) per share", "Net income per common share - assuming dilution"],
    "shares_diluted": ["Weighted-average diluted shares", "Shares used in per share calculation, diluted"],
}
HEADERS = {
    (END, 1): ["Three Months Ended September 30, 2025", "Q3 2025", "3Q25"],
    (YEAR_BEFORE, 1): ["Three Months Ended September 30, 2024", "Q3 2024", "3Q24"],
    (date(2025, 6, 30), 1): ["Three Months Ended June 30, 2025", "Q2 2025", "2Q25"],
    (END, 3): ["Nine Months Ended September 30, 2025", "YTD 2025", "Nine months 2025"],
}


def column(random):
    revenue = random.randint(20_000, 900_000)
    cost, expenses = (round(revenue * random.uniform(0.1, 0.7)) for _ in range(2))
    other, minority, shares = random.randint(-900, 900), random.randint(50, 400), random.randint(2_000, 9_000)
    pretax = revenue - cost - expenses + other
    tax = round(pretax * random.uniform(0.1, 0.3))
    net = pretax - tax - minority
    figures = [revenue, cost, revenue - cost, expenses, pretax - other, other, pretax, tax, pretax - tax, minority, net]
    return dict(zip(LABELS, [*figures, round(net / shares, 2), shares], strict=True))


def written(random, columns):
    style, split, minus = random.randrange(3), random.random() < 0.5, random.choice(["({})", "-{}"])
    bracketed = ("cost_of_revenue", "expenses", "income_tax", "minority") if random.random() < 0.5 else ()

    def cell(name, value):
        text = f"{abs(value):,.2f}" if name == "eps_diluted" else f"{abs(value):,}"
        text = minus.format(text) if value * (-1 if name in bracketed else 1) < 0 else text
        return f"{'$' * (name == 'revenue')} | {text.rstrip(')')} | {')' * text.endswith(')')}" if split else text

    header = "".join(f"| {HEADERS[period][style]} *{3 if split else 1}" for period in columns)
    lines = (
        " | ".join([random.choice(names), *(cell(name, figures[name]) for figures in columns.values())])
        for name, names in LABELS.items()
    )
    return statement("\n".join(lines), header + "\n", "<p>(in thousands, except per share amounts)</p>")


def generated(random):
    periods = [*list(HEADERS)[:2], *random.sample(list(HEADERS)[2:], random.randrange(3))]
    random.shuffle(periods)
    return {period: column(random) for period in periods}


def truth(figures):
    unread = ("expenses", "whole", "minority")
    return {
        name: value * (1 if name == "eps_diluted" else 1000) for name, value in figures.items() if name not in unread
    }


RANDOM = st.randoms(use_true_random=True)


@settings(derandomize=True, max_examples=200)
@given(RANDOM)
def test_any_layout_is_read_in_full(random):
    columns = generated(random)
    rows = read(written(random, columns))
    for period, figures in columns.items():
        assert values(rows, *period) == (truth(figures) if period[0].month == 9 else {})


@settings(derandomize=True, max_examples=300)
@given(RANDOM, st.sampled_from(list(LABELS)))
def test_a_misprinted_figure_is_never_proven(random, name):
    columns = generated(random)
    true = truth(columns[END, 1])
    misprint = columns[END, 1][name] * random.choice([-1, 2, 10]) + random.choice([0, 70])
    rows = read(written(random, columns | {(END, 1): columns[END, 1] | {name: misprint}}))
    assert values([row for row in rows if row.proven]).items() <= true.items()


@settings(derandomize=True, max_examples=300)
@given(RANDOM)
def test_damaged_markup_gives_a_status_or_a_corrupt_reply(random):
    body = submission(OPENING + written(random, generated(random)))
    for _ in range(random.randint(1, 6)):
        at = random.randrange(len(body))
        junk = random.choice(
            [b"", b"<table>", b"</tr>", b"\xff\x00\x0b", b"<td rowspan=9 colspan=0>", b"9" * 400, b"&#1;"]
        )
        body = body[:at] + junk + body[at + random.choice([0, 5, 200]) :]
    with suppress(CorruptReply):
        assert status(rows_of(body)).startswith(("read", "unreadable: ", "no income statement"))
