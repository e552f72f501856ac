"""Yahoo, DefiLlama and Helius on loopback, for a market whose every number follows from its day."""

import json
from datetime import date
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from tests.sources.scripted import Scripted
from tieout.core import clock, utc_days
from tieout.core.clock import DAY

FIRST = date(2023, 1, 1)
MINT = "Mint" + "1" * 40
DRIFT = {"BIG-USD": (20_000, 1.001), "TINY-USD": (2e-8, 1.004), "token": (3, 1.003)}


def close(name, day):
    start, drift = DRIFT[name]
    number = (day - FIRST).days
    return start * drift**number * (1.01 if number % len(name) == 0 else 1)


def tvl(day):
    return 1e6 + 1e4 * (day - FIRST).days


class Vendors(Scripted):
    """`replies` maps a part of an address to the (status, body) to give in place of the usual one."""

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass, self.replies, self.shock = Handler, {}, {}
        self.hangs = ""  # a part of the addresses that get no answer

    def days(self, since=0):
        return utc_days.between(max(FIRST, utc_days.day_of(int(since))), utc_days.day_of(clock.now()))

    def reply(self, path, query):
        stamps = {day: utc_days.start_of(day) for day in self.days(query.get("period1", query.get("start", 0)))}
        name = path.rpartition("/")[2]
        if name in DRIFT:
            closes = [close(name, day) * self.shock.get((name, day), 1) for day in stamps]
            quote = {"open": [price * 0.99 for price in closes], "volume": [1] * len(closes)}
            quote |= dict.fromkeys(("close", "high", "low"), closes)
            meta = {"symbol": name, "currency": "USD", "instrumentType": "CRYPTOCURRENCY"}
            result = {"meta": meta | {"exchangeTimezoneName": "UTC"}, "indicators": {"quote": [quote]}}
            return {"chart": {"result": [result | {"timestamp": list(stamps.values())}]}}
        if path.endswith("protocol/lend.fi"):
            points = [{"date": at, "totalLiquidityUSD": tvl(day)} for day, at in stamps.items()]
            about = {"name": "Lend", "category": "Lending", "gecko_id": "lend", "address": f"solana:{MINT}"}
            return about | {"tvl": [*points, {"date": clock.now(), "totalLiquidityUSD": 1}]}
        if path.endswith("fees/lend.fi"):
            return {"totalDataChart": [[at, 100 if query["dataType"] == "dailyFees" else 10] for at in stamps.values()]}
        if name == "coingecko:lend":
            stop = int(query["start"]) + min(int(query["span"]), 500) * DAY
            prices = [{"timestamp": at - 3, "price": close("token", day)} for day, at in stamps.items() if at < stop]
            return {"coins": {name: {"prices": prices}} if prices else {}}
        if name == "all":
            return [{"date": str(at), "totalCirculatingUSD": {"peggedUSD": 2e11}} for at in stamps.values()]
        if name == "pools":
            pools = (("lend.fi", "USDC", 9e6, 4.5), ("lend.fi", "MEME", 1e3, 900), ("lend.fi-v2", "SOL", 1e9, 7))
            fields = ("project", "symbol", "tvlUsd", "apy")
            return {"data": [dict(zip(fields, pool, strict=True), chain="Solana") for pool in pools]}
        if name == "getTokenSupply":
            return {"result": {"value": {"uiAmount": None, "uiAmountString": "1000"}}}
        if name == "getTokenLargestAccounts":
            return {"result": {"value": [{"address": f"A{n}", "uiAmountString": str(n)} for n in range(1, 21)]}}
        if name == "transactions":
            moves = [(MINT, "7.5", None), (MINT, 2, None), ("other", 99, None), (MINT, 50, {"error": "failed"})]
            return [
                {"signature": f"s{n}", "tokenTransfers": [{"mint": mint, "tokenAmount": size}], "transactionError": bad}
                for n, (mint, size, bad) in enumerate(moves)
            ] + [{"signature": "bare"}]
        return None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self, method=""):
        address = urlsplit(self.path)
        path = address.path + method
        self.server.seen.append(path)
        if self.server.hangs and self.server.hangs in path:
            self.rfile.read(1)  # until the client hangs up
            return
        found = next((reply for part, reply in self.server.replies.items() if part in path), None)
        if not found:
            body = self.server.reply(path, dict(parse_qsl(address.query)))
            found = (200, body) if body is not None else (400 if "llama" in path else 404, "Not found")
        content = json.dumps(found[1]).encode()
        self.send_response(found[0])
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["method"])

    def log_message(self, *_):
        pass
