"""edgartools' trailing revenue and net income, as JSON. A process of its own, since its import writes to the home."""

import gzip
import json
import socket
import sys
import warnings
from datetime import date
from pathlib import Path

DAYS = [date(year, month, 15) for year in range(2011, 2026) for month in ((3, 9), (6, 12))[year % 2]]


def refuse(*_):
    raise SystemExit("edgartools tried to make a request")


def look_ups(path):
    from edgar.entity.parser import EntityFactsParser

    facts = EntityFactsParser.parse_company_facts(json.loads(gzip.decompress(path.read_bytes())))
    for day in DAYS:
        for metric in ("revenue", "net_income"):
            try:
                found = getattr(facts, f"get_ttm_{metric}")(filed_by=day)
            except (KeyError, ValueError):
                yield str(day), metric, None
            else:
                quarters = [(str(fact.period_end), fact.numeric_value) for fact in found.period_facts]
                yield str(day), metric, {"value": found.value, "tag": found.concept, "quarters": quarters}


if __name__ == "__main__":
    socket.socket.connect = refuse
    warnings.simplefilter("ignore")
    print(json.dumps([list(look_ups(Path(name))) for name in sys.argv[1:]]))
