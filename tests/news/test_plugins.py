"""The example in docs/extending.md, installed as another package would be."""

import json
import os
import re
import sys
import tomllib
from pathlib import Path

import pytest

from tests.analysis.sweeping import note, settings_for, sweep, verified
from tests.calendar.vendors import answer
from tests.news.vendors import KEY, NOW, SPARE, quoted
from tieout.demo.reply import as_json
from tieout.tasks.doctor import sources as doctor
from tieout.warehouse.sources import registry

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")
EXAMPLE, PROJECT = (re.search(rf"```{kind}\n(.+?)```", PAGE, re.DOTALL)[1] for kind in ("python", "toml"))


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(code):
        (info := tmp_path / "site" / "tieout_newswire-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: tieout-newswire\nVersion: 1.0\n")
        [(group, entries)] = tomllib.loads(PROJECT)["project"]["entry-points"].items()
        (info / "entry_points.txt").write_text(f"[{group}]\n" + "".join(f"{k} = {v}\n" for k, v in entries.items()))
        (info.parent / "tieout_newswire.py").write_text(code)
        monkeypatch.syspath_prepend(info.parent)
        monkeypatch.setenv("PYTHONPATH", str(info.parent), prepend=os.pathsep)
        monkeypatch.setenv("NEWSWIRE_API_KEY", f"{KEY},{SPARE}")
        registry._loaded.cache_clear()

    yield install
    sys.modules.pop("tieout_newswire", None)
    registry._loaded.cache_clear()


def test_the_worked_example(install, server, market, tmp_path):
    install(EXAMPLE)
    end = [quarter for quarter in market.companies["GIZMOS"].quarters if quarter.number == 4][-1].end
    stories = [{"title": "GIZMOS opens a plant", "link": "https://newswire.example/1", "time": NOW - 60}]

    def reply(query):
        if query["key"] == KEY:
            return as_json({}, 401)
        return as_json(stories if "from" in query else [{"end": str(end), "revenue": 1e6}])

    answer(server, "api.newswire.example", reply)
    settings = settings_for(tmp_path / "desk", server)
    folder = sweep(settings, ["GIZMOS"], None)
    assert [row["text"] for row in note(folder)["quotations"]] == ["GIZMOS opens a plant"]
    assert "Revenue against Newswire's" in [each["subject"] for each in note(folder)["disagreements"]]
    assert verified(folder).problems == []
    statuses = {finding.check: finding.status for finding in doctor.check(settings)}
    assert (statuses["NEWSWIRE_API_KEY 1"], statuses["NEWSWIRE_API_KEY 2"]) == ("failed", "ok")


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("import nothing_of_the_kind", "No module named"),
        ("import os; raise ValueError(os.environ['NEWSWIRE_API_KEY'])", "ValueError: [key],[key]"),
        ("DECLARED = 3", "must name a Source"),
        (EXAMPLE + "DECLARED = DECLARED._replace(name='fmp')", "another source has its name"),
        (EXAMPLE + "DECLARED = DECLARED._replace(key='TOKEN')", "must end in _API_KEY"),
        (EXAMPLE.replace("search.since", "search.start"), "has a fault (AttributeError)"),
    ],
    ids=["import", "secret", "type", "name", "key", "fetch"],
)
def test_a_broken_plugin_is_one_line(install, open_desk, code, said):
    install(code)
    work = open_desk(None)
    assert quoted(work) == quoted(work) == []
    (line,) = work.trouble_lines()
    assert line.startswith("The source newswire ") and said in line


def test_sources_names_a_broken_plugin_and_look_ups_never_load_it(install, cli):
    install("open('loaded', 'w').close()\nraise SystemExit('Not today')")
    assert cli("figures", "GIZMOS", "-m", "revenue", "--as-of", "2024-06-07").returncode == 0
    assert not Path("loaded").exists()
    done = cli("sources", "--json", TIEOUT_SOURCES__GDLET="true")
    broken, misspelt = json.loads(done.stdout)["problems"]
    assert done.returncode == 1 and "uninstall tieout-newswire" in broken and "sources.gdlet" in misspelt
