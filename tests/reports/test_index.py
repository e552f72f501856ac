import lxml.html
from msgspec.structs import replace

from tests.reports.sample import sample_run
from tieout.core import formats
from tieout.core.note import Outcome
from tieout.reports import shown
from tieout.reports.index import render_index


def test_notes_are_linked_in_order_of_stance_and_confidence():
    addresses = lxml.html.fromstring(render_index(sample_run())).xpath("//a/@href")
    tickers = ("UNRL", "FICT", "MYTH", "THIN")
    assert addresses == [f"{ticker}.html" for ticker in tickers]


def test_every_figure_is_printed_and_has_its_receipt():
    run = sample_run()
    html = render_index(run)
    figures = [figure for outcome in run.outcomes for figure in outcome.figures.values()]
    assert sorted(shown.in_html(html)) == sorted((figure.id, formats.show(figure)) for figure in figures)
    assert set(shown.embedded_receipts(html)) == {step.id for figure in figures for step in figure.walk()}


def test_failed_and_uncovered_names_are_listed_apart_with_their_messages():
    page = lxml.html.fromstring(render_index(sample_run()))
    assert page.xpath("//section[h2='Failed, or without a call']//dd/text()") == ["The SEC lists no ticker NOPE."]
    assert page.xpath("//section[h2='Not covered']//dd/text()") == ["FUND is a fund, not a company."]


def test_a_failed_name_with_a_note_has_its_link_and_its_message_as_text():
    outcome = Outcome(ticker="FICT", status="failed", has_note=True, error="<b>No prices</b>")
    page = lxml.html.fromstring(render_index(replace(sample_run(), outcomes=(outcome,))))
    assert "FICT.html" in page.xpath("//a/@href")
    assert "<b>No prices</b>" in page.find_class("reasons")[0].text_content()
