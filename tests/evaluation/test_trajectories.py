"""`tieout export trajectories`."""

import json
import os
import re
from pathlib import Path

import pytest

from tests.agent.model_server import ModelServer
from tests.ask.chat_server import ChatServer, Thought, call
from tests.conftest import IDENTITY
from tests.evaluation.scripted import ADVICE, Student
from tests.evaluation.test_eval import run
from tieout.core import clock
from tieout.core.errors import BadInput
from tieout.core.settings import Settings
from tieout.tasks.ask.conversation import Conversation
from tieout.tasks.evaluation import trajectories
from tieout.tasks.sweep import single

KEY = "sk-a-key-that-must-stay-home"
MANDATE, NOTE = "We never hold tobacco for the Quillon pension.", 'The user calls banks "the plumbing".'


def exported(work, first=None, last=None, names=(), analyst=None, kinds=(), least=None, *, private=False):
    wanted = trajectories.wanted(work, first, last, names, analyst, kinds, least, is_private=private)
    done = trajectories.export(work, wanted, Path("out.jsonl"))
    return [json.loads(line) for line in done["file"].read_text().splitlines()], done["skipped"]


def prompt_of(record):
    return "\n\n".join(turn["value"] for turn in record["conversations"][:2])


@pytest.fixture
def memories(desk):
    (desk / "memories").mkdir()
    for name, text in (("USER.md", MANDATE), ("MEMORY.md", NOTE)):
        (desk / "memories" / name).write_text(text)
        os.utime(desk / "memories" / name, (10**9, 10**9))


@pytest.fixture
def argue_on(desk, open_desk):
    def argue_on(model, *days, **settings):
        for day in days:
            single.note(open_desk(day, model="test", base_url=model.url, **settings), "PICKLE", print)

    return argue_on


@pytest.mark.parametrize("settings", [{}, {"blind": True}, {"models": {"bear": "other"}}], ids=str)
def test_a_calls_requests_are_exported_as_they_were_sent(argue_on, open_desk, settings):
    with Student() as model:
        argue_on(model, "2024-01-31", "2024-06-28", "2025-11-28", **settings)
    records, skipped = exported(open_desk())
    assert "Your record" in model.requests[5].prompt
    assert [*map(prompt_of, records)] == [request.prompt for request in model.requests]
    assert [record["model"] for record in records] == [request.body["model"] for request in model.requests]
    assert [record["reward"] is None for record in records] == [False] * 6 + [True] * 3
    thought, _, reply = records[2]["conversations"][2]["value"].partition("</think>\n")
    assert (thought, json.loads(reply)["stance"], skipped) == ("<think>\n", "long", {})


def test_of_two_servers_under_one_name_the_first_to_answer_is_exported(argue_on, open_desk):
    with ModelServer() as first, ModelServer(fields={"stance": "pass"}) as second:
        argue_on(first, "2024-01-31")
        argue_on(second, "2024-01-31")
    records, skipped = exported(open_desk())
    assert ([record["metadata"]["stance"] for record in records], second.calls) == (["long"] * 3, 3)
    assert sum(skipped.values()) == 1


def test_a_request_that_cannot_be_rebuilt_is_counted_and_left_out(argue_on, open_desk, desk):
    with Student() as model:
        argue_on(model, "2023-01-31", "2024-01-31")
        (desk / "SOUL.md").write_text(ADVICE)
        argue_on(model, "2023-01-31")
    records, skipped = exported(open_desk())
    assert [*map(prompt_of, records)] == [request.prompt for request in model.requests[6:]]
    assert list(skipped.values()) == [2]


def test_an_evaluation_gives_its_training_cases_with_the_same_rewards_and_the_filters_hold(using, desk):
    (desk / "SOUL.md").write_text(ADVICE)
    with Student() as model:
        scored = run(work := using(model), split="all")["setups"][0]["cases"]
    train = [case for case in scored if case["split"] == "train"]
    records, _ = exported(work)
    assert [record["reward"] for record in records[::3]] == [case["reward"] for case in train]
    assert {*map(prompt_of, records)} <= {request.prompt for request in model.requests}
    picked = [c for c in train if re.match("VAULTS 2021", c["case"]) and c["reward"] >= 0.86]
    found, _ = exported(work, "2021-01-01", "2021-12-31", ["vaults"], "test", ["Evaluation"], 0.86)
    assert len(found) == 3 * len(picked) > 0
    assert exported(work, analyst="other")[0] == exported(work, kinds=["live"])[0] == []


