"""Reading a dimension member's name. Its proper label is in another file, which the desk does not fetch."""

import re
from importlib.resources import files

WORD = re.compile(r"[A-Z]\d(?!\d)|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|(?:Mc)?[A-Z]?[a-z]+|\d+")
# Older names leave "and" in lower case, as in HomeandGarden. Broadband and Thailand must survive.
JOINED_AND = re.compile(r"(?<=[a-z]{3})(?<![lb])(?<!br|mm|em)(?<!hous)and(?=[A-Z])")
MINOR_WORDS = frozenset({"And", "Of", "The", "Or", "For", "To", "In", "Excluding", "Including"})
# Members of the standard taxonomies that do not read well word by word.
STANDARD_LABELS = {
    "country:GB": "United Kingdom",
    "country:KR": "South Korea",
    "us-gaap:NonUsMember": "Other countries",
    "us-gaap:AllOtherSegmentsMember": "Other segments",
    "us-gaap:CorporateNonSegmentMember": "Corporate",
    "us-gaap:MaterialReconcilingItemsMember": "Reconciling items",
    "us-gaap:IntersegmentEliminationMember": "Eliminations",
    "us-gaap:ServiceOtherMember": "Other services",
    "us-gaap:ProductAndServiceOtherMember": "Other",
}


def words(member: str) -> list[str]:
    """us-gaap:CommonClassB1Member is Common, Class, B1."""
    return WORD.findall(JOINED_AND.sub("And", member.rpartition(":")[2].removesuffix("Member")))


def label(member: str) -> str:
    if member in STANDARD_LABELS:
        return STANDARD_LABELS[member]
    if member.startswith("country:"):
        return _country(member.removeprefix("country:"))
    named = words(member) or [member]
    if len(named) > 1 and named[-1] in ("Segment", "Revenue", "Revenues"):
        named.pop()
    text = " ".join(word.lower() if word in MINOR_WORDS and place else word for place, word in enumerate(named))
    # A member's name starts with a capital, so a brand such as iPhone is filed as IPhone.
    return re.sub(r"^I (?=[A-Z][a-z])", "i", text)


def _country(code: str) -> str:
    table = files("tzdata").joinpath("zoneinfo/iso3166.tab").read_text("utf-8")
    found = re.search(rf"^{re.escape(code)}\t(.+)$", table, re.MULTILINE)
    return found[1] if found else code


def class_letters(member: str) -> frozenset[str]:
    """B for EquivalentClassB, and both letters for CommonClassAAndB."""
    named = words(member)
    start = next((place for place, word in enumerate(named) if word in ("Class", "Series")), len(named))
    return frozenset(word for word in named[start:] if re.fullmatch(r"[A-Z]\d?", word))
