"""One spelling for each ticker: the SEC's."""

import re

from tieout.core.errors import BadInput

MOST_NAMES = 20_000  # about twice the SEC's whole map
TICKER = re.compile(r"[A-Z0-9]{1,10}(-[A-Z0-9]{1,4}){0,2}")
SLUG = re.compile(r"[a-z0-9][a-z0-9.-]{0,79}")
MINT = re.compile(r"[1-9A-HJ-NP-Za-km-z]{32,44}")  # a Solana address
PROTOCOL, COIN = "defi:", "-USD"
CASH = "cash"  # what the crypto benchmark is itself judged against


def normalize(text: str) -> str:
    """BRK.B, brk-b, BRK/B and $BRK.B are all BRK-B. A protocol is defi:slug, in lower case."""
    if is_protocol(name := text.strip().lower()):
        if not SLUG.fullmatch(slug(name)):
            raise BadInput(f"{text[:40]!r} is not a protocol. Write it like defi:aave.")
        return name
    ticker = re.sub(r"[./]", "-", text.strip().removeprefix("$").upper())
    if not TICKER.fullmatch(ticker):
        raise BadInput(f"{text[:40]!r} is not a ticker. Write it like AAPL or BRK-B.")
    return ticker


def is_coin(ticker: str) -> bool:
    return ticker.endswith(COIN)


def is_protocol(ticker: str) -> bool:
    return ticker.startswith(PROTOCOL)


def is_crypto(ticker: str) -> bool:
    return is_coin(ticker) or is_protocol(ticker)


def slug(ticker: str) -> str:
    return ticker.removeprefix(PROTOCOL)


def file_name(ticker: str) -> str:
    """Windows allows no colon."""
    return ticker.replace(":", "_")
