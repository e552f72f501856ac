from datetime import date

import pytest

from tests.treasury.desks import state_of
from tieout.core import clock
from tieout.core.budget import Cost
from tieout.core.errors import DamagedDesk
from tieout.warehouse.store import ledger

MOST, REAL = Cost(1, 1_000, 500), Cost(1, 100, 50)
SWAP = [f"UPDATE ledger SET number = {to} WHERE number = {at}" for at, to in ((2, 0), (3, 2), (0, 3))]


def reserve(state):
    return ledger.reserve(state, "run", "QUIL", "local", MOST)


@pytest.fixture
def state(desk):
    """Three calls, in six entries."""
    state = state_of(desk)
    for _ in range(3):
        ledger.settle(state, reserve(state), REAL, 10)
    return state


@pytest.mark.parametrize(
    ("statements", "entry"),
    [
        (["UPDATE ledger SET micros = 0 WHERE number = 3"], 3),
        (["UPDATE ledger SET micros = 'none' WHERE number = 1"], 1),
        (["DELETE FROM ledger WHERE number IN (1, 2)"], 1),
        (["DELETE FROM ledger WHERE number = 4"], 4),
        (SWAP, 2),
    ],
)
def test_a_change_to_an_earlier_entry_shows_and_frees_nothing(state, statements, entry):
    assert ledger.first_broken(state) is None
    for statement in statements:
        state.query(statement)
    assert ledger.first_broken(state) == entry
    assert ledger.totals(state)["day"] == Cost(3, 300, 150)


@pytest.mark.parametrize(
    ("statement", "entry"),
    [
        ("UPDATE ledger SET day_micros = 0 WHERE number = 6", 6),
        ("UPDATE ledger SET at = 0", 1),
        ("DELETE FROM ledger WHERE number > 4", 5),
        ("DELETE FROM ledger", 1),
    ],
)
def test_a_change_to_the_end_shows_and_stops_all_spending(state, statement, entry):
    state.query(statement)
    assert ledger.first_broken(state) == entry
    with pytest.raises(DamagedDesk, match="spend verify"):
        reserve(state)


def test_verify_names_the_entry_and_a_kept_hash_shows_a_cut_that_was_covered_up(state, cli):
    head = cli("spend", "verify").stdout.split()[-1].rstrip(".")
    assert head == ledger.head(state).hash
    state.query("DELETE FROM ledger WHERE number > 4")
    broken = cli("spend", "verify")
    assert broken.returncode == 1 and "Entry 5 " in broken.stderr
    state.query("UPDATE sqlite_sequence SET seq = 4")
    assert ledger.first_broken(state) is None
    assert cli("spend", "verify", "--head", head).returncode == 1


def test_days_and_months_are_new_yorks_and_a_late_refund_belongs_to_the_day_of_the_call(desk, monkeypatch):
    def at(*when):
        monkeypatch.setattr(clock, "now", lambda: clock.at(*when))
        return ledger.totals(state)

    state = state_of(desk)
    at(date(2026, 3, 30), 12)
    late = reserve(state)
    assert at(date(2026, 3, 30), 23, 59) == {"day": MOST, "month": MOST}
    at(date(2026, 3, 31), 0, 1)
    ledger.settle(state, late, REAL, 10)
    assert ledger.totals(state) == {"day": Cost(), "month": REAL}
    assert at(date(2026, 4, 1), 0, 1) == {"day": Cost(), "month": Cost()}


def test_a_reservation_takes_no_more_work_on_a_long_ledger(state):
    def steps():
        counted = []
        state._db.set_progress_handler(lambda: counted.append(1), 1)
        reserve(state)
        state._db.set_progress_handler(None, 1)
        return len(counted)

    short = steps()
    with state.transaction():
        for _ in range(2_000):
            reserve(state)
    assert steps() < 1.5 * short
