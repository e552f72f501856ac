"""The sweep: a note on every name, and an index of them."""

import math
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from tieout.agent.analyst import analyst_for
from tieout.core import clock
from tieout.core.errors import TieoutError
from tieout.core.note import Outcome, Run
from tieout.core.settings import Settings
from tieout.flows import progress, quality
from tieout.tasks import cover, runs, subjects
from tieout.tasks.cover import Job
from tieout.tasks.subjects import Subject
from tieout.tasks.workspace import Workspace
from tieout.warehouse.store.replies import StoredReplies

BATCH = 25  # each task costs the server about 50 ms
BATCHES_IN_FLIGHT = 4  # enough to keep the SEC's rate limit busy; more only contend for the interpreter


@flow(name="sweep", persist_result=False)
def sweep(tickers: list[str], as_of: str | None = None, options: dict[str, Any] | None = None) -> runs.Summary:
    """`options` are settings, such as `desk` or `model`. Keys come only from the environment, never from here."""
    settings = Settings.load(**options or {})
    with Workspace(settings, clock.as_of(as_of)) as work:
        analyst = analyst_for(settings, StoredReplies(work.store.state))
        found = subjects.resolve(work, tickers)
        job = Job(work, runs.start(work, "sweep", analyst.name), analyst)
        known = [subject for subject in found.values() if isinstance(subject, Subject)]
        results = {outcome.ticker: outcome for outcome in _fan_out(job, known)}
        outcomes = tuple(
            cover.failure(ticker, subject) if isinstance(subject, Exception) else results[ticker]
            for ticker, subject in found.items()
        )
        checks = check_quality(job, [subject for subject in known if results[subject.ticker].has_note])
        health = (*work.trouble_lines(), *checks)
        return runs.finish(
            work, Run(id=job.run, as_of=work.as_of, analyst=analyst.name, outcomes=outcomes, health=health)
        )


def _fan_out(job: Job, names: list[Subject]) -> list[Outcome]:
    """A name that goes to a model is a task of its own, since it spends its time waiting."""
    if job.analyst.name == "rules":
        size, in_flight = max(1, min(BATCH, math.ceil(len(names) / BATCHES_IN_FLIGHT))), BATCHES_IN_FLIGHT
    else:
        size, in_flight = 1, job.work.settings.names_in_flight
    with ThreadPoolTaskRunner[Any](max_workers=in_flight) as runner:
        futures = [
            runner.submit(cover_names, {"job": job, "names": names[at : at + size], "total": len(names)})
            for at in range(0, len(names), size)
        ]
        return [outcome for future in futures for outcome in future.result()]


@task(cache_policy=NO_CACHE, persist_result=False)
def cover_names(job: Job, names: list[Subject], total: int) -> list[Outcome]:
    outcomes = []
    for subject in names:
        outcomes.append(cover.cover(job, subject))
        progress.listener.get()(subject.ticker, total)
    return outcomes


@task(cache_policy=NO_CACHE, persist_result=False)
def check_quality(job: Job, names: list[Subject]) -> list[str]:
    try:
        return quality.check(job.work, names)
    except TieoutError as error:
        return [f"Data quality could not be checked. {error}"]
