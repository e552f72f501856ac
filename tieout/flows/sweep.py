"""The sweep: a note on every name, and the morning note on what changed."""

import math
import tempfile
from collections.abc import Callable
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from tieout.agent.analyst import analyst_for
from tieout.core import clock
from tieout.core.errors import TieoutError
from tieout.core.note import Outcome, Run
from tieout.core.settings import Settings
from tieout.flows import cluster, debates, progress, quality
from tieout.flows.batches import Batch
from tieout.tasks import cover, forecast, runs, selection, spending
from tieout.tasks.cover import Job, Waiting
from tieout.tasks.subjects import Subject
from tieout.tasks.workspace import Workspace
from tieout.warehouse.store.replies import StoredReplies

BATCH = 25  # each task costs the server about 50 ms

Step = Callable[[Job, Subject], Outcome | Waiting]


@flow(name="sweep", persist_result=False)
def sweep(
    tickers: list[str] | None = None,
    as_of: str | None = None,
    options: dict[str, Any] | None = None,
    watchlist: str | None = None,
    always_argue: bool = False,
    dry_run: bool = False,
) -> runs.Summary:
    """With no tickers and no watchlist file, the desk's own watchlist.

    `options` are settings, such as `desk` or `model`. Keys come only from the environment, never from here.
    A dry run returns an estimate of what the sweep would argue and spend.
    """
    settings = Settings.load(**options or {})
    with Workspace(settings, clock.as_of(as_of)) as work, cluster.workers(settings.dask_scheduler) as workers:
        analyst = analyst_for(settings, StoredReplies(work.store.state))
        chosen = selection.select(work, tickers or [], watchlist)
        if dry_run:
            # It takes a real run's path, so the notes that need no debate go to a folder that is thrown away.
            with tempfile.TemporaryDirectory(prefix="tieout-") as scratch:
                job = Job(work, scratch, analyst, chosen.holdings, workers, always_argue=always_argue)
                return forecast.summary(job, chosen, _prepare(job, chosen.known, cover.prepare))
        run = runs.start(work, "sweep", analyst.name)
        job = Job(work, run, analyst, chosen.holdings, workers, always_argue=always_argue)
        # The rules cost nothing, so their names need not wait to be ranked and paid for.
        prepared = _prepare(job, chosen.known, cover.prepare if spending.paid(analyst) else cover.cover)
        done = [name for name in prepared if isinstance(name, Outcome)]
        done += debates.hold(job, [name for name in prepared if isinstance(name, Waiting)], len(prepared))
        results = {outcome.ticker: outcome for outcome in done}
        checks = check_quality(job, [subject for subject in chosen.known if results[subject.ticker].has_note])
        outcomes = tuple(
            cover.failure(ticker, subject) if isinstance(subject, Exception) else results[ticker]
            for ticker, subject in chosen.found.items()
        )
        account = spending.account(analyst)
        health = (*account.health, *work.trouble_lines(), *checks)
        finished = Run(
            id=run,
            as_of=work.as_of,
            analyst=analyst.name,
            outcomes=outcomes,
            health=health,
            spent=account.words,
            skipped=chosen.skipped,
        )
        return runs.finish(work, finished) | {"spend": account.numbers}


def _prepare(job: Job, names: list[Subject], step: Step) -> list[Outcome | Waiting]:
    size = max(1, min(BATCH, math.ceil(len(names) / job.workers.in_flight)))
    with ThreadPoolTaskRunner[Any](max_workers=job.workers.in_flight) as runner:
        futures = [
            runner.submit(
                prepare_names, {"job": job, "names": names[at : at + size], "step": step, "total": len(names)}
            )
            for at in range(0, len(names), size)
        ]
        return [name for future in futures for name in future.result().items]


@task(cache_policy=NO_CACHE, persist_result=False)
def prepare_names(job: Job, names: list[Subject], step: Step, total: int) -> Batch:
    prepared = []
    for subject in names:
        prepared.append(step(job, subject))
        if isinstance(prepared[-1], Outcome):
            progress.listener.get()(subject.ticker, total)
    return Batch(prepared)


@task(cache_policy=NO_CACHE, persist_result=False)
def check_quality(job: Job, names: list[Subject]) -> list[str]:
    try:
        return quality.check(job.work, names)
    except TieoutError as error:
        return [f"Data quality could not be checked. {error}"]
