"""Small filings, and a server that adds them to a fictional company's index."""

import json
from html import escape

from tieout.demo.reply import Reply, as_json

TICKER = "GIZMOS"
BUSINESS = (
    "In this report, the terms we and our refer to the company and its subsidiaries.",
    "We design and build measuring instruments for laboratories and factories.",
    "Our instruments are sold through distributors in most regions of the world.",
)
RISKS = (
    "Demand for our instruments depends on the research budgets of universities.",
    "A fire at our only calibration plant could stop shipments for many weeks.",
    "We rely on one supplier for the sensors inside our largest product line.",
    "Swings in exchange rates may reduce the value of sales made abroad.",
)
MDNA = (
    "Revenue rose 12% to $410 million in the second quarter of 2025, driven by demand for spectrometers.",
    "We believe that our cash will cover our operating needs for the foreseeable future.",
)


def page(*paragraphs):
    body = "".join(each if each.startswith("<div") else f"<p>{escape(each)}</p>" for each in paragraphs)
    return f"<html><head><title>Filing</title></head><body>{body}</body></html>".encode("ascii", "xmlcharrefreplace")


def _items(*items):
    """A table of contents that links to each item, then the items."""
    links = "".join(
        f'<tr><td><a href="#i{n}">{title}</a></td><td>{n + 1}</td></tr>' for n, (title, _) in enumerate(items)
    )
    parts = [f"<div><table>{links}</table></div>"]
    for n, (title, paragraphs) in enumerate(items):
        parts += [f'<div id="i{n}"></div><div style="font-weight:700">{title}</div>', *paragraphs]
    return page(*parts)


def annual(risks=RISKS, mdna=MDNA, notes=()):
    return _items(
        ("PART I", ()),
        ("Item 1. Business", BUSINESS),
        ("Item 1A. Risk Factors", risks),
        ("Item 2. Properties", ["We own a calibration plant and lease a warehouse beside the river."]),
        ("PART II", ()),
        ("Item 7. Management's Discussion and Analysis of Financial Condition and Results of Operations", mdna),
        ("Item 8. Financial Statements", ["The statements follow generally accepted principles throughout.", *notes]),
    )


def quarterly(risks, mdna=MDNA, notes=()):
    return _items(
        ("PART I", ()),
        ("Item 1. Financial Statements", ["The statements follow generally accepted principles throughout.", *notes]),
        ("Item 2. Management's Discussion and Analysis of Financial Condition and Results of Operations", mdna),
        ("Item 4. Controls and Procedures", ["Management found the disclosure controls to be effective overall."]),
        ("PART II", ()),
        ("Item 1. Legal Proceedings", ["We are party to routine claims in the ordinary course of business."]),
        ("Item 1A. Risk Factors", risks),
        ("Item 2. Unregistered Sales of Equity Securities", ["We bought back none of our own shares in the period."]),
        ("Item 6. Exhibits", ["The exhibits are listed in the index that follows the signatures."]),
    )


def current(item, *paragraphs):
    title = "Departure of Directors or Certain Officers; Election of Directors; Appointment of Certain Officers."
    return page(f"Item {item} {title if item == '5.02' else ''}", *paragraphs, "SIGNATURES", "Officer Z has resigned.")


def trade(code, shares, price, day="2025-11-03", note="", held="D"):
    return f"""<nonDerivativeTransaction><transactionDate><value>{day}</value></transactionDate>
        <transactionCoding><transactionCode>{code}</transactionCode>{note and f'<footnoteId id="{note}"/>'}
        </transactionCoding><transactionAmounts><transactionShares><value>{shares}</value></transactionShares>
        <transactionPricePerShare><value>{price}</value></transactionPricePerShare></transactionAmounts>
        <postTransactionAmounts><sharesOwnedFollowingTransaction><value>9000</value>
        </sharesOwnedFollowingTransaction></postTransactionAmounts>
        <ownershipNature><directOrIndirectOwnership><value>{held}</value></directOrIndirectOwnership></ownershipNature>
        </nonDerivativeTransaction>"""


def form4(cik, *trades, owner="Officer A", plan=0):
    return f"""<?xml version="1.0"?><ownershipDocument><issuer><issuerCik>{cik:010d}</issuerCik></issuer>
        <reportingOwner><reportingOwnerId><rptOwnerName>{owner}</rptOwnerName></reportingOwnerId>
        <reportingOwnerRelationship><isDirector>1</isDirector></reportingOwnerRelationship></reportingOwner>
        <aff10b5One>{plan}</aff10b5One><nonDerivativeTable>{"".join(trades)}</nonDerivativeTable>
        {'<footnotes><footnote id="F1">Under a Rule 10b5-1 plan.</footnote></footnotes>' * ("F1" in "".join(trades))}
        </ownershipDocument>""".encode()


class Archive:
    """The company's index lists only what is filed here, so its statements are known at the end of their days."""

    def __init__(self, server):
        self.cik = server.market.listings[TICKER].cik
        self.server, self._rows, self._bodies, self._usual = server, [], {}, server.reply
        server.reply = self._reply

    def file(self, form, day, body=None, items=""):
        accession = f"0009999999-25-{len(self._rows) + 1:06d}"
        name = f"doc{len(self._rows)}.{'xml' if form.startswith('4') else 'htm'}"
        self._rows.append((accession, day, form, f"{day}T16:30:00.000Z", items, "xsl/" * form.startswith("4") + name))
        if body is not None:
            self._bodies[f"www.sec.gov/Archives/edgar/data/{self.cik}/{accession.replace('-', '')}/{name}"] = body
        return accession

    def fetched(self):
        return [address for address in self.server.requests if address in self._bodies]

    def _reply(self, address, query, headers):
        if address in self._bodies:
            return Reply(200, "text/html", self._bodies[address])
        usual = self._usual(address, query, headers)
        if address != f"data.sec.gov/submissions/CIK{self.cik:010d}.json":
            return usual
        names = ("accessionNumber", "filingDate", "form", "acceptanceDateTime", "items", "primaryDocument")
        recent = {name: [row[at] for row in self._rows] for at, name in enumerate(names)}
        return as_json(json.loads(usual.body) | {"filings": {"recent": recent}})
