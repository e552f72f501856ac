"""An edited report fails, and the verdict names the figure."""

import json
import re

import pytest

from tests.analysis.sweeping import figure, note, verified
from tieout.core import formats, records
from tieout.reports import shown


def edit(path, old, new, count=-1):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, count))


def edit_receipts(run, change):
    """The same change to the receipts of the HTML and of the JSON."""
    document = note(run)
    change(document["receipts"])
    (run / "GIZMOS.json").write_text(json.dumps(document))
    html = (run / "GIZMOS.html").read_text()
    embedded = json.dumps(document["receipts"])
    (run / "GIZMOS.html").write_text(re.sub(r'(?<=id="receipts">).*?(?=</script>)', lambda _: embedded, html))


def reissue(run, receipt_id, **changes):
    """Change a receipt and give it, and all above it, the ids that a careful forger would."""
    receipts = note(run)["receipts"]
    receipts[receipt_id] |= changes
    ids = {key: records.restore(key, receipts.get).id for key in receipts}
    edit_receipts(run, lambda given: given[receipt_id].update(changes))
    for path in run.glob("GIZMOS.*"):
        path.write_text(re.sub(r"[0-9a-f]{16}", lambda found: ids.get(found[0], found[0]), path.read_text()))
    return ids[receipt_id]


def said(verdict, receipt_id):
    return " ".join(problem.problem for problem in verdict.problems if problem.receipt == receipt_id)


def printed(row):
    return formats.number(row["value"], row["unit"])


@pytest.mark.parametrize("ending", ["html", "md"])
def test_one_edited_number_is_named(run, ending):
    revenue, path = figure(note(run), "revenue"), run / f"GIZMOS.{ending}"
    edit(path, printed(revenue), "$9.99B", 1)
    for target in (run, path):
        (problem,) = verified(target).problems
        assert (problem.ticker, problem.label, problem.receipt) == ("GIZMOS", "Revenue", revenue["receipt"])
        assert problem.files == [str(path)]
        assert "$9.99B" in problem.problem


def test_an_edited_index_fails(run):
    receipt_id, text = shown.in_html((run / "index.html").read_text())[-1]
    edit(run / "index.html", f">{text}<", ">1.23x<")
    assert "1.23x" in said(verified(run / "index.html"), receipt_id)


@pytest.mark.parametrize("field", ["value", "unit", "period_end", "known_at", "accessions", "label"])
def test_an_edited_row_fails(run, field):
    document = note(run)
    row = figure(document, "revenue")
    row[field] = row[field] + 1 if field == "value" else "2020-01-01"
    (run / "GIZMOS.json").write_text(json.dumps(document))
    assert field in said(verified(run / "GIZMOS.json"), row["receipt"])


@pytest.mark.parametrize("rewrite", ["77.7%", "1{}", "-{}", "{} and 77.7%"])
def test_an_edited_claim_fails(run, rewrite):
    document = note(run)
    claim = next(claim for claim in document["bull"]["claims"] if claim["receipts"])
    value = printed(document["receipts"][claim["receipts"][0]])
    claim["text"] = claim["text"].replace(value, rewrite.format(value))
    (run / "GIZMOS.json").write_text(json.dumps(document))
    (problem,) = verified(run / "GIZMOS.json").problems
    assert "claim" in problem.problem


def test_edited_call_values_fail(run):
    document = note(run)
    call = document["call"]
    call["confidence"], call["flip"]["threshold"] = 0.99, 0.001
    (run / "GIZMOS.json").write_text(json.dumps(document))
    named = {problem.receipt for problem in verified(run).problems}
    assert named == {call["confidence_receipt"], call["flip"]["threshold_receipt"]}


def test_a_number_changed_everywhere_no_longer_matches_its_id(run):
    price = figure(note(run), "price")
    edit_receipts(run, lambda receipts: receipts[price["receipt"]].update(value=12.34))
    for path in run.glob("GIZMOS.*"):
        path.write_text(path.read_text().replace(printed(price), "$12.34"))
    verdict = verified(run)
    assert "not the hash" in said(verdict, price["receipt"])
    assert {problem.receipt for problem in verdict.problems} == {price["receipt"]}


@pytest.mark.parametrize("name", ["price", "total_assets", "macro.VIXCLS"])
def test_a_forgery_with_fresh_ids_meets_the_raw_body(run, name):
    row = figure(note(run), name)
    forged = reissue(run, row["receipt"], value=row["value"] + 1)
    assert "the raw body gives" in said(verified(run / "GIZMOS.html"), forged)


