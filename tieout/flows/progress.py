"""How a front door hears of progress. A flow's parameters go to the server, so a callback cannot be one."""

from collections.abc import Callable
from contextvars import ContextVar

# Called with the step just finished, and the number of steps in all.
listener: ContextVar[Callable[[str, int], None]] = ContextVar("listener", default=lambda step, total: None)
