"""The demo: the real pipeline on a fictional market, in a desk of its own."""

from pathlib import Path

from prefect import flow

from tieout.core.errors import BadInput
from tieout.demo.market import LAST_DAY, generate
from tieout.demo.server import serve
from tieout.flows.audit import audit
from tieout.flows.replay import replay
from tieout.flows.sweep import sweep
from tieout.tasks.operations.runs import Summary

FIRST_CALL = "2021-01-01"
MARKER = "FICTIONAL.txt"
NOTICE = "Every company, price and macro value in this run is invented."


@flow(name="demo", persist_result=False)
def demo(folder: str) -> Summary:
    desk = Path(folder)
    if desk.exists() and not (desk / MARKER).exists() and (desk.is_file() or any(desk.iterdir())):
        raise BadInput(f"{desk} is in use, and the demo must not mix invented data into it. Choose another --folder.")
    desk.mkdir(parents=True, exist_ok=True)
    (desk / MARKER).write_text(f"{NOTICE}\n", encoding="utf-8")
    market = generate()
    with serve(market) as server:
        options = {
            "isolated": True,
            "desk": folder,
            "mirror": server.url,
            "rate_limits": False,
            "benchmark": market.benchmark,
            "edgar_identity": "Tieout demo demo@example.com",
            "notice": NOTICE,
        }
        # Earlier calls give the morning note its changes, and the audit something to score.
        replay(FIRST_CALL, str(LAST_DAY), list(market.tickers), "quarter", options)
        summary = sweep(list(market.tickers), str(LAST_DAY), options)
        return summary | {"audit": audit(None, str(LAST_DAY), options).items[0]["index"]}
