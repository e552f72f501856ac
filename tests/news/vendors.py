"""Scripted news on the test server, and what a desk made of it."""

from datetime import UTC, datetime

import zstandard

from tests.calendar.vendors import answer
from tieout.core import clock
from tieout.demo.market import LAST_DAY
from tieout.demo.reply import as_json
from tieout.tasks.subjects import Subject
from tieout.tasks.sweep import optional_sources

KEY, SPARE = "first/key+0123=", "second-key-4567"
NOW, HOUR = clock.at(LAST_DAY, 20), 3600
ACME = Subject("ACME", 1, "Acme Corp.", "ACME")


def story(headline, hours_ago=1, **fields):
    url = f"https://paper.example/{hours_ago}"
    return {"headline": headline, "datetime": NOW - round(hours_ago * HOUR), "source": "Paper", "url": url} | fields


def finnhub_has(server, stories):
    """Within the days asked for, the newest 250. `stories` may change."""

    def reply(query):
        def within(row):
            return query["from"] <= str(datetime.fromtimestamp(row["datetime"], UTC).date()) <= query["to"]

        return as_json(sorted(filter(within, stories), key=lambda row: -row["datetime"])[:250])

    return answer(server, "finnhub.io/api/v1/company-news", reply)


def quoted(work, subject=ACME):
    return [figure.receipt.text for figure in optional_sources.news(work, subject).values()]


def everything_in(desk):
    files = [path for path in desk.rglob("*") if path.is_file()]
    return b"".join(zstandard.decompress(p.read_bytes()) if p.suffix == ".zst" else p.read_bytes() for p in files)
