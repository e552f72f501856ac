"""Each item 2.02 filing as EDGAR holds it: an SGML submission whose exhibit is the press release."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from html import escape

from tieout.core.clock import NEW_YORK
from tieout.demo.filings import EPS_TAGS, SHARE_TAGS, Filing
from tieout.demo.ledger import PRETAX, TAX_RATE, Quarter
from tieout.demo.market import Company
from tieout.demo.profiles import MILLION, Banking

Lines = dict[str, float]
Column = tuple[int, date, Lines]  # its length in quarters, its end, and its amounts

MAKER = {
    "Revenue": "Revenues",
    "Cost of revenue": "CostOfRevenue",
    "Gross profit": "GrossProfit",
    "Research and development": "ResearchAndDevelopmentExpense",
    "Selling, general and administrative": "SellingGeneralAndAdministrativeExpense",
    "Operating income (loss)": "OperatingIncomeLoss",
    "Other income (expense), net": "NonoperatingIncomeExpense",
}
BANK = {
    "Net interest income": "InterestIncomeExpenseNet",
    "Noninterest income": "NoninterestIncome",
    "Total net revenue": "Revenues",
    "Provision for credit losses": "ProvisionForLoanLeaseAndOtherLosses",
    "Noninterest expense": "NoninterestExpense",
}
BOTTOM = {
    "Income (loss) before income taxes": PRETAX,
    "Provision for income taxes": "IncomeTaxExpenseBenefit",
    "Net income (loss)": "NetIncomeLoss",
    "Net income (loss) per share:": "",
    "Basic": EPS_TAGS[0],
    "Diluted": EPS_TAGS[1],
}
SHARES = {"Weighted average shares outstanding:": "", "Basic": SHARE_TAGS[0], "Diluted": SHARE_TAGS[1]}
ORDINALS = ("first", "second", "third", "fourth")
MONTHS = {1: "Three", 2: "Six", 3: "Nine", 4: "Twelve"}
GUIDED_RANGE = 0.02  # on either side


def header(company: Company, filing: Filing) -> str:
    profile = company.profile
    return (
        f"<SEC-HEADER>{filing.accession}.hdr.sgml : {filing.filed:%Y%m%d}\n"
        f"<ACCEPTANCE-DATETIME>{datetime.fromtimestamp(filing.accepted, NEW_YORK):%Y%m%d%H%M%S}\n"
        f"ACCESSION NUMBER:\t\t{filing.accession}\n"
        f"CONFORMED SUBMISSION TYPE:\t{filing.form}\n"
        f"CONFORMED PERIOD OF REPORT:\t{filing.report_date:%Y%m%d}\n"
        f"FILED AS OF DATE:\t\t{filing.filed:%Y%m%d}\n\n"
        "FILER:\n\n\tCOMPANY DATA:\n"
        f"\t\tCOMPANY CONFORMED NAME:\t\t\t{profile.name}\n"
        f"\t\tCENTRAL INDEX KEY:\t\t\t{profile.cik:010d}\n"
        "</SEC-HEADER>\n"
    )


def submission(company: Company, filing: Filing) -> str:
    ticker, name = company.profile.ticker.lower(), escape(company.profile.name)
    cover = (
        "<p>Item 2.02. Results of Operations and Financial Condition.</p>"
        f"<p>On {_day(filing.filed)}, {name} issued the press release furnished as Exhibit 99.1.</p>"
    )
    exhibit = "\n".join(_results(company, filing, filing.quarter) if filing.quarter else _unit_sales(name))
    return (
        f"<SEC-DOCUMENT>{filing.accession}.txt : {filing.filed:%Y%m%d}\n{header(company, filing)}"
        + _document("8-K", 1, f"{ticker}-{filing.report_date:%Y%m%d}.htm", cover)
        + _document("EX-99.1", 2, f"{ticker}-ex991.htm", exhibit)
        + "</SEC-DOCUMENT>\n"
    )


def guided_revenue(company: Company, filing: Filing) -> tuple[int, int] | None:
    """The next quarter's range, in millions: the same quarter last year, at this quarter's rate of growth."""
    ends = [quarter.end for quarter in company.quarters]
    if not company.profile.gives_guidance or not filing.quarter or (at := ends.index(filing.quarter.end)) < 4:
        return None
    now, next_before, before = (company.stated(ends[at - back], on=filing.filed)["Revenues"] for back in (0, 3, 4))
    middle = next_before * now / before / MILLION
    return round(middle * (1 - GUIDED_RANGE)), round(middle * (1 + GUIDED_RANGE))


def _document(kind: str, sequence: int, name: str, body: str) -> str:
    return (
        f"<DOCUMENT>\n<TYPE>{kind}\n<SEQUENCE>{sequence}\n<FILENAME>{name}\n<DESCRIPTION>{kind}\n"
        f"<TEXT>\n<html><body>\n{body}\n</body></html>\n</TEXT>\n</DOCUMENT>\n"
    )


def _unit_sales(name: str) -> Iterator[str]:
    yield f"<p><b>{name} Reports Units Shipped</b></p>"
    yield f"<p>{name} shipped a record number of units last quarter. It will report its financial results later.</p>"
    yield "<table><tr><td></td><td>Produced</td><td>Shipped</td></tr>"
    yield "<tr><td>Gizmos</td><td>412,300</td><td>398,750</td></tr></table>"


def _results(company: Company, filing: Filing, quarter: Quarter) -> Iterator[str]:
    name, columns = escape(company.profile.name), list(_columns(company, filing, quarter))
    lines, which = columns[0][2], f"{ORDINALS[quarter.number - 1]} quarter of fiscal {quarter.fiscal_year}"
    yield f"<p><b>{name} Reports Results for the {which.title()}</b></p>"
    yield (
        f"<p>{name} today reported revenue of {_in_millions(lines['Revenues'])} "
        f"for the {which}, which ended {_day(quarter.end)}.</p>"
    )
    adjusted = lines["NetIncomeLoss"] + lines["ShareBasedCompensation"] * (1 - TAX_RATE)
    yield (
        f"<p>Non-GAAP net {'income' if adjusted > 0 else 'loss'}, which excludes stock-based compensation, "
        f"was {_in_millions(adjusted)}, or ${abs(adjusted) / lines[SHARE_TAGS[1]]:.2f} per diluted share.</p>"
    )
    if guided := guided_revenue(company, filing):
        following = f"{ORDINALS[quarter.number % 4]} quarter of fiscal {quarter.fiscal_year + quarter.number // 4}"
        yield "<p><b>Outlook</b></p>"
        yield f"<p>For the {following}, revenue is expected to be ${guided[0]:,} million to ${guided[1]:,} million.</p>"
    yield f"<p><b>{name}</b></p>\n<p><b>Condensed Consolidated Statements of Income</b></p>"
    yield "<p>(In thousands, except per share amounts) (Unaudited)</p>"
    yield from _statement(BANK if isinstance(company.profile.business, Banking) else MAKER, columns)


def _columns(company: Company, filing: Filing, quarter: Quarter) -> Iterator[Column]:
    at = company.quarters.index(quarter)
    for length in sorted({1, quarter.number}):
        for end in (company.quarters[index].end for index in (at, at - 4) if index >= 0):
            yield length, end, company.stated(end, length, on=filing.filed)


def _statement(top: dict[str, str], columns: Sequence[Column]) -> Iterator[str]:
    lengths = [length for length, _, _ in columns]
    spans = (f'<td colspan="{lengths.count(n)}">{MONTHS[n]} Months Ended</td>' for n in sorted(set(lengths)))
    yield f"<table>\n<tr><td></td>{''.join(spans)}</tr>"
    yield _row("", [_day(end) for _, end, _ in columns])
    for label, tag in (*top.items(), *BOTTOM.items(), *SHARES.items()):
        yield _row(label, [_amount(tag, lines[tag]) if tag else "" for _, _, lines in columns])
    yield "</table>"


def _row(label: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in (label, *cells))}</tr>"


def _amount(tag: str, value: float) -> str:
    digits = f"{abs(value):.2f}" if tag in EPS_TAGS else f"{abs(value) / 1000:,.0f}"
    symbol = "$" if tag in ("Revenues", "NetIncomeLoss", *EPS_TAGS) else ""
    return f"{symbol}({digits})" if value < 0 else symbol + digits


def _in_millions(amount: float) -> str:
    return f"${abs(amount) / MILLION:,.1f} million"


def _day(day: date) -> str:
    return f"{day:%B} {day.day}, {day.year}"
