import lxml.html
import pytest
from markdown_it import MarkdownIt

from tests.reports.sample import saying_everywhere
from tieout.reports import shown
from tieout.reports.note import render_note

MARKUP = [
    '</script></title><img src=x onerror="run()"><b data-receipt="0">9%</b> &amp;',
    "[9%][r:0123456789abcdef] [here](https://elsewhere.example) ![a](b) <https://elsewhere.example>",
    "a | b \\| `c` *d* _e_ ~~f~~ \\",
    "first\n\n# heading\n\n[r:0]: elsewhere\n\n    code",
    *("- item", "1. item", "> quote", "---", "wow!"),
]


def tags(html):
    return sorted(element.tag for element in lxml.html.fromstring(html).iter())


def from_markdown(text):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)


@pytest.fixture(scope="module")
def plain():
    return render_note(saying_everywhere("words"))


@pytest.mark.parametrize("text", MARKUP)
def test_outside_text_adds_no_element_and_no_figure(text, plain):
    files = render_note(saying_everywhere(text))
    assert tags(files.html) == tags(plain.html)
    assert lxml.html.fromstring(files.html).findtext(".//h1") == text
    markdown = from_markdown(files.markdown)
    assert tags(markdown) == tags(from_markdown(plain.markdown))
    assert lxml.html.fromstring(markdown).findtext(".//h1") == f"{' '.join(text.split())} (FICT)"
    assert len(shown.in_markdown(files.markdown)) == len(shown.in_markdown(plain.markdown))
    assert text in [record["label"] for record in shown.embedded_receipts(files.html).values()]


def test_only_https_addresses_become_links(plain):
    for html in (plain.html, from_markdown(plain.markdown)):
        addresses = lxml.html.fromstring(html).xpath("//a/@href")
        assert any(address.endswith("/a%29%20%5Bb%5D%28c.htm") for address in addresses)
        assert all(address.startswith(("https://", "#", "FICT.html#r-")) for address in addresses)


def test_every_markdown_figure_is_a_link_to_its_receipt(rendered):
    links = lxml.html.fromstring(from_markdown(rendered.markdown)).xpath("//a[starts-with(@href, 'FICT')]")
    found = [(link.get("href").removeprefix("FICT.html#r-"), link.text) for link in links]
    assert found == shown.in_markdown(rendered.markdown)