def test_a_forged_run_of_prices_meets_the_raw_body(run):
    window = next(key for key, record in note(run)["receipts"].items() if "digest" in record)
    forged = reissue(run, window, digest="0123abcd")
    assert "other prices" in said(verified(run / "GIZMOS.html"), forged)


@pytest.mark.parametrize("name", ["pe", "volatility", "dcf_value"])
def test_a_derived_value_is_computed_again(run, name):
    receipt_id = figure(note(run), name)["receipt"]
    edit_receipts(run, lambda receipts: receipts[receipt_id].update(value=receipts[receipt_id]["value"] * 1.00001))
    assert "its formula gives" in said(verified(run), receipt_id)


def test_an_assumption_must_lie_in_its_range(run):
    forged = reissue(run, note(run)["call"]["confidence_receipt"], value=1.5)
    assert "outside its range" in said(verified(run / "GIZMOS.html"), forged)


@pytest.mark.parametrize("name", ["total_assets", "pe"])
@pytest.mark.parametrize(
    "change", [{"label": "Profit"}, {"period_end": "2020-01-31"}, {"known_at": "2020-01-31T09:00:00-05:00"}]
)
def test_an_edited_caption_fails(run, name, change):
    receipt_id = figure(note(run), name)["receipt"]
    edit_receipts(run, lambda receipts: receipts[receipt_id].update(change))
    assert all(said(verified(run / f"GIZMOS.{ending}"), receipt_id) for ending in ("html", "json"))


@pytest.mark.parametrize("change", [{"url": "https://example.com/"}, {"form": "8-K"}])
def test_an_edited_source_fails(run, change):
    receipt_id = figure(note(run), "total_assets")["receipt"]
    edit_receipts(run, lambda receipts: receipts[receipt_id].update(change))
    assert "the source gives" in said(verified(run), receipt_id)


@pytest.mark.parametrize(
    "change", [{"value": "many"}, {"kind": "guessed"}, {"formula": "b / a"}, {"inputs": ["0" * 16]}, {"inputs": None}]
)
def test_a_garbled_receipt_is_a_problem_and_no_crash(run, change):
    receipt_id = figure(note(run), "pe")["receipt"]
    edit_receipts(run, lambda receipts: receipts[receipt_id].update(change))
    assert said(verified(run / "GIZMOS.html"), receipt_id)


def test_a_receipt_cannot_rest_on_itself(run):
    receipt_id = figure(note(run), "pe")["receipt"]
    edit_receipts(run, lambda receipts: receipts[receipt_id].update(inputs=[receipt_id] * 2))
    assert "cannot be traced" in said(verified(run), receipt_id)


def test_a_swapped_or_missing_id_fails(run):
    revenue, income = (figure(note(run), name)["receipt"] for name in ("revenue", "net_income"))
    edit(run / "GIZMOS.html", f'data-receipt="{revenue}"', f'data-receipt="{income}"', 1)
    edit(run / "GIZMOS.md", f"][r:{revenue}]", f"][r:{'f' * 16}]", 1)
    verdict = verified(run)
    assert "The page shows" in said(verdict, income)
    assert "has no receipt" in said(verdict, "f" * 16)


def test_a_true_figure_in_the_wrong_place_fails(run):
    revenue, income = (figure(note(run), name) for name in ("revenue", "net_income"))
    edit(run / "GIZMOS.md", *(f"[{printed(row)}][r:{row['receipt']}]" for row in (revenue, income)), 1)
    assert "did not print it" in said(verified(run / "GIZMOS.md"), income["receipt"])


@pytest.mark.parametrize("ending", ["html", "md", "json"])
def test_a_backdated_report_fails(run, ending):
    path = run / f"GIZMOS.{ending}"
    year = note(run)["as_of"][:4]
    path.write_text(re.sub(rf'(As of \d+ \w+ |"as_of": "){year}', r"\g<1>2021", path.read_text()))
    assert "after the report's as-of" in said(verified(path), figure(note(run), "price")["receipt"])


@pytest.mark.parametrize("keep", [0, 0.6])
@pytest.mark.parametrize("ending", ["html", "md", "json"])
def test_a_file_cut_short_fails(run, ending, keep):
    path = run / f"GIZMOS.{ending}"
    path.write_text(path.read_text()[: int(path.stat().st_size * keep)])
    assert {file for problem in verified(run).problems for file in problem.files} == {str(path)}
