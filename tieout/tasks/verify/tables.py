"""The audit's and the backtest's tables. They load pandas, so only a report that cites one pays for it."""

from collections.abc import Callable, Mapping

from tieout.core.receipt import Reported

SOURCES = ("audit",)


def reopen(body: bytes, receipt: Reported) -> tuple[object, int]:
    """The rows that a receipt names, and how many they are."""
    from tieout.audit import evidence

    sample = evidence.reopen(body, receipt)
    return sample, sample.size


def statistics(source: str) -> Mapping[str, Callable[..., float]]:
    from tieout.audit.statistics import STATISTICS

    return {name: statistic.compute for name, statistic in STATISTICS.items()}
