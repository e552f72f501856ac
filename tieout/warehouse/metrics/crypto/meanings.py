"""What each metric of coins and protocols means, as `tieout metrics` lists it."""

from typing import Any

from tieout.core.units import NUMBER, PER_COIN, PERCENT, POINTS, RATIO, TOKENS
from tieout.warehouse.metrics.crypto import catalog
from tieout.warehouse.metrics.metric import MONEY

MEANINGS = {
    "price": (MONEY + PER_COIN, "The close of the latest UTC day, in dollars a coin."),
    "return_1m": (RATIO, "The change in price over 30 days."),
    "return_3m": (RATIO, "The change in price over 91 days."),
    "return_12m": (RATIO, "The change in price over 365 days."),
    "momentum": (RATIO, "The 365-day return, leaving out the last 30."),
    "volatility": (RATIO, "The standard deviation of 365 daily returns, times the square root of 365."),
    "drawdown": (RATIO, "The fall from the highest close of 365 days."),
    "excess_return_3m": (POINTS, "The 91-day return less the crypto benchmark's."),
    "excess_return_12m": (POINTS, "The 365-day return less the crypto benchmark's."),
    "beta": (NUMBER, "The slope of daily returns on the crypto benchmark's, over 365 days."),
    "tvl": (MONEY, "A protocol's total value locked."),
    "tvl_change_1m": (RATIO, "The change in a protocol's value locked over 30 days."),
    "tvl_change_3m": (RATIO, "The change in a protocol's value locked over 91 days."),
    "fees": (MONEY, "What a protocol's users paid in one UTC day."),
    "fees_4w": (MONEY, "A protocol's fees over 28 days."),
    "fees_growth_4w": (RATIO, "The growth of a protocol's fees over 28 days on the 28 before."),
    "revenue": (MONEY, "A protocol's part of one UTC day's fees."),
    "revenue_4w": (MONEY, "A protocol's revenue over 28 days."),
    "pool_yield": (PERCENT, "The APY of a protocol's largest pool."),
    "pool_tvl": (MONEY, "The value locked in a protocol's largest pool."),
    "stablecoin_supply": (MONEY, "All dollar stablecoins, of every issuer."),
    "stablecoin_change_3m": (RATIO, "The change in all dollar stablecoins over 91 days."),
    "token_supply": (TOKENS, "A token's supply on Solana."),
    "holder_concentration": (RATIO, "The share of a token's supply on Solana in its ten largest accounts."),
    "transfers": (NUMBER, "A Solana token's transfers in the latest 100 transactions that name its mint."),
    "largest_transfer": (TOKENS, "The largest transfer in the latest 100 transactions that name a token's mint."),
}


def added_to(table: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The companies' table with crypto's metrics. A name that both have keeps one row, which gives both meanings."""
    rows = {row["name"]: row for row in table}
    for name, metric in catalog.METRICS.items():
        unit, meaning = MEANINGS[name]
        kinds = ["protocol"] if name in catalog.USAGE | catalog.LIQUIDITY else ["coin", "protocol"]
        if row := rows.get(name):
            both = f"{row['meaning']} For crypto, {meaning[0].lower()}{meaning[1:]}"
            rows[name] = row | {"meaning": both, "kinds": [*row["kinds"], *kinds]}
        else:
            about = {"name": name, "label": metric.label, "unit": unit, "meaning": meaning}
            rows[name] = about | {"spans": False, "kinds": kinds, "tags": []}
    return [rows[name] for name in sorted(rows)]
