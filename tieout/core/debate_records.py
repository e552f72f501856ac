"""A debate as plain JSON values that hold all its receipts, so that it can be shown again as it was argued."""

from typing import Any

import msgspec

from tieout.core import records
from tieout.core.debate import Call, Case, Claim, Debate, Flip
from tieout.core.dossier import Event
from tieout.core.figure import Figure

Side = tuple[tuple[Claim, ...], tuple[Claim, ...]]  # claims, then rebuttals


def figures_of(debate: Debate) -> list[Figure]:
    call = debate.call
    chosen = (call.confidence, call.flip.threshold if call.flip else None)
    return [*debate.figures.values(), *(figure for figure in chosen if figure)]


def flatten(debate: Debate) -> dict[str, Any]:
    """The debate with each figure as a pointer to its receipt."""

    def pointer(figure: Figure | None) -> list[str] | None:
        return [figure.id, figure.label, figure.metric, figure.span, figure.untied] if figure else None

    call = debate.call
    flip = call.flip and msgspec.structs.asdict(call.flip) | {"threshold": pointer(call.flip.threshold)}
    return msgspec.structs.asdict(debate) | {
        # Each side's valuation is among the debate's figures.
        "bull": [debate.bull.claims, debate.bull.rebuttals],
        "bear": [debate.bear.claims, debate.bear.rebuttals],
        "call": msgspec.structs.asdict(call) | {"confidence": pointer(call.confidence), "flip": flip},
        "figures": {name: pointer(figure) for name, figure in debate.figures.items()},
    }


def rebuild(flat: dict[str, Any], receipts: dict[str, records.Record]) -> Debate:
    def figure(pointer: list[str]) -> Figure:
        key, label, metric, span, untied = pointer
        return records.restore(key, receipts.__getitem__).named(label, metric=metric, span=span, untied=untied)

    call, flip = flat["call"], flat["call"]["flip"]
    words = {
        name: msgspec.convert(call[name], tuple[Claim, ...]) for name in ("thesis", "catalysts", "risks", "valuation")
    }
    return Debate(
        as_of=flat["as_of"],
        analyst=flat["analyst"],
        prompt_hash=flat["prompt_hash"],
        dropped=flat["dropped"],
        bull=Case(*msgspec.convert(flat["bull"], Side)),
        bear=Case(*msgspec.convert(flat["bear"], Side)),
        events=msgspec.convert(flat["events"], dict[str, Event]),
        figures={name: figure(pointer) for name, pointer in flat["figures"].items()},
        call=Call(
            stance=call["stance"],
            pass_reason=call["pass_reason"],
            confidence=call["confidence"] and figure(call["confidence"]),
            flip_fact=call["flip_fact"] and Claim(**call["flip_fact"]),
            flip=flip and Flip(flip["name"], flip["direction"], figure(flip["threshold"])),
            **words,
        ),
    )
