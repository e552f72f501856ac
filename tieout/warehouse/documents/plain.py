"""A document as one line of plain text. A quotation's receipt is a span of this text."""

import re

import lxml.html
from lxml import etree

from tieout.core.errors import CorruptReply

UNSEEN = ("script", "style", "head", "ix:header")
BLOCKS = ("p", "div", "br", "td", "th", "tr", "li", "h1", "h2", "h3", "h4", "h5", "h6", "table")
CONTROLS = bytes.maketrans(bytes(range(32)), b" " * 32)
ESCAPED_CONTROL = re.compile(
    rb"&#(?:0*(?:[12]?\d|3[01]|6553[45])(?!\d)|[xX]0*(?:1?[\da-fA-F]|[fF]{3}[eEfF])(?![\da-fA-F]));?"
)


def as_ascii(document: bytes) -> bytes:
    """Filings seldom declare an encoding, so lxml would take UTF-8 for Latin-1. It also refuses control codes."""
    escaped = document.decode(errors="replace").encode("ascii", "xmlcharrefreplace")
    return ESCAPED_CONTROL.sub(b" ", escaped.translate(CONTROLS))


def parse(document: bytes) -> lxml.html.HtmlElement:
    try:
        return lxml.html.document_fromstring(as_ascii(document), lxml.html.HTMLParser(huge_tree=True))
    except etree.ParserError:
        raise CorruptReply("the document is empty") from None


def text_of(document: bytes) -> str:
    root = parse(document)
    for element in list(root.iter(*UNSEEN)):
        element.drop_tree()
    # Inline tags often split a word, and block tags never do.
    for element in root.iter(*BLOCKS):
        element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    return " ".join(root.text_content().split())
