"""Whether a new model or prompt has changed the desk's temperament."""

from collections import Counter
from collections.abc import Sequence

STANCES = ("long", "short", "pass")
FEWEST_CALLS = 20
LEAST_SHIFT = 0.2  # of all calls, moved from one stance to another
CHI_SQUARED_95 = 5.99  # on two degrees of freedom


def warning(before: Sequence[str], after: Sequence[str]) -> str:
    """Given stances under the old set-up and the new, a sentence if the mix moved by more than chance."""
    if min(len(before), len(after)) < FEWEST_CALLS:
        return ""
    old, new = Counter(before), Counter(after)
    gaps = {stance: new[stance] / len(after) - old[stance] / len(before) for stance in STANCES}
    pooled = {stance: (old[stance] + new[stance]) / (len(before) + len(after)) for stance in STANCES}
    chi_squared = sum(gaps[s] ** 2 / pooled[s] for s in STANCES if pooled[s]) / (1 / len(before) + 1 / len(after))
    if sum(map(abs, gaps.values())) / 2 < LEAST_SHIFT or chi_squared < CHI_SQUARED_95:
        return ""
    was, now = (", ".join(f"{mix[stance]} {stance}" for stance in STANCES) for mix in (old, new))
    return f"The mix of stances shifted when the model or prompt changed: from {was} to {now}."
