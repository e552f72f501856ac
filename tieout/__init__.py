"""Tieout: a research desk that prints only figures it can trace."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tieout.desk import Desk

__all__ = ["Desk"]


def __getattr__(name: str) -> Any:
    # Lazy, so that the command line does not pay for pandas.
    if name == "Desk":
        from tieout.desk import Desk

        return Desk
    raise AttributeError(f"module 'tieout' has no attribute {name!r}")
