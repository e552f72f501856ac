"""One spelling for each ticker: the SEC's."""

import re

from tieout.core.errors import BadInput

TICKER = re.compile(r"[A-Z0-9]{1,10}(-[A-Z0-9]{1,4}){0,2}")


def normalize(text: str) -> str:
    """BRK.B, brk-b, BRK/B and $BRK.B are all BRK-B."""
    ticker = re.sub(r"[./]", "-", text.strip().removeprefix("$").upper())
    if not TICKER.fullmatch(ticker):
        raise BadInput(f"{text[:40]!r} is not a ticker. Write it like AAPL or BRK-B.")
    return ticker
