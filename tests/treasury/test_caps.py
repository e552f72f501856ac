import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.agent.dossiers import dossier
from tests.agent.model_server import ModelServer
from tests.treasury.desks import PRICES, analyst_on, argue_all, names, quote_of, state_of
from tieout.agent.debate import argue
from tieout.agent.spend.treasury import NotAdmitted
from tieout.core.budget import Budget, Cost
from tieout.warehouse.store import ledger

CALL = 4_100  # tokens, as the server below reports them
NAME = 3 * CALL


@pytest.fixture
def model():
    with ModelServer(input_tokens=4_000, latency=0.02) as server:
        yield server


def process(desk, url, prefix, count, day_tokens):
    command = [sys.executable, "-m", "tests.treasury.desks", *map(str, (desk, url, prefix, count, day_tokens))]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2])


def highest_total(desk):
    return state_of(desk).query("SELECT max(day_tokens) FROM ledger")[0][0]


@pytest.mark.parametrize("window", ["run", "day", "month"])
def test_the_first_names_are_done_whole_until_no_other_could_fit(desk, model, window):
    cap = quote_of(analyst_on(desk, model.url)).most.tokens * 2
    fitting = 1 + cap // 2 // NAME  # far more than the two whose worst cases fit at once
    results = argue_all(analyst_on(desk, model.url, **{f"{window}_tokens": cap}), names(12))
    assert results[:fitting] == [None] * fitting and 2 < fitting < 12
    assert all(f"{cap:,} tokens a {window}" in why and f"{window}_tokens" in why for why in results[fitting:])
    assert model.calls == 3 * fitting and highest_total(desk) <= cap


def test_dollars_cap_a_priced_model_and_only_tokens_an_unpriced_one(desk, model):
    priced = analyst_on(desk, model.url, prices=PRICES, day_dollars=1)
    results = argue_all(priced, names(12))
    assert results[0] is None and "$1.00 a day" in results[-1]
    assert priced.treasury.spent.micros == model.calls * (4_000 * 3 + 100 * 15)
    assert argue_all(analyst_on(desk, model.url, "other", day_dollars=0), names(1)) == [None]


def test_parallel_calls_that_were_never_admitted_still_cannot_pass_a_cap(desk):
    def attempt(ticker):
        try:
            argue(dossier(ticker=ticker), analyst)
        except NotAdmitted:
            return False
        return True

    with ModelServer(input_tokens=20_000, latency=0.05) as server, ThreadPoolExecutor(16) as pool:
        analyst = analyst_on(desk, server.url, day_tokens=200_000)
        assert not all(list(pool.map(attempt, names(16))))
    assert 0 < server.calls * 20_100 <= highest_total(desk) <= 200_000


def test_the_default_caps_keep_sixteen_names_in_flight_and_fit_two_hundred(desk):
    with ModelServer(batch=16) as server:
        analyst = analyst_on(desk, server.url, prices=PRICES)
        expected, most = quote_of(analyst)[1:]
        assert argue_all(analyst, names(16)) == [None] * 16
    sweep = sum([expected] * 200, Cost())
    assert server.peak_in_flight == 16
    assert not sweep.exceeds(Budget().threshold())
    assert not sum([most] * 16, sweep).exceeds(Budget().cap("run"))


def test_stored_replies_are_free_even_at_the_cap(desk, model):
    argue_all(analyst_on(desk, model.url), ["KEPT"])
    refused, kept = argue_all(analyst_on(desk, model.url, day_tokens=0), ["NEW", "KEPT"])
    assert "0 tokens a day" in refused and kept is None and model.calls == 3


def test_two_processes_share_one_cap(desk):
    with ModelServer(input_tokens=4_000, latency=0.1) as server:
        most = quote_of(analyst_on(desk, server.url)).most.tokens
        children = [process(desk, server.url, prefix, 12, 2 * most + NAME) for prefix in "AB"]
        assert [child.wait(60) for child in children] == [0, 0]
    state = state_of(desk)
    assert server.calls == 3 * (2 + most // NAME) == ledger.totals(state)["day"].calls
    assert highest_total(desk) <= 2 * most + NAME and ledger.first_broken(state) is None


def test_two_runs_on_the_same_names_pay_once(desk, model):
    analysts = {run: analyst_on(desk, model.url) for run in "AB"}
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda run: argue_all(analysts[run], names(6), run), analysts))
    assert results == [[None] * 6] * 2 and model.calls == 18


def test_a_killed_run_is_charged_for_the_call_in_flight_and_its_stored_reply_is_not_bought_again(desk):
    with ModelServer(input_tokens=4_000, latency=0.4) as server:
        child = process(desk, server.url, "Q", 1, 10**6)
        while server.calls < 2:
            assert child.poll() is None
            time.sleep(0.005)
        child.kill()
        child.wait()
        charged = ledger.totals(state_of(desk))["day"]
        assert charged.calls == 2 and charged.tokens > CALL + Budget().max_output_tokens
        server.latency = 0
        rest = quote_of(analyst_on(desk, server.url)).most
        # No room for the dead run's hold as well.
        assert argue_all(analyst_on(desk, server.url, day_tokens=charged.tokens + rest.tokens), names(1)) == [None]
    assert (rest.calls, server.calls) == (2, 4)


def test_a_dead_model_stops_the_run_with_one_message(desk):
    with ModelServer(latency=1) as server:
        analyst = analyst_on(desk, server.url, timeout=0.3)
        results = argue_all(analyst, names(60))
    assert len(set(results)) == 1 and "no reply within" in results[0]
    assert server.calls <= 16 and analyst.treasury.model_is_dead
