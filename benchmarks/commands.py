"""Every command and Python call, on a small desk and on a large one with a year of calls.

A year of nights would take hours, so the large desk's record comes from a monthly replay: a call lasts about a month.
"""

import json
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import typer

from benchmarks import harness
from benchmarks.harness import LAST_DAY, ORIGINALS, clones, duration, python, tieout
from tests.ask.chat_server import ChatServer, call
from tests.evaluation.scripted import Student
from tests.gateway.bot_api import TOKEN, BotApi
from tieout import Desk, cli
from tieout.agent.spend import approvals
from tieout.core.budget import Cost
from tieout.core.settings import Settings
from tieout.tasks.skills import drafts
from tieout.warehouse.store.state import State

YEAR_BEFORE = str(date.fromisoformat(LAST_DAY) - timedelta(365))
FILES = {
    "calls.csv": "ticker,date,stance,confidence,analyst\nZZAAA,2025-06-02,long,0.6,desk\n",
    "estimates.csv": "ticker,period,metric,value,date\nZZAAA,2026-03-28,revenue,94.2B,2026-03-02\n",
    "prices.csv": "Date,Open,Close\n2026-03-12,10,11\n2026-03-13,11,12\n",
    "bench/SKILL.md": "---\nname: bench\ndescription: A playbook for the benchmark.\n---\nRead the margins first.\n",
}
# In an order in which each finds what it needs. {t} is the as-of option, and {here} the folder of those files.
COMMANDS = """
    --help | init | watchlist import {here}/names.txt | watchlist show | watchlist remove ZZAAB | watchlist add ZZAAB
    fetch {all} | figures ZZAAA -m revenue -m pe {t} | figures {all} -m revenue -m pe {t} | metrics | macro DGS10 {t}
    receipt {receipt} | statements ZZAAA {t} | restatements ZZAAA {t} | segments ZZAAA {t} | changes ZZAAA {t}
    screen --where pe<30 {t} | sql 'SELECT count(*) FROM facts' {t} | export ZZAAA --output {here}/book.xlsx {t}
    note ZZAAA {t} | initiate ZZAAA {t} | sweep {t} | earnings {t} | earnings calendar {t}
    earnings estimates import {here}/estimates.csv | earnings estimates show {t}
    replay ZZAAA --from 2024-01-01 --to 2024-12-31 | audit {t} | backtest --analyst rules {t}
    calls import {here}/calls.csv | calls list | calls verify
    prices import {here}/prices.csv --ticker OWN --adjusted none --splits none
    verify {note} | verify {run} | check {here}/draft.md --ticker ZZAAA {t} | runs | sources | spend | spend verify
    doctor --offline | ask 'What is the revenue of ZZAAA?' {t} | conversations | search margin | library
    memory add 'Prefers cash flow.' | memory show | memory history | memory remove 'Prefers cash flow.'
    skills install {here}/bench --yes | skills list | skills show bench | skills history | skills log | skills drafts
    skills pin bench | skills pin bench --off | skills export bench --output {here}/exported | skills remove bench
    skills restore bench | skills curate --dry-run | skills tap list | mcp config claude
    skills browse {here}/bench | skills tap add {here}/bench --name own | skills tap remove own
    skills update bench --yes | skills import {here}/exported --yes
    skills approve equity-snapshot | skills refuse bank-snapshot | spend approve bench | spend refuse bench
    eval build {eight} {t} | eval {t} | optimize {t} | skills learn {t} | mcp tools own
    demo --folder {here}/demo | archive --older-than 0
"""
CALLS = {
    "figures": "desk.figures(names, ['revenue', 'pe'], as_of=day)",
    "panel": "desk.panel(names, ['revenue', 'pe'], [f'2025-{month:02}-28' for month in range(1, 13)])",
    "macro": "desk.macro('DGS10', day)",
    "receipt": "desk.receipt(receipt)",
    "statements": "desk.statements('ZZAAA', as_of=day)",
    "restatements": "desk.restatements('ZZAAA', day)",
    "segments": "desk.segments('ZZAAA', day)",
    "screen": "desk.screen(where='pe<30', as_of=day)",
    "sql": "desk.sql('SELECT count(*) FROM facts', day)",
    "export": "desk.export('ZZAAA', f'{here}/book2.xlsx', day)",
    "ask": "desk.ask('What is the revenue of ZZAAA?', day)",
}
SERVERS = ("chat", "gateway", "schedule")  # they run until stopped
TIMING = """
import sys, time, tieout
desk, (day, receipt, here, *names) = tieout.Desk(), sys.argv[1:]
started = time.perf_counter()
{call}
print(time.perf_counter() - started)
"""


