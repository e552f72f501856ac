"""Every source. Each module here declares one, as `DECLARED`."""

from functools import cache
from importlib import import_module

from tieout.warehouse.sources.source import Source

BUILT_IN = (
    "sec",
    "yahoo",
    "fred",
    "fmp",
    "finnhub",
    "nasdaq",
    "defillama",
    "helius",
)


@cache
def sources() -> dict[str, Source]:
    declared = (import_module(f"{__package__}.{module}").DECLARED for module in BUILT_IN)
    return {source.name: source for source in declared}
