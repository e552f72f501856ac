"""The same sweep on a Dask cluster."""

import json
from pathlib import Path

import pytest

SWEEP = ("sweep", "GIZMOS", "PICKLE", "PAGERS", "VAULTS", "SPROUT", "BASKET", "--json", "--as-of")


def notes(done):
    found = json.loads(done.stdout)["notes"]
    return [(note["status"], note["error"], note["json"] and Path(note["json"]).read_text()) for note in found]


def test_two_worker_processes_give_the_notes_of_a_local_run(cli, prefect, tmp_path):
    distributed = pytest.importorskip("distributed")
    desks = {name: tmp_path / name for name in ("local", "cluster")}
    for desk in desks.values():
        desk.mkdir()
        (desk / "config.toml").write_text('[tickers.GIZMOS]\npeers = ["PICKLE", "VAULTS"]\n')
    shape = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**shape) as cluster, cluster.get_client() as client:
        for day in ("2025-12-11", "2025-12-12"):
            spread = cli(*SWEEP, day, TIEOUT_DESK=desks["cluster"], TIEOUT_DASK_SCHEDULER=cluster.scheduler_address)
            assert notes(spread) == notes(cli(*SWEEP, day, TIEOUT_DESK=desks["local"]))
        worked = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert "carried" in [status for status, _, _ in notes(spread)]
    assert "pe_peers" in notes(spread)[0][2]
    assert all(worked.values())