def times(url: str, count: int) -> dict[str, str]:
    names, found = clones(count), {}
    with harness.desk(url) as environment:
        here = Path(environment["TIEOUT_DESK"]).parent
        for name, text in (FILES | {"names.txt": "\n".join(names)}).items():
            (here / name).parent.mkdir(exist_ok=True)
            (here / name).write_text(text, encoding="utf-8")
        tieout(environment, "watchlist", "import", str(here / "names.txt"))
        if count > ORIGINALS:
            tieout(environment, "replay", "--from", YEAR_BEFORE, "--to", LAST_DAY)
        swept = json.loads(tieout(environment, "sweep", "--as-of", LAST_DAY, "--json").output)
        shown = json.loads(Path(swept["notes"][0]["json"]).read_bytes())["figures"]
        revenue, receipt = next((row["value"], row["receipt"]) for row in shown if row["name"] == "revenue")
        (here / "draft.md").write_text(f"Revenue was ${revenue / 1e9:.1f} billion.\n", encoding="utf-8")
        await_answers(Path(environment["TIEOUT_DESK"]))
        paths = {"here": here, "note": swept["notes"][0]["html"], "run": Path(swept["index"]).parent}
        words = {name: shlex.quote(str(path)) for name, path in paths.items()}
        words |= {"t": f"--as-of {LAST_DAY}", "all": " ".join(names), "eight": " ".join(names[:8]), "receipt": receipt}
        own = {"own": {"command": sys.executable, "args": ["-m", "tieout", "mcp", "serve"]}}
        with ChatServer(answer) as model, Student() as student, ChatServer('{"action": "none"}') as reviewer:
            asking = using(model.url)
            needs = {"ask": asking, "optimize": using(student.url), "skills learn": using(reviewer.url)}
            needs["mcp tools"] = {"TIEOUT_MCP_SERVERS": json.dumps(own)}
            for name, code in CALLS.items():
                arguments = ("-W", "ignore", "-c", TIMING.format(call=code), LAST_DAY, receipt, str(here), *names)
                found[f"`Desk.{name}`"] = outcome(environment | needs.get(name, {}), arguments, whole=False)
            for command in commands():
                arguments = ("-m", "tieout", *shlex.split(command.format(**words)))
                label = command.replace(" {t}", "").replace("{here}/", "")
                needed = next((needs[name] for name in needs if command.startswith(name)), {})
                found[f"`tieout {label}`"] = outcome(environment | needed, arguments)
            found["`tieout chat`, to its first answer"] = until(
                environment | asking, f"chat --as-of {LAST_DAY}", printing("It is")
            )
        with ChatServer("Nothing is new.") as model, BotApi() as api:
            api.say(1, "What is new?")
            bot = {"TELEGRAM_BOT_TOKEN": TOKEN, "TIEOUT_GATEWAY__CHATS": "1", "TIEOUT_MIRROR": api.url}
            bot |= using(model.url)
            found["`tieout gateway`, to its first answer"] = until(
                environment | bot, "gateway --offline", lambda _: "Nothing is new." in api.heard(1, 1)[0]
            )
        serving = f"schedule --port 0 --as-of {LAST_DAY}"
        found["`tieout schedule`, until its server is up"] = until(environment, serving, printing("Prefect's UI"))
    return found


def using(url: str) -> dict[str, str]:
    return {"TIEOUT_MODEL": "stub", "TIEOUT_BASE_URL": url}


def await_answers(desk: Path) -> None:
    """A run and two drafts, for the commands that approve and refuse."""
    approvals.ask(State(desk / "state.db"), "bench", "stub", 1, Cost(3, 1_000, 500), 600)
    for skill in ("equity-snapshot", "bank-snapshot"):
        drafts.propose(Settings.load(isolated=True, desk=desk), skill, "Read the margins first.", "The benchmark.")


def until(environment: dict[str, str], command: str, is_ready: Callable[[Iterator[str]], bool]) -> str:
    """`is_ready` waits, and is given the lines of output. The command is then stopped."""
    words, started = [sys.executable, "-u", "-m", "tieout", *command.split()], time.perf_counter()
    with subprocess.Popen(words, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdin and child.stdout
        try:
            print("What is the revenue of ZZAAA?", file=child.stdin)  # only `chat` reads it
            child.stdin.close()
            return duration(time.perf_counter() - started) if is_ready(child.stdout) else "failed"
        finally:
            child.terminate()


def printing(words: str) -> Callable[[Iterator[str]], bool]:
    return lambda lines: any(words in line for line in lines)


def answer(request: dict[str, Any]) -> object:
    """A model that looks one figure up."""
    last = request["messages"][-1]
    if last["role"] == "tool" and (reference := re.search(r"\{\{.+?\}\}", last["content"])):
        return f"It is {reference[0]}."
    return call("figures", tickers=["ZZAAA"], metrics=["revenue"])


def outcome(environment: dict[str, str], arguments: tuple[str, ...], *, whole: bool = True) -> str:
    """The whole process's time, or else the one that it prints."""
    try:
        timed = python(environment, *arguments)
    except harness.Failed:
        return "failed"
    return duration(timed.seconds if whole else float(timed.output))


def commands() -> list[str]:
    return [command.strip() for line in COMMANDS.strip().splitlines() for command in line.split("|")]


def every_command(command: Any, path: str = "") -> Iterator[str]:
    for name, inner in sorted(command.commands.items()):
        yield from every_command(inner, f"{path}{name} ") if hasattr(inner, "commands") else [path + name]


def main() -> None:
    asked = harness.parser(__doc__, names=500).parse_args()
    with harness.mirror(asked.mirror, asked.names) as url:
        small, large = times(url, ORIGINALS), times(url, asked.names)
    headings = ("Command, or call without its import", f"{ORIGINALS} names", f"{asked.names} names and a year")
    harness.print_table(headings, [(name, small[name], large[name]) for name in small])
    listed = every_command(typer.main.get_command(cli.application()))
    timed = (*commands(), *SERVERS)
    left = [name for name in listed if not any(f"{command} ".startswith(f"{name} ") for command in timed)]
    left += [f"Desk.{name}" for name in vars(Desk) if not name.startswith("_") and name not in CALLS]
    print(f"\nNot timed: {', '.join(left)}.")


if __name__ == "__main__":
    main()
