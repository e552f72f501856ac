"""A few sentences on special items, non-GAAP results and guidance, word for word."""

import re
from collections.abc import Iterator

from tieout.warehouse.documents.release.model import Finding, Span

MOST_OF_A_KIND = 4
SHORTEST, LONGEST = 40, 450  # characters
MOST_FIGURES = 0.3  # of the words; more is a table
BOUNDARY = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!Inc\.)(?<!Corp\.)(?<!Co\.)(?<!vs\.)[\"”]? (?=[A-Z\"“(])| ?[•●▪◦·] ?"
)
AMOUNT = re.compile(r"\$ ?\(?\d")
TABLE = re.compile(r"[\d)%] \$? ?\(?[\d.,]+\)? \$? ?\(?\d|\$ \d")
KINDS = {  # a sentence is of the first kind that fits
    "guidance": re.compile(r"\b(?:expects?|(?:is|are) expected to|guidance|outlook)\b.*\$"),
    "special": re.compile(
        r"special items?|one-time|non-?recurring|impairment|restructuring|severance|settlement|litigation|\bfine\b"
        r"|write-?(?:down|off)|(?<!service )\bcharges?\b(?!-off)"
        r"|\b(?:gains?|loss(?:es)?) (?:of \S+ \w+ )?(?:on|from|included|related)\b(?! (?:continuing )?operations)"
        r"|tax benefit|valuation allowance"
    ),
    "non_gaap": re.compile(r"non-gaap|\badjusted\b"),
}
BOTTOM_LINE = re.compile(r"net (?:income|loss|earnings)|per (?:diluted )?share|\bEPS\b", re.IGNORECASE)
BOILERPLATE = re.compile(r"forward-looking|we believe|should not be considered|no assurance")


def findings(text: str, span: Span) -> Iterator[Finding]:
    """Those that speak of the bottom line come first."""
    kept: dict[str, list[str]] = {kind: [] for kind in KINDS}
    for start, sentence in sorted(_sentences(text), key=lambda found: not BOTTOM_LINE.search(found[1])):
        lowered = sentence.lower()
        kind = next((kind for kind, pattern in KINDS.items() if pattern.search(lowered)), None)
        if kind and len(kept[kind]) < MOST_OF_A_KIND and sentence not in kept[kind] and not BOILERPLATE.search(lowered):
            kept[kind].append(sentence)
            yield Finding(f"quote:{kind}:{len(kept[kind])}", span, start, "pure", sentence)


def _sentences(text: str) -> Iterator[tuple[int, str]]:
    """Those that give an amount."""
    start = 0
    for stop, following in [*(found.span() for found in BOUNDARY.finditer(text)), (len(text), 0)]:
        sentence = text[start:stop]
        if SHORTEST <= len(sentence) <= LONGEST and AMOUNT.search(sentence) and not TABLE.search(sentence):
            words = sentence.split()
            if sum(word.strip("$()%,.")[-1:].isdigit() for word in words) <= MOST_FIGURES * len(words):
                yield start, sentence
        start = following
