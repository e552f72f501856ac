from concurrent.futures import ThreadPoolExecutor

import pytest

from tieout.warehouse.store import calls
from tieout.warehouse.store.state import State


def entry(as_of, confidence=0.6):
    return calls.Entry("run", "ACME", 1, as_of, 99, "rules", "setup", "hash", "long", confidence, 63, "SPY", b"\x00")


@pytest.fixture
def state(tmp_path):
    state = State(tmp_path / "state.db")
    calls.append(state, [entry(1), entry(2, confidence=1), entry(3, confidence=None)])
    return state


def test_the_same_call_again_adds_nothing_and_keeps_the_chain(state):
    assert calls.append(state, [entry(2), entry(4)]) == 1
    assert calls.first_broken(state) is None


@pytest.mark.parametrize(
    ("tampering", "broken"),
    [
        ("UPDATE calls SET stance = 'short' WHERE number = 2", 2),
        ("UPDATE calls SET written_at = 0 WHERE number = 3", 3),
        ("UPDATE calls SET content = x'01' WHERE number = 1", 1),
        ("DELETE FROM calls WHERE number = 2", 3),
    ],
)
def test_an_edit_or_a_deletion_breaks_the_chain(state, tampering, broken):
    state.query(tampering)
    assert calls.first_broken(state) == broken


def test_writers_at_once_make_one_chain(state, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda n: calls.append(State(tmp_path / "state.db"), [entry(n)]), range(10, 40))) == 30
    assert calls.first_broken(state) is None
