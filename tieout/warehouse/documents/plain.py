"""A document as one line of plain text. A quotation's receipt is a span of this text."""

import lxml.html
from lxml import etree

from tieout.core.errors import CorruptReply

UNSEEN = ("script", "style", "head", "ix:header")
BLOCKS = ("p", "div", "br", "td", "th", "tr", "li", "h1", "h2", "h3", "h4", "h5", "h6", "table")


def parse(document: bytes) -> lxml.html.HtmlElement:
    try:
        return lxml.html.document_fromstring(document, lxml.html.HTMLParser(huge_tree=True))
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
