import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.agent.model_server import Handler, ModelServer
from tests.calendar import vendors
from tests.operations.conftest import SECRET
from tieout.agent.rules import RulesAnalyst
from tieout.core.settings import Settings
from tieout.demo.fred import API_KEY
from tieout.demo.reply import as_json
from tieout.demo.server import Reply
from tieout.tasks import subjects
from tieout.tasks.doctor import integrity, model, sources
from tieout.tasks.doctor.examine import examine
from tieout.tasks.operations import runs
from tieout.tasks.sweep import cover


def failures(found):
    return {finding.check: f"{finding.detail} {finding.fix}" for finding in found if finding.status == "failed"}


@pytest.fixture
def desk(open_desk, watched):
    work = open_desk()
    job = cover.Job(work, runs.start(work, "sweep", "rules"), RulesAnalyst())
    cover.cover(job, subjects.resolve(work, watched)[watched[0]])
    return work.store.folder


def test_a_sound_desk_passes_and_offline_asks_nothing(cli, desk, server):
    report = json.loads(cli("doctor", "--json").stdout)
    passed = {check["check"] for check in report["checks"] if check["status"] == "ok"}
    assert report["ok"] and passed >= {"identity", "SEC", "prices", "FRED", "raw bodies", "calls", "spend ledger"}
    server.requests.clear()
    assert (cli("doctor", "--offline").returncode, server.requests) == (0, [])


def test_each_kind_of_damage_is_named_with_its_fix(desk):
    (facts,) = desk.glob("warehouse/facts/*.parquet")
    facts.write_bytes(facts.read_bytes()[:-50])
    for place, body in enumerate(sorted(desk.glob("raw/*/*.zst"))):
        body.unlink() if place % 2 else body.write_bytes(b"other")
    with closing(sqlite3.connect(desk / "state.db", isolation_level=None)) as database:
        database.execute("UPDATE calls SET horizon = 1")
    found = integrity.check(desk)
    assert failures(found).keys() == {"warehouse", "raw bodies", "calls"}
    assert str(facts) in failures(found)["warehouse"]
    details = " ".join(finding.detail for finding in found)
    assert "is missing" in details and "does not match its hash" in details
    assert all(finding.fix for finding in found if finding.status == "failed")


def test_a_ruined_or_newer_state_file_fails(settings):
    settings.desk.mkdir()
    with closing(sqlite3.connect(settings.desk / "state.db")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "Upgrade Tieout" in failures(integrity.check(settings.desk))["desk"]
    (settings.desk / "state.db").write_bytes(b"ruined" * 999)
    assert "backup" in failures(integrity.check(settings.desk))["state.db"]


def test_a_full_disk_fails(settings, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10**6))
    assert "Free some space" in failures(integrity.check(settings.desk))["disk"]


def test_each_key_is_tried_alone_and_none_is_printed(cli, server):
    good, answer = API_KEY, server.reply

    def reply(address, query, headers):
        if query.get("api_key", good) != good:
            return Reply(400, "text/xml", f"The api_key {query['api_key']} is not registered".encode())
        return answer(address, query, headers)

    server.reply = reply
    done = cli("doctor", "--json", FRED_API_KEY=f"{good},{SECRET}", TIEOUT_NOTIFY=f"nosuch://{SECRET}")
    statuses = {check["check"]: check["status"] for check in json.loads(done.stdout)["checks"]}
    assert [statuses[name] for name in ("FRED_API_KEY 1", "FRED_API_KEY 2", "delivery")] == ["ok", "failed", "failed"]
    assert done.returncode == 1
    assert SECRET not in done.stdout + done.stderr and good not in done.stdout


def test_each_finnhub_key_is_tried_with_one_request(server, environment):
    def reply(query):
        is_good = query["token"] == vendors.KEY
        return as_json([]) if is_good else as_json({"error": "Invalid API key"}, 401)

    asked = vendors.answer(server, "finnhub.io", reply)
    found = failures(sources.check(Settings.load(finnhub_api_key=f"{vendors.KEY},{SECRET}")))
    assert found.keys() == {"FINNHUB_API_KEY 2"} and "refused the key" in found["FINNHUB_API_KEY 2"]
    assert len(asked) == 2


def test_sources_that_are_down_fail(server, settings, no_pauses):
    server.reply = lambda *_: Reply(503, "text/html", b"")
    assert failures(sources.check(settings)).keys() == {"SEC", "prices", "FRED"}


def test_bad_settings_are_a_failed_check_in_one_json_document(cli):
    done = cli("doctor", "--json", TIEOUT_HORIZON="long")
    assert done.returncode == 1 and "horizon" in json.loads(done.stdout)["checks"][0]["detail"]


def test_a_prefect_server_named_in_a_file_is_checked(cli):
    Path("prefect.toml").write_text(f'[api]\nurl = "{os.environ["HTTPS_PROXY"]}/api"\n')
    done = cli("doctor")
    assert done.returncode == 1 and "The Prefect server at" in done.stdout


class Describing(Handler):
    """Also answers the paths in `server.pages`, as the various local servers do."""

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self.send_response(200 if page else 404)
        self.end_headers()
        self.wfile.write(json.dumps(page).encode())

    def do_POST(self):
        if self.path.startswith("/v1"):
            return super().do_POST()
        self.rfile.read(int(self.headers["Content-Length"]))
        return self.do_GET()


TRAINED_TO = {"/v1/models": {"data": [{"id": "small", "meta": {"n_ctx_train": 131072}}]}}


@pytest.mark.parametrize(
    ("pages", "tokens", "status", "detail"),
    [
        ({"/v1/models": {"data": [{"id": "small", "max_model_len": 32768}]}}, None, "ok", "32,768"),
        (TRAINED_TO | {"/props": {"default_generation_settings": {"n_ctx": 2048}}}, None, "failed", "2,048"),
        ({"/api/ps": {"models": [{"name": "small:latest", "context_length": 4096}]}}, None, "failed", "4,096"),
        ({"/api/ps": {"models": []}, "/api/show": {"parameters": "num_ctx   16384"}}, None, "ok", "16,384"),
        ({"/props": "a web page", "/api/ps": {"models": 7}}, None, "ok", "probe"),
        ({"/api/show": {"model_info": {"llama.context_length": 131072}}}, 2050, "failed", "read 2,050"),
    ],
)
def test_the_context_in_use_is_found(environment, pages, tokens, status, detail):
    with ModelServer(input_tokens=tokens) as endpoint:
        endpoint.RequestHandlerClass, endpoint.pages = Describing, pages
        answers, context = model.check(Settings.load(model="small", base_url=endpoint.url))
    assert (answers.status, context.status) == ("ok", status) and detail in context.detail
    assert endpoint.calls == (2 if "probe" in context.detail else 1)


def test_a_refused_model_key_fails_unprinted(environment):
    with ModelServer("locked") as endpoint:
        found = examine(Settings.load(model="small", base_url=endpoint.url, api_key=SECRET))
    assert "refused the key" in failures(found)["model"] and SECRET not in repr(found)
