import json

from typer.testing import CliRunner

from tieout.cli.lookups import app
from tieout.warehouse.metrics import catalog
from tieout.warehouse.metrics.crypto.catalog import METRICS


def test_the_list_of_metrics_has_each_name_once_with_crypto_among_its_kinds():
    listed = json.loads(CliRunner().invoke(app, ["metrics", "--json"]).stdout)
    assert [row["name"] for row in listed] == sorted({*catalog.METRICS, *METRICS})
    assert len({tuple(row) for row in listed}) == 1
    kinds = {row["name"]: row["kinds"] for row in listed}
    assert kinds["tvl"] == ["protocol"]
    assert {"general", "coin", "protocol"} <= set(kinds["price"])
    assert "coin" not in kinds["pe"] + kinds["revenue"]
