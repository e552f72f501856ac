"""The peer: edgartools fetching and parsing the same companyfacts from the same mirror, for trailing revenue."""

import json
import os
import time
import warnings
from datetime import date

import httpx
from edgar.entity.parser import EntityFactsParser

from benchmarks.harness import IDENTITY, ORIGINALS

FIRST_CLONE = 9_000_000
ROUNDS = 3
DAYS = [date(year, 6, 30) for year in (2022, 2023, 2024, 2025)]


def main() -> None:
    warnings.simplefilter("ignore")
    client = httpx.Client(base_url=os.environ["TIEOUT_MIRROR"], headers={"User-Agent": IDENTITY}, timeout=60)
    fetching, looking = [], []
    for number in range(ORIGINALS * (ROUNDS + 1)):
        started = time.perf_counter()
        reply = client.get(f"/data.sec.gov/api/xbrl/companyfacts/CIK{FIRST_CLONE + number % ORIGINALS:010d}.json")
        facts = EntityFactsParser.parse_company_facts(reply.json())
        facts.get_ttm_revenue()
        fetched = time.perf_counter()
        for day in DAYS:
            facts.get_ttm_revenue(filed_by=day)
        if number >= ORIGINALS:  # the first round warms the mirror and the imports
            fetching.append(fetched - started)
            looking.append((time.perf_counter() - fetched) / len(DAYS))
    print(json.dumps({"company": sum(fetching) / len(fetching), "lookup": sum(looking) / len(looking)}))


if __name__ == "__main__":
    main()
