"""Tagging slips that only the company's other filings expose."""

from collections.abc import Mapping

from tieout.core.period import ONE_DAY
from tieout.warehouse.metrics.filed import Filed, close_to
from tieout.warehouse.metrics.fiscal import Key
from tieout.warehouse.metrics.metric import Line
from tieout.warehouse.metrics.versions import Version

Versions = Mapping[Key, list[Version]]
NEARLY_ALL = 0.95


def is_misdated(new: Version, filing: list[Version], versions: Versions, line: Line) -> bool:
    """Whether it is another period's value: a quarter's tagged as the half year's, or a year's as its last quarter."""
    end, earlier = new.period.end, versions.get(new.key)
    if not new.value or not new.period.start or (earlier and close_to(earlier[-1].value, new.value, 0.2)):
        return False
    if not earlier and not (line.steady and new.quarters == 1):
        return False
    same_end = [version for version in filing if version.period.end == end]
    same_end += (found[-1] for quarters in (1, 2, 3, 4) if (found := versions.get((end, quarters))))
    for twin in same_end:
        if twin.quarters != new.quarters and twin.value == new.value:
            before = versions.get((new.period.start - ONE_DAY, twin.quarters - 1))
            if earlier or (before and 0 < before[-1].value < twin.value):
                return True
    return False


def parts_left_out(filing: list[Filed], versions: Versions, line: Line) -> list[str]:
    """The tags of a sum that this filing does without, shown by its falling short at a date filed before."""
    for filed in filing:
        if not (earlier := versions.get((filed.place[1], 0))):
            continue
        whole, own = earlier[-1], line.choose(filed)
        parts = {fact.tag: fact.value for fact in whole.recipe.plus}
        if own and own.value < NEARLY_ALL * whole.value and all(parts.get(f.tag) == f.value for f in own.plus):
            return [tag for tag, value in parts.items() if value and not filed.get(tag)]
    return []
