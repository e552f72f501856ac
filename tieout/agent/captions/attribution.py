"""Follows which company an answer is speaking of, to find a sentence that cites another's figure."""

import re
from collections.abc import Mapping

from tieout.agent.directions import LESS, MORE
from tieout.agent.names import NAME, company_pattern
from tieout.agent.sentences import fold
from tieout.agent.standing import AHEAD, BEHIND
from tieout.agent.vocabulary import either
from tieout.core.debate import REFERENCE

AGAINST = rf"(?:{MORE}|{LESS}|{AHEAD}|{BEHIND}|{either('than against versus vs unlike like compared relative')})"
# After these words a figure may belong to either side of a comparison.
COMPARISON = re.compile(rf"\b{AGAINST}\b", re.IGNORECASE)
OWNER_FOLLOWS = re.compile(r" (?:for|at|of|in|from) ")
JOINED = re.compile(r"(?:'s)?(?:,|,? and|,? or| ?/) ?")
LISTED = re.compile(r",? (?:and |vs\.? |versus )?")
PRONOUN = re.compile(r"(?:Its?|The (?:stock|company))\b")


class Attribution:
    def __init__(self, companies: Mapping[str, str]) -> None:
        self._tickers = list(companies)
        # "First Solar" and "First Bancorp" share a word, so each is matched by itself.
        self._patterns = [re.compile(rf"(?<![\w.-])(?:{company_pattern(fold(n), t)})") for t, n in companies.items()]
        self._heading: set[str] = set()  # of the last heading that named any
        self.last: set[str] = set()  # of the last sentence that did

    def follow(self, sentence: str, subjects: Mapping[str, str], *, is_title: bool) -> None:
        """Call it for each sentence that the reader sees."""
        named = self.named(sentence) | set(subjects.values()).intersection(self._tickers)
        if named and is_title:
            self._heading = named
        if named:
            self.last = named | self.last if COMPARISON.search(sentence) and not is_title else named

    def named(self, sentence: str) -> set[str]:
        return {ticker for *_, ticker in self.mentions(fold(REFERENCE.sub(" ", sentence)))}

    def masked(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(NAME, text)
        return text

    def is_wrong(self, sentence: str, subjects: Mapping[str, str]) -> bool:
        """`subjects` gives the ticker behind each name that the sentence cites, where it has one."""
        parts = REFERENCE.split(fold(sentence))
        texts, owners = parts[::2], set[str]()
        if not subjects:
            return False
        if not self.named(sentence) and (self._heading or PRONOUN.match(sentence)):
            owners = self._heading | self.last
        if self._is_out_of_order(texts, [subjects[name] for name in parts[1::2]]):
            return True
        for name, before, after in zip(parts[1::2], texts, texts[1:], strict=False):
            owners = self._owners(before, owners)
            follows = OWNER_FOLLOWS.match(after)
            told = {ticker for start, _, ticker in self.mentions(after) if follows and start == follows.end()}
            if (claimed := told or owners) and subjects.get(name) in self._tickers and subjects[name] not in claimed:
                return True
        return False

    def _is_out_of_order(self, texts: list[str], cited: list[str]) -> bool:
        """As in "A and B trade at b and a"."""
        named = [ticker for *_, ticker in self.mentions(texts[0])]
        is_a_list = all(map(LISTED.fullmatch, texts[1:-1])) and not self.mentions(texts[-1])
        leads_with_another = PRONOUN.match(texts[0]) or COMPARISON.match(texts[0])
        return is_a_list and named != cited and sorted(named) == sorted(cited) and not leads_with_another

    def _owners(self, text: str, earlier: set[str]) -> set[str]:
        """Who the next figure is said to be about. Nobody, if the sentence leaves that open."""
        if not (mentions := self.mentions(text)):
            return set() if COMPARISON.search(text) else earlier
        start, end, ticker = mentions.pop()
        group = {ticker}
        if text[end:] in ("'s ", "' "):
            return group | {other for at, _, other in mentions if at == start}
        while mentions and (mentions[-1][0] == start or JOINED.fullmatch(text, mentions[-1][1], start)):
            start, _, ticker = mentions.pop()
            group.add(ticker)
        is_an_object = COMPARISON.search(text) or OWNER_FOLLOWS.fullmatch(text, 0, start)
        return set() if is_an_object else group | {other for *_, other in mentions}

    def mentions(self, text: str) -> list[tuple[int, int, str]]:
        each = zip(self._tickers, self._patterns, strict=True)
        return sorted((*found.span(), ticker) for ticker, pattern in each for found in pattern.finditer(text))
