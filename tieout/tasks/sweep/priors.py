"""What the reconciler is told of its own previous call."""

from collections.abc import Sequence

from tieout.core import clock, formats, units
from tieout.core.alerts import Alert
from tieout.core.debate import Claim, Debate
from tieout.core.dossier import Prior
from tieout.core.note import NEWS


def for_reconciler(previous: Debate | None, alerts: Sequence[Alert], analyst: str) -> Prior | None:
    """Another analyst's call is not its prior."""
    if not previous or previous.analyst != analyst:
        return None
    call = previous.call
    words = [f"{call.stance} ({call.pass_reason})." if call.pass_reason else f"{call.stance}."]
    if call.confidence:
        words.append(f"Confidence {formats.show(call.confidence)}.")
    words += (_unquoted(claim, previous) for claim in call.thesis[:1])
    if flip := call.flip:
        words.append(f"Flip: {flip.name} {flip.direction} {formats.show(flip.threshold)}, on that day's share basis.")
    changes = tuple(_unquoted(alert.claim, alert) for alert in alerts)
    return Prior(clock.day_of(previous.as_of), " ".join(words), changes)


def _unquoted(claim: Claim, evidence: Debate | Alert) -> str:
    """A filing's words reach a model only inside the dossier's fence."""
    text = claim.text
    for name, figure in evidence.figures.items():
        if figure.unit == units.QUOTATION:
            # A headline's label holds its publisher, which is outside text too.
            stand_in = "(a headline)" if name.startswith(NEWS) else f"(a passage: {figure.label})"
            text = text.replace(f"{{{{{name}}}}}", stand_in)
    return Claim(text).spelled(evidence.figures, evidence.events)
