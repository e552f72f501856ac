"""Guidance for revenue and earnings per share, from the prose. A phrase that is not plainly that is left alone."""

import re
from collections.abc import Iterator

from tieout.warehouse.documents.release import periods, scales
from tieout.warehouse.documents.release.calendar import Calendar
from tieout.warehouse.documents.release.model import Finding, Span

FIGURE = r"\d{1,3}(?:,\d{3})*(?:\.\d+)?"
SIZE = r"million|billion"
RANGE = re.compile(
    rf"\$ ?(?P<first>{FIGURE})(?: (?P<first_size>{SIZE}))?(?:"
    rf" ?(?:to|and|[-\u2013\u2014]) ?\$? ?(?P<high>{FIGURE})(?: (?P<high_size>{SIZE}))?"
    rf"|,? \(?(?:plus or minus|\+/-|±) ?(?:(?P<percent>{FIGURE}) ?(?:%|percent)"
    rf"|\$ ?(?P<tolerance>{FIGURE})(?: (?P<tolerance_size>{SIZE}))?))(?![\d%]|[.,]\d)"
)
PERIOD = re.compile(
    r"(?P<quarter>(?:first|second|third|fourth)[- ](?:fiscal )?quarter|\bq[1-4]\b)"
    r"(?:,? (?:of )?(?:the )?(?:fiscal |fy ?)?(?:year )?(?:20)?\d\d\b)?"
    r"|(?P<year>full[- ](?:fiscal )?year(?: fiscal)?|fiscal(?: year)?(?= 20)|\bfy"
    r"|\bfor(?= 20)|(?=20\d\d (?:guidance|outlook)))"
    r" ?(?P<number>(?:20)?\d\d\b)?"
)
LINKING = (
    r"is|are|now|still|expected|projected|anticipated|forecast|to|be|will|in|the|a|of|range|ranging|between|approximately"
    r"|about|guidance|outlook|for|within|total|(?<=range )from|(?<=ranging )from|full|year|fiscal|quarter"
    r"|first|second|third|fourth|20\d\d"
)
SUBJECT = re.compile(
    r"(?P<basis>(?:non-gaap|gaap|adjusted) )?(?:(?P<revenue>(?:total |net |consolidated )*(?:revenues?|sales))"
    r"|(?:diluted |net )*(?:eps|(?:earnings|income) per (?:diluted |common )*share))(?: ?\(?\d\)?)?"
    rf"(?:[ :,-]+(?:{LINKING})\b){{0,14}}"
    r"(?:[ :]+(?P<late_basis>gaap|non-gaap)(?:: [^a-z]+ to [^a-z]+ (?P<second_basis>non-gaap))?)?[ :,~]*$"
)
# Any other word before the subject may name a segment or a special measure.
MAY_PRECEDE = re.compile(
    r"(?:^|[^a-z -]|\s-|\b(?:expects?|expecting|anticipates?|projects?|forecasts?"
    r"|and|that|its|our|for|with|year|quarter"
    r"|guidance|outlook|targets?|million|billion|company|rais\w+|reaffirm\w+)) ?$"
)
LOOKS_AHEAD = re.compile(r"\bexpect|outlook|guidance|\btargets\b|anticipat|forecast")
LOOKS_BACK = re.compile(r"previous|\bprior\b|compared|\bwas\b|\bwere\b|\bsegment\b|\bwithdr")
ANOTHER_RANGE = re.compile(r" (?:\$|from \$?\d)")
CONTEXT = 700  # characters before a range in which its period and its purpose must be named
BASES = {"gaap": "gaap", "non-gaap": "non_gaap", "adjusted": "non_gaap", "": "unstated"}


def findings(text: str, calendar: Calendar) -> list[Finding]:
    """Two different ranges for one thing are an old and a new one, and neither is kept."""
    ranges: dict[tuple[str, Span], list[list[Finding]]] = {}
    for found in RANGE.finditer(text):
        if bounds := list(_bounds(text, found, calendar)):
            ranges.setdefault((bounds[0].metric.rpartition(":")[0], bounds[0].span), []).append(bounds)
    return [
        bound
        for rivals in ranges.values()
        if len({tuple(bound.value for bound in bounds) for bounds in rivals}) == 1
        for bound in rivals[0]
    ]


def _bounds(text: str, found: re.Match[str], calendar: Calendar) -> Iterator[Finding]:
    before, after = text[max(found.start() - CONTEXT, 0) : found.start()].lower(), text[found.end() :][:60].lower()
    subject = SUBJECT.search(before, max(len(before) - 160, 0))
    if not subject or not LOOKS_AHEAD.search(before) or ANOTHER_RANGE.match(after):
        return
    lead = before[: subject.start()]
    if not MAY_PRECEDE.search(lead[-20:]) or LOOKS_BACK.search(re.split(r"\. |•|\$", lead)[-1]):
        return
    metric = "revenue" if subject["revenue"] else "eps_diluted"
    basis = BASES[(subject["second_basis"] or subject["late_basis"] or subject["basis"] or "").strip()]
    if re.match(r",? (?:on an? (?:adjusted|non-gaap)|excluding|as adjusted)", after):
        basis = "non_gaap"
    sizes = [scales.FACTORS[found[name]] for name in ("first_size", "high_size") if found[name]]
    if bool(sizes) != (metric == "revenue"):
        return
    sizes, unit = sizes or [1], "USD" if sizes else "USD/shares"
    first = _value(found["first"], sizes[0])
    if found["high"]:
        values = {"low": (first, unit, "first"), "high": (_value(found["high"], sizes[-1]), unit, "high")}
        if not first < values["high"][0] <= 3 * first:
            return
    elif found["percent"]:
        values = {"mid": (first, unit, "first"), "tolerance": (_value(found["percent"], 0.01), "pure", "percent")}
    else:
        tolerance = _value(found["tolerance"], scales.FACTORS.get(found["tolerance_size"], sizes[0]))
        values = {"mid": (first, unit, "first"), "tolerance": (tolerance, unit, "tolerance")}
        if tolerance >= first:
            return
    span = _span(before, after, calendar)
    for bound, (value, bound_unit, group) in values.items():
        yield Finding(f"guidance:{metric}:{basis}:{bound}", span, value, bound_unit, f"text {found.start(group)}")


def _value(digits: str, factor: float) -> float:
    return round(float(digits.replace(",", "")) * factor, 6 if factor <= 1 else 0)


def _span(before: str, after: str, calendar: Calendar) -> Span:
    """Only the next quarter and the fiscal year in progress can be told."""
    following = re.match(r"(?: per (?:diluted )?share)? (?:for|in) (?:the )?", after)
    named = PERIOD.match(after, following.end()) if following else None
    named = named or next(reversed(list(PERIOD.finditer(before))), None)
    if named and calendar.quarter:
        if named["quarter"] and periods.quarter_in(named["quarter"]) == calendar.quarter % 4 + 1:
            return Span(periods.shifted(calendar.end, 1), 1)
        end = periods.shifted(calendar.end, 4 - calendar.quarter % 4)
        # A fiscal year is named for the year in which it ends, or begins.
        names = {end.year % 100, (end.year - (end.month < 4)) % 100}
        if not named["quarter"] and (not named["number"] or int(named["number"]) % 100 in names):
            return Span(end, 4)
    return Span(calendar.end, 0)
