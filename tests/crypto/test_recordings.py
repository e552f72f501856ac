import gzip
import json
from datetime import date

import pytest

from tests.conftest import SHARED
from tieout.core import utc_days
from tieout.warehouse.sources import defillama, defillama_prices, helius, yahoo_coins

WIRE = SHARED / "recordings" / "wire"
LATER = utc_days.start_of(date(2027, 1, 1))
pytestmark = pytest.mark.skipif(not WIRE.exists(), reason="the recordings are not here")


def recorded(name):
    body = (WIRE / name).read_bytes()
    return gzip.decompress(body) if name.endswith(".gz") else body


def test_yahoos_coin_chart():
    body = recorded("yahoo/chart_BTC-USD.json.gz")
    bars, sent = yahoo_coins.parse(body, "BTC-USD", LATER)["bars"], json.loads(body)["chart"]["result"][0]
    assert bars["day"][0] == date(2020, 1, 1)
    assert list(bars["close"]) == pytest.approx(sent["indicators"]["quote"][0]["close"], rel=1e-6)


@pytest.mark.parametrize("slug", ["abc-pool", "anchor", "drift.trimmed"])
def test_tvl_is_every_point_but_the_intraday_one(slug):
    body = recorded(f"defillama/protocol_{slug}.json.gz")
    sent = [point["totalLiquidityUSD"] for point in json.loads(body)["tvl"]]
    assert list(defillama.parse(body, defillama.TVL, LATER)["readings"]["value"]) == sent[:-1]


def test_fees_keep_their_zeros():
    body = recorded("defillama/summary_fees_aurora.trimmed.json")
    sent = [value for _, value in json.loads(body)["totalDataChart"]]
    assert 0 in sent
    assert list(defillama.parse(body, defillama.FEES, LATER)["readings"]["value"]) == sent


def test_one_pool_a_project_is_kept():
    body = recorded("defillama/yields_pools_near.trimmed.json")
    rows, sent = defillama.parse(body, defillama.APY, LATER)["readings"], json.loads(body)["data"]
    assert set(rows["value"]) == {sent[at][field] for at in (0, 2) for field in ("apy", "tvlUsd")}


def test_a_price_either_side_of_midnight_closes_the_day_before():
    body = recorded("defillama/coins_chart_near.trimmed.json")
    bars, (sent,) = defillama_prices.parse(body, LATER)["bars"], json.loads(body)["coins"].values()
    assert list(bars["day"]) == utc_days.between(date(2024, 1, 1), date(2024, 1, 5))
    assert list(bars["close"]) == pytest.approx([point["price"] for point in sent["prices"][1:]])


@pytest.mark.parametrize("name", ["enhanced_tx_sol_transfer.json", "enhanced_tx_unknown_pump_amm.json.gz"])
def test_a_transaction_that_moves_no_token_is_no_transfer(name):
    rows = helius.parse(recorded(f"helius/{name}"), "any", helius.TRANSFER, LATER)["readings"]
    assert (rows["field"], rows["value"]) == ((helius.TRANSFER_COUNT,), (0,))
