"""What an analyst hands in, before the gate, and the JSON schemas that ask a model for it."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from tieout.core.debate import Stance

UNOBSERVABLE = "unobservable"
MOST_CLAIMS = 5
THESIS_LINES = 2
MOST_POINTS = 3  # catalysts, and risks
VALUATION_LINES = 2
CLAIM_LENGTH = 400

Schema = dict[str, Any]


class CaseDraft(Struct, frozen=True):
    claims: tuple[str, ...]
    rebuttals: tuple[str, ...] = ()
    dcf: dict[str, float | None] | None = None  # this side's choice for each assumption


class FlipDraft(Struct, frozen=True):
    fact: str
    metric: str
    direction: str | None = None  # a model may leave it blank when the flip is unobservable
    threshold: float | None = None


class Verdict(Struct, frozen=True, kw_only=True):
    thesis: tuple[str, ...]
    catalysts: tuple[str, ...]
    risks: tuple[str, ...]
    valuation: tuple[str, ...]
    data_too_thin: bool = False
    stance: Stance
    confidence: Annotated[float, Meta(ge=0, le=1)] | None
    flip: FlipDraft


def case_schema() -> Schema:
    """Bull and bear share it, because a provider's prompt cache misses when the schema changes."""
    dcf = _record(growth=_number(-0.15, 0.35), terminal=_number(0.01, 0.035), rate=_number(0.03, 0.2))
    return _record(rebuttals=_lines(MOST_CLAIMS), claims=_lines(MOST_CLAIMS), dcf=dcf)


def verdict_schema(watchable: list[str]) -> Schema:
    """The reasons come before the stance, so that a model writes them first."""
    return _record(
        valuation=_lines(VALUATION_LINES),
        catalysts=_lines(MOST_POINTS),
        risks=_lines(MOST_POINTS),
        thesis=_lines(THESIS_LINES),
        data_too_thin={"type": "boolean"},
        stance=_choice("long", "short", "pass"),
        confidence=_number(0, 1),
        flip=_record(
            fact=_line(),
            metric=_choice(*watchable, UNOBSERVABLE),
            direction=_choice("above", "below"),
            threshold={"type": "number"},
        ),
    )


# Spelled out, because strict modes and grammars share only this subset: no $ref, union or optional field.
def _record(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _number(low: float, high: float) -> Schema:
    return {"type": "number", "minimum": low, "maximum": high}


def _line() -> Schema:
    return {"type": "string", "maxLength": CLAIM_LENGTH}


def _lines(most: int) -> Schema:
    return {"type": "array", "items": _line(), "maxItems": most}


def _choice(*options: str) -> Schema:
    return {"type": "string", "enum": list(options)}
