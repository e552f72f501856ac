"""What one section says that an earlier one did not, sentence by sentence, in time linear in their length."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tieout.warehouse.documents.prose import Sentence

MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
# What changes from one filing to the next without anyone having reworded anything.
ROLLED = re.compile(
    rf"\b(?:{MONTH})\b(?=,? \d| quarter)|\b[QH]\d\b|\b10-[KQ]\b|(?<![A-Za-z])\d[\d,.]*"
    r"|(?i:\b(?:first|second|third|fourth|three|six|nine|twelve)\b|\b(?:thousand|[mb]illion|trillion)\b"
    r"|\b(?:fiscal|quarter(?:s|ly)?|months?|years?|annual|periods?|half|ended|respectively)\b)"
)
WORD = re.compile(r"[a-z][a-z0-9]+")
SMALL_WORDS = frozenset(
    """an the and or of to in on for with by as at from that which such its it our we us their they this these those
    is are was were be been being also other any all both each company including well into same during""".split()  # noqa: SIM905
)
# A risk that has begun to happen, and the words of a filing's bad news.
HAPPENED = re.compile(
    r"\b(?:has|have) (?:recently |already )?(?:been )?\w+(?:ed|un)\b|\brecently\b"
    rf"|\b(?:[Ii]n|[Oo]n) (?:(?:{MONTH}) (?:\d+, )?|the \w+ quarter of (?:fiscal )?(?:year )?)20\d\d,"
)
GRAVE = re.compile(
    r"\b(?:investigat|subpoena|lawsuit|antitrust|fined|injunction|court|violat|tariff|sanction|export"
    r"|impairment|write-?(?:down|off)|restructur|restat|material weakness|default|covenant|recall"
    r"|breach|shortage|charge)",
    re.IGNORECASE,
)
# A sentence that means little without the one before it.
LEANS = re.compile(r"(?:It|They|As a result|In response|See|Refer)\b|(?:\w+ ){0,4}(?i:this|these|those|such(?! as))\b")
ROUTINE = re.compile(r"\b(?:ASU|FASB|early adoption|website)\b")
SAME_SENTENCE = 0.5  # the share of their words that two sentences must have in common
SAID_ELSEWHERE = 0.6  # the share of its phrases that marks a sentence as split off, merged or moved
COMMONEST = 40  # a word in more sentences than this is no clue to a match, which keeps the search linear
CANDIDATES = 6


class Change(NamedTuple):
    old: Sentence | None
    new: Sentence | None
    weight: float  # how much it tells, against the other changes of its section


class Changes(NamedTuple):
    """Each list is weightiest first."""

    added: list[Change]
    removed: list[Change]
    reworded: list[Change]


class _Text:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.by_terms: dict[tuple[str, ...], Sentence] = {}
        for sentence in sentences:
            if found := terms(sentence.words):
                self.by_terms.setdefault(found, sentence)
        self.phrases = {phrase for key in self.by_terms for phrase in pairwise(key)}
        self.holding: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for key in self.by_terms:
            for word in dict.fromkeys(key):
                self.holding[word].append(key)

    def nearest(self, key: tuple[str, ...]) -> tuple[str, ...] | None:
        votes: Counter[tuple[str, ...]] = Counter()
        for word in dict.fromkeys(key):
            if len(holders := self.holding.get(word, ())) <= COMMONEST:
                votes.update(holders)
        best = max((other for other, _ in votes.most_common(CANDIDATES)), key=lambda o: _likeness(key, o), default=None)
        return best if best and _likeness(key, best) >= SAME_SENTENCE else None

    def says(self, key: tuple[str, ...]) -> bool:
        return key in self.by_terms or sum(p in self.phrases for p in pairwise(key)) >= SAID_ELSEWHERE * len(key)

    def surprise(self, words: set[str]) -> float:
        """A word that the text never uses counts in full, and a familiar one hardly at all."""
        return round(sum(1 / (1 + len(self.holding.get(word, ()))) ** 2 for word in sorted(words)), 6)


def compare(old: Sequence[Sentence], new: Sequence[Sentence], familiar: Sequence[Sentence] = ()) -> Changes:
    """What is in `familiar` has been said before in some other filing, and so is no addition."""
    before, after, known = _Text(old), _Text(new), _Text(familiar)
    changes, rewritten = Changes([], [], []), set()
    for key, sentence in after.by_terms.items():
        if key in before.by_terms:
            continue
        if match := before.nearest(key):
            rewritten.add(match)
            if (fresh := set(key) ^ set(match)) and key not in known.by_terms:
                gained = set(key) - set(match)
                weight = before.surprise(gained) + after.surprise(fresh - gained) / 2 + min(len(fresh), 10) / 20
                earlier = before.by_terms[match]
                changes.reworded.append(Change(earlier, sentence, _weighed(weight, sentence, earlier.words)))
        elif not before.says(key) and not known.says(key) and not known.nearest(key):
            changes.added.append(Change(None, sentence, _weighed(1 + before.surprise(set(key)), sentence)))
    for key, sentence in before.by_terms.items():
        if key not in rewritten and not after.says(key) and not after.nearest(key):
            changes.removed.append(Change(sentence, None, _weighed(1 + after.surprise(set(key)), sentence)))
    return Changes(*(sorted(found, key=lambda change: -change.weight) for found in changes))


def terms(text: str) -> tuple[str, ...]:
    """The words that carry a sentence's meaning, without its dates and numbers."""
    return tuple(_stems(ROLLED.sub(" ", text).lower()))


def _stems(text: str) -> Iterator[str]:
    return (_stem(word) for word in WORD.findall(text) if word not in SMALL_WORDS)


@lru_cache(maxsize=16384)
def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{4})(?:ing|ed|es|e|ly|(?<!s)s)$", "", word)


def _likeness(one: tuple[str, ...], other: tuple[str, ...]) -> float:
    return 2 * len(set(one) & set(other)) / (len(set(one)) + len(set(other)))


def _weighed(novelty: float, sentence: Sentence, earlier: str = "") -> float:
    """The root keeps a long list of new nouns from outweighing a short piece of news."""
    text, weight = sentence.words, float(novelty**0.5)
    weight *= 1.5 if sentence.heading and text.endswith(".") else 1
    weight *= 1.5 if HAPPENED.search(text) and not HAPPENED.search(earlier) else 1
    weight *= 1.5 if GRAVE.search(text) and not GRAVE.search(earlier) else 1
    weight *= 0.2 if ROUTINE.search(text) else 1
    return weight * (0.75 if LEANS.match(text) else 1)
