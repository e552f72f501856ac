"""The result of one check."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from tieout.core.errors import TieoutError


class Finding(Struct, frozen=True):
    check: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    fix: str = ""


def attempt(check: str, look: Callable[[], Iterable[Finding]], fix: str = "") -> list[Finding]:
    """One check that breaks must not hide the others. Tieout's own errors name their fix, as a rule."""
    found = []
    try:
        for finding in look():
            found.append(finding)
    except Exception as error:
        detail = str(error) if isinstance(error, TieoutError) else f"{type(error).__name__}: {error}"
        found.append(Finding(check, "failed", detail, fix))
    return found
