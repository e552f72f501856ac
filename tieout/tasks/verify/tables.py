"""The audit's and the backtest's tables. They load pandas, so only a report that cites one pays for it."""

from collections.abc import Callable, Mapping

from tieout.core.receipt import Reported

SOURCES = ("audit", "backtest")


def reopen(body: bytes, receipt: Reported) -> tuple[object, int]:
    """The rows that a receipt names, and how many they are."""
    from tieout.audit import curves, evidence

    rows = curves.reopen(body, receipt) if receipt.source == curves.SOURCE else evidence.reopen(body, receipt)
    return rows, rows.size


def statistics(source: str) -> Mapping[str, Callable[..., float]]:
    from tieout.audit import curves, statistics

    table = curves.STATISTICS if source == curves.SOURCE else statistics.STATISTICS
    return {name: statistic.compute for name, statistic in table.items()}
