"""Slips that an analyst makes at the prompt or in a notebook."""

from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from tieout.core import clock
from tieout.core.errors import BadInput, NoData
from tieout.demo.market import LAST_DAY
from tieout.tasks import fetching
from tieout.tasks.analysis import statements
from tieout.tasks.sweep import dossiers
from tieout.tasks.workspace import Workspace

DAY = date.fromisoformat(str(LAST_DAY))


@pytest.mark.parametrize("dates", [DAY, pd.Timestamp(DAY), pd.to_datetime([DAY]).values])
def test_a_panel_takes_one_date_or_numpys(desk, dates):
    assert desk.panel("GIZMOS", "pe", dates).equals(desk.panel("GIZMOS", "pe", [LAST_DAY]))


def test_a_receipt_id_is_taken_as_a_note_writes_it(desk):
    (key,) = desk.figures("GIZMOS", "pe", as_of=LAST_DAY).receipt
    assert desk.receipt(f"r:{key}") == desk.receipt(f"GIZMOS.html#r-{key}") == desk.receipt(key)
    with pytest.raises(BadInput, match="A gap has none"):
        desk.receipt(float("nan"))


def test_an_export_makes_no_mistyped_folder(desk):
    with pytest.raises(BadInput, match="no folder"):
        desk.export("GIZMOS", "modles/a.xlsx", LAST_DAY)
    assert not Path("modles").exists()


def test_a_ratio_with_no_history_says_so(desk):
    with pytest.warns(UserWarning, match="Only the latest pe"):
        assert len(desk.figures("GIZMOS", "pe", as_of=LAST_DAY, history=True)) == 1


def test_an_unknown_series_is_named(desk):
    with pytest.raises(NoData, match="no series DSG10"):
        desk.macro("dsg10", as_of=LAST_DAY)


def test_one_unknown_ticker_does_not_stop_a_fetch(desk):
    with Workspace(desk.settings, clock.now(), always_ask=True) as work:
        unknown, known = fetching.fetch(work, ["GIZMO", "PICKLE"])
        assert "Did you mean GIZMOS" in unknown.error and known.last_price and not known.error
        with pytest.raises(BadInput, match="Did you mean GIZMOS"):
            fetching.fetch(work, ["GIZMO"])


def test_a_note_with_no_dcf_shows_no_growth_for_one(desk):
    with Workspace(desk.settings, clock.as_of(LAST_DAY)) as work:
        view = statements.only_company(work, "SPROUT")
        dossier = dossiers.build(view, "SPY", 63, [])
    assert "dcf_value" in dossier.gaps and "dcf_growth" not in dossier.figures | dossier.gaps
