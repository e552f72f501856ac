"""Sentences that report trouble as a fact, as against the same words in a risk that may never come."""

import re
from collections.abc import Iterable

from tieout.warehouse.documents.prose import Sentence

HYPOTHETICAL = re.compile(
    r"\b(?:if|unless|whether|should|could|would|might|may(?! \d)|in the event|in the case of|in the future)\b", re.I
)
DOUBT = re.compile(r"\b(?:substantial|significant) doubt\b", re.IGNORECASE)
GOING_CONCERN = re.compile(r"\bgoing.concern\b", re.IGNORECASE)
DOUBT_DENIED = re.compile(
    r"\b(?:no|not|never|nor) (?:\w+ ){0,8}(?:substantial|significant) doubt|\bpreviously\b"
    r"|\bdoubt (?:\w+ )?(?:does|did) not exist|\b(?:ASU|ASC|FASB)\b.*\b(?:requires?|defines?|guidance)\b"
    r"|\bdoubt\b.*\bexists when\b|\b(?:raised|existed)\b.*\b(?:prior year|last year)\b",
    re.IGNORECASE,
)
NOT_LIFTED = re.compile(
    r"\b(?:not|no assurance|cannot|unable|to|intended)\b(?: \w+){0,8} (?:alleviat|mitigat|resolv|eliminat)", re.I
)
LIFTED = re.compile(
    r"\b(?:(?:has|have) been|is|was) alleviated\b|\balleviate[sd]\b|\bplans alleviate\b"
    r"|\bno longer (?:exist|rais|subst|any)",
    re.IGNORECASE,
)
LEAVES = re.compile(
    r"\b(?:resign(?:s|ed|ing)?|retir(?:e|es|ed|ing)|step(?:s|ped|ping)? (?:down|aside)|depart(?:s|ed|ing)?"
    r"|(?:tendered|submitted|announced|accepted|notice of|notified .{0,80} of) (?:\S+ ){1,4}"
    r"(?:resignation|retirement|departure)(?! (?:plan|benefit|savings))"
    r"|(?:will|to|would|is) (?:be )?leav(?:e|ing)|left the company"
    r"|not (?:to )?(?:stand|seek|be standing)(?: for)? re-?elec\w+"
    r"|(?:was|been|be) (?:removed|dismissed)|terminated (?:the employment|\S+ \S+ (?:as|employment))"
    r"|employment (?:\S+ ){0,8}(?:was terminated|has been terminated|terminated|ended|will end)"
    r"|(?:ceased?|no longer) (?:to )?(?:serves?|be|serving)|separated? from|passed away|died"
    r"|transition(?:ing)? (?:out of|from) (?:his|her|their|the) (?:\w+ )?(?:role|position))\b",
    re.IGNORECASE,
)
# A new officer's past, and what a contract would pay.
NOT_LEAVING = re.compile(
    r"\b(?:prior to|previously|until (?:he|she)|is (?:a|the) retired|retired (?:\w+ ){0,3}in (?:\w+ )?\d{4}"
    r"|without cause,? or|good reason|eligible to retire|if|unless|in the event|in the case of)\b",
    re.IGNORECASE,
)
AUDITOR = re.compile(r"\b(?:dismiss\w+|resign\w+|declined to stand|engaged|appointed|selected)\b", re.IGNORECASE)
UNRELIABLE = re.compile(r"\b(?:no longer|not) be relied|\bnon-reliance\b.*\brestat|\bbe restated\b", re.IGNORECASE)


def going_concern(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Statements of substantial doubt. There are none if the report also says that the doubt is lifted."""
    stated = []
    for sentence in sentences:
        # What follows the doubt is often its consequence: "..., which may hinder our financing".
        if not (found := DOUBT.search(text := sentence.words)) or HYPOTHETICAL.search(text, 0, found.end()):
            continue
        stands = NOT_LIFTED.search(text)
        if LIFTED.search(text) and not stands:
            return []
        if GOING_CONCERN.search(text) and (stands or not DOUBT_DENIED.search(text)):
            stated.append(sentence)
    return stated


def departures(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Of item 5.02, which also holds appointments and pay plans."""
    found = []
    for sentence in sentences:
        text = re.sub(r"(?i)\bas previously \w+", "", sentence.words)
        if LEAVES.search(text) and not NOT_LEAVING.search(text):
            found.append(sentence)
    return found


def change_of_auditor(sentences: Iterable[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if AUDITOR.search(sentence.words)]


def non_reliance(sentences: Iterable[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if UNRELIABLE.search(sentence.words)]
