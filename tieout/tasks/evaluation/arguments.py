"""Which claims argue. Code cannot tell whether an argument is good, but it can tell one from a list of figures."""

import re
from collections.abc import Iterable, Sequence

from tieout.agent.directions import DOWN, UP
from tieout.agent.standing import AHEAD, BEHIND
from tieout.core.debate import REFERENCE, Claim, Debate

FEWEST_WORDS = 3
ALIKE = 0.5  # the share of their words at which two claims are one
WORD = re.compile(r"[a-z]{3,}")
DIRECTION = re.compile(rf"{UP}|{DOWN}|{AHEAD}|{BEHIND}|above|below")
# Grammar, and words that only announce a figure.
NEUTRAL = frozenset(
    """the and but for with that this these those its their has have had was were are been being from also here
    there which while about into over per than then see note noted notes consider according given following
    dossier evidence figure figures number numbers value values data metric metrics item level company stock shares
    show shows shown showed list lists listed include includes included including report reports reported stand
    stands stood sit sits read reads reading come comes came equal equals current currently today now latest last
    trailing year quarter months period time""".split()  # noqa: SIM905
)


class Reader:
    """For one debate, whose figures' labels and company's name are not the analyst's own words."""

    def __init__(self, debate: Debate, company: str) -> None:
        self._figures, self._events, self._company = debate.figures, debate.events, company

    def arguments(self, claims: Iterable[Claim], said: Sequence[Claim] = ()) -> list[Claim]:
        """Those that bring new evidence and say something about it, repeating neither each other nor `said`."""
        found: list[Claim] = []
        heard = [self.own_words(claim) for claim in said]
        cited: set[str] = set()
        for claim in claims:
            words = self.own_words(claim)
            says_something = len(words) >= FEWEST_WORDS or any(map(DIRECTION.fullmatch, words))
            is_repeat = any(len(words & other) > ALIKE * len(words | other) for other in heard)
            if says_something and not is_repeat and not cited.issuperset(claim.cites):
                found.append(claim)
                heard.append(words)
                cited.update(claim.cites)
        return found

    def own_words(self, claim: Claim) -> set[str]:
        labels = ((self._figures.get(name) or self._events[name]).label for name in claim.cites)
        supplied = " ".join((self._company, *claim.cites, *labels)).lower()
        return set(WORD.findall(REFERENCE.sub(" ", claim.text).lower())) - set(WORD.findall(supplied)) - NEUTRAL
