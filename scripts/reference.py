"""Writes docs/metrics.md from the table of metrics. Run it after adding or changing one."""

from pathlib import Path
from typing import Any

from tieout.warehouse.metrics import catalog
from tieout.warehouse.metrics.metric import ANY

PAGE = Path(__file__).resolve().parents[1] / "docs" / "metrics.md"
OPENING = """# Metrics

<!-- Written by `python scripts/reference.py` from the table of metrics. Edit that, not this page. -->

Any name here works in `tieout figures -m NAME`, `Desk.figures` and `Desk.panel`. A `ratio` is a fraction, `points` is
the difference of two fractions, and `currency` is the filer's own. [Figures](figures.md) says how the values are
read, and [Valuation](valuation.md) how they meet the price.
"""


def table(metrics: list[dict[str, Any]]) -> list[str]:
    rows = ["| Name | Label | Unit | Applies to | Meaning |", "|---|---|---|---|---|"]
    for metric in metrics:
        kinds = "all" if tuple(metric["kinds"]) == ANY else ", ".join(metric["kinds"])
        rows.append(f"| `{metric['name']}` | {metric['label']} | {metric['unit']} | {kinds} | {metric['meaning']} |")
    return rows


def tags(metrics: list[dict[str, Any]]) -> list[str]:
    rows = ["| Name | Tags |", "|---|---|"]
    for metric in metrics:
        if spelled := [f"`{tag.removeprefix('us-gaap:')}`" for tag in metric["tags"]]:
            rows.append(f"| `{metric['name']}` | {', '.join(spelled)} |")
    return rows


def page() -> str:
    metrics = catalog.described()
    sections = [
        (
            "By period",
            "Each has a value for a `quarter`, a `year` and `ttm`.",
            table([m for m in metrics if m["spans"]]),
        ),
        ("By instant", "These ignore the span.", table([m for m in metrics if not m["spans"]])),
        ("Tags", "The XBRL tags that a line can be made of. A bare name is us-gaap's.", tags(metrics)),
    ]
    return OPENING + "".join("\n".join(["", f"## {title}", "", lead, "", *rows, ""]) for title, lead, rows in sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
