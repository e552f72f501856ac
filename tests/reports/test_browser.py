import shutil

import pytest
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from tests.reports.sample import ARCHIVE, sample_run, saying_everywhere
from tieout.reports.index import render_index
from tieout.reports.note import render_note

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report on a phone. A request, a script error or a policy breach fails the test."""
    page = browser.new_page(viewport={"width": 390, "height": 844}, offline=True)
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))

    def open_report(html, fragment=""):
        file = tmp_path / "report.html"
        file.write_text(html, encoding="utf-8")
        page.goto(file.as_uri() + fragment)
        return page

    yield open_report
    page.close()
    assert problems == []


def test_a_click_leads_from_a_figure_through_its_formula_to_the_filing(visit, rendered):
    page = visit(rendered.html)
    page.locator(".key-figures").get_by_text("23.3x").click()
    explorer = page.get_by_role("dialog")
    assert explorer.locator(".formula").inner_text() == "a / b"
    explorer.locator(".input", has_text="Net income").click()
    explorer.locator(".input", has_text="10-K").click()
    for fact in (
        "us-gaap:NetIncome",
        "0009900001-25-000012",
        "1 Oct 2025 to 31 Dec 2025",
        "5 Feb 2026, 16:31",
    ):
        assert fact in explorer.inner_text()
    filing = explorer.get_by_role("link", name="Open the filing on sec.gov")
    assert filing.get_attribute("href").startswith(f"{ARCHIVE}/000990000125000012/")
    explorer.get_by_role("button", name="P/E").click()
    assert explorer.locator(".receipt-value").inner_text() == "23.3x"


def test_the_keyboard_opens_a_figure_in_a_chart_and_returns_to_it(visit, rendered):
    page = visit(rendered.html)
    page.locator(".key-figures [data-receipt]").last.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator("#receipt-title").inner_text() == "Total return"
    page.keyboard.press("Escape")
    assert not page.get_by_role("dialog").is_visible()
    assert page.evaluate("document.activeElement.tagName") == "tspan"


def test_a_link_from_markdown_opens_an_assumption_with_its_chooser_and_range(visit, note, rendered):
    page = visit(rendered.html, f"#r-{note.debate.call.confidence.id}")
    assert "Chosen by rules Allowed range 0.5 to 0.95" in " ".join(page.inner_text("dialog").split())


def test_markup_in_a_name_a_claim_or_a_receipt_stays_text(visit):
    markup = "</script><img src=x onerror=\"document.title='ran'\">"
    page = visit(render_note(saying_everywhere(markup)).html)
    assert page.inner_text("h1") == markup
    assert page.locator(".bull .claim").first.inner_text().startswith(markup)
    page.locator(".bull [data-receipt]").first.click()
    assert page.inner_text("#receipt-title") == markup
    assert page.locator("img, dialog a").count() == 0


def test_nothing_scrolls_sideways_on_a_phone(visit, note, rendered):
    def wide(quarter):
        margins = {label: value and replace(value, value=-123.45) for label, value in quarter.margins.items()}
        return replace(quarter, revenue=replace(quarter.revenue, unit="TWD", value=868e9), margins=margins)

    foreign = replace(note, quarters=tuple(wide(quarter) for quarter in note.quarters[5:]))
    unbroken = saying_everywhere("w" * 90)
    for html in (
        rendered.html,
        render_note(foreign).html,
        render_note(unbroken).html,
        render_index(sample_run()),
    ):
        assert visit(html).evaluate("document.documentElement.scrollWidth") == 390
