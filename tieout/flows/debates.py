"""The part of a sweep that costs money: the names that need a model, most material first."""

from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from tieout.core import alerts
from tieout.core.note import Outcome
from tieout.flows import progress
from tieout.flows.batches import Batch
from tieout.tasks import cover
from tieout.tasks.cover import Job, Waiting


def hold(job: Job, waiting: list[Waiting], total: int) -> list[Outcome]:
    """Each name is a task of its own, since it spends its time waiting."""
    by_ticker = {name.outcome.ticker: name for name in waiting}
    queue = [by_ticker[outcome.ticker] for outcome in alerts.ranked([name.outcome for name in waiting])]
    with ThreadPoolTaskRunner[Any](max_workers=job.work.settings.names_in_flight) as runner:
        futures = [runner.submit(debate_name, {"job": job, "name": Batch([name]), "total": total}) for name in queue]
        return [future.result() for future in futures]


@task(cache_policy=NO_CACHE, persist_result=False)
def debate_name(job: Job, name: Batch, total: int) -> Outcome:
    outcome = cover.debate(job, name.items[0])
    progress.listener.get()(outcome.ticker, total)
    return outcome
