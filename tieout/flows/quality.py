"""The run's data, checked by Great Expectations: the row rules again, with freshness and completeness."""

import warnings

import great_expectations as gx
import pandas as pd
from great_expectations import expectations as expect
from great_expectations.data_context.types.base import ProgressBarsConfig

from tieout.tasks.subjects import Subject
from tieout.tasks.sweep import datasets
from tieout.tasks.workspace import Workspace
from tieout.warehouse.store.rules import AtLeast, Between, Matches, Required, Rule


def check(work: Workspace, subjects: list[Subject]) -> list[str]:
    """Lines for the run's health. One validation a dataset, because each costs far more than its rows."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    source = context.data_sources.add_pandas("run")
    passed, problems = 0, []
    for dataset in datasets.of_run(work, subjects):
        suite = gx.ExpectationSuite(dataset.name, [_expectation(rule, text) for text, rule in dataset.rules.items()])
        batches = source.add_dataframe_asset(dataset.name).add_batch_definition_whole_dataframe("all")
        with warnings.catch_warnings(action="ignore"):
            report = batches.get_batch({"dataframe": dataset.rows}).validate(suite, result_format="SUMMARY")
        for result in report.results:
            passed += bool(result.success)
            if not result.success and result.expectation_config:
                problems.append(_problem(str(result.expectation_config.meta["rule"]), result.result, dataset.rows))
    return [
        f"Data quality: {passed} of {passed + len(problems)} checks passed.",
        *problems,
        *datasets.quarantined(work, subjects),
    ]


def _expectation(rule: Rule, text: str) -> expect.Expectation:
    meta = {"rule": text}
    match rule:
        case Required():
            return expect.ExpectColumnValuesToNotBeNull(column=rule.column, meta=meta)
        case Between():
            limits = {"min_value": rule.low, "max_value": rule.high, "strict_min": True, "strict_max": True}
            return expect.ExpectColumnValuesToBeBetween(column=rule.column, meta=meta, **limits)
        case Matches():
            return expect.ExpectColumnValuesToMatchRegex(column=rule.column, regex=rule.pattern, meta=meta)
        case AtLeast():
            return expect.ExpectColumnPairValuesAToBeGreaterThanB(
                column_A=rule.column,
                column_B=rule.other,
                or_equal=True,
                ignore_row_if="either_value_is_missing",
                meta=meta,
            )


def _problem(rule: str, result: dict[str, object], rows: pd.DataFrame) -> str:
    examples = result.get("partial_unexpected_index_list")
    named = list(dict.fromkeys(rows["subject"].loc[examples])) if isinstance(examples, list) else []
    more = " and others" if isinstance(examples, list) and result["unexpected_count"] != len(examples) else ""
    return f"{rule}: {', '.join(named)}{more}." if named else f"{rule}: the check could not be run."