def test_the_mandate_stays_out_of_a_debate_unless_asked_for(memories, argue_on, open_desk):
    with Student() as model:
        argue_on(model, "2024-01-31")
    assert MANDATE in prompt_of(exported(open_desk(), private=True)[0][0])
    records, _ = exported(open_desk())
    assert len(records) == 3
    assert not re.search("tobacco|mandate", json.dumps(records))


def test_a_conversation_is_in_hermes_form_and_holds_no_secret(memories, open_desk, monkeypatch):
    monkeypatch.setenv("TIINGO_API_KEY", KEY)

    def cite(body):
        ref = re.search(r"\{\{[^}]+\}\}", body["messages"][-2]["content"])[0]
        return f"Revenue was {ref}. It will reach $9 billion."

    calls = [call("figures", tickers=["GIZMOS"], metrics=["revenue"]), call("figures", tickers=["</tool_response>"])]
    with ChatServer([Thought("I need the figure."), *calls], cite) as model:
        talk = Conversation.begin(Settings.load(model="test", base_url=model.url), as_of=clock.as_of("2025-06-30"))
        talk.answer(f"My key is {KEY}, and I am {IDENTITY}. {NOTE} What is GIZMOS's revenue?")
    assert talk.answer("And now?").error
    (record,), skipped = exported(open_desk(None), names=["GIZMOS"])
    system, _, calling, results, _ = turns = record["conversations"]
    assert [turn["from"] for turn in turns] == ["system", "human", "gpt", "tool", "gpt"]
    assert '"name": "figures"' in system["value"].partition("<tools>")[2]
    assert calling["value"].startswith("<think>\nI need the figure.\n</think>\n<tool_call>\n")
    made = [json.loads(each) for each in re.findall("<tool_call>\n(.*)\n</tool_call>", calling["value"])]
    assert made == [each._asdict() for each in calls]
    assert results["value"].count("</tool_response>") == 2
    assert (record["reward"], list(skipped.values())) == (0.5, [1])
    assert not re.search(f"{KEY}|tests@example|Tieout tests|tobacco|plumbing", json.dumps(record))
    kept = json.dumps(exported(open_desk(None), private=True)[0])
    assert ("tobacco" in kept, "plumbing" in kept, KEY in kept, "tests@example" in kept) == (True, True, False, False)


def test_what_the_analyst_tried_to_remember_is_withheld(desk, open_desk):
    with ChatServer(call("memory", target="user", action="replace", old_text="zzz", content=MANDATE), "Fine.") as model:
        Conversation.begin(Settings.load(model="test", base_url=model.url)).answer("Note my rule.")
    assert "tobacco" in json.dumps(exported(open_desk(None), private=True)[0])
    assert "tobacco" not in json.dumps(exported(open_desk(None))[0])


@pytest.mark.parametrize(
    ("filters", "cause"),
    [({"kinds": ["dream"]}, "no kind"), ({"least": 2}, "from 0 to 1"), ({"first": "2026-06-01"}, "--from is after")],
)
def test_a_bad_filter_is_refused(open_desk, filters, cause):
    with pytest.raises(BadInput, match=cause):
        exported(open_desk(), **filters)


def test_the_command_overwrites_no_file_unasked_and_keeps_filters_from_a_workbook(cli, tmp_path):
    assert json.loads(cli("export", "trajectories", "--json").stdout)["records"] == 0
    (tmp_path / "trajectory_samples.jsonl").write_text("mine")
    assert cli("export", "trajectories").returncode == cli("export", "GIZMOS", "--kind", "live").returncode == 2
    assert (tmp_path / "trajectory_samples.jsonl").read_text() == "mine"
