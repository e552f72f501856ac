"""The one task that a remote worker runs."""

from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE


class Batch:
    """Opaque to Prefect, which would walk a list item by item."""

    def __init__(self, items: list[Any]) -> None:
        self.items = items


@task(cache_policy=NO_CACHE, persist_result=False)
def run_batch(batch: Batch) -> Batch:
    """Call each function with its arguments, and return a result or a failure for each."""
    answers = []
    for function, arguments in batch.items:
        try:
            answers.append(function(*arguments))
        except Exception as error:
            answers.append(error)
    return Batch(answers)
