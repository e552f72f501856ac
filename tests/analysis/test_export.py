"""The workbook, as a spreadsheet program finds it."""

import json
import shutil
import subprocess

import openpyxl
import pytest

from tests.analysis.sweeping import figure, note, replying
from tieout import Desk
from tieout.core.errors import BadInput
from tieout.demo.market import LAST_DAY
from tieout.demo.reply import as_json
from tieout.warehouse.metrics import maths


def cells(sheet):
    return {cell.coordinate: cell.value for row in sheet.iter_rows() for cell in row if cell.value is not None}


def numbers(sheet):
    return {address: value for address, value in cells(sheet).items() if not isinstance(value, str)}


def line(sheet, label):
    return next(row[1:] for row in sheet.iter_rows() if row[0].value == label)


def case(book, name):
    ((sheet, address),) = book.defined_names[f"dcf_{name}"].destinations
    return book[sheet][address].value


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_computes_the_notes_dcf(desk, run, tmp_path):
    path = desk.export("GIZMOS", as_of=LAST_DAY)
    book = openpyxl.load_workbook(path)
    book.save("bare.xlsx")  # openpyxl keeps formulas and drops their cached values
    assert case(openpyxl.load_workbook("bare.xlsx", data_only=True), "base") is None
    line(book["DCF"], "DCF first-year growth")[0].value = 0.03
    book.save("changed.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", "bare.xlsx", "changed.xlsx"]
    subprocess.run(convert, check=True, capture_output=True, timeout=300)
    cached, fresh, changed = (
        openpyxl.load_workbook(name, data_only=True) for name in (path, "out/bare.xlsx", "out/changed.xlsx")
    )
    shown = note(run)
    assert case(fresh, "base") == pytest.approx(figure(shown, "dcf_value")["value"], rel=1e-9)
    for name in ("bear", "bull"):
        argued = next(row for row in shown["figures"] if row["metric"] == f"dcf_value.{name}")
        assert case(fresh, name) == pytest.approx(argued["value"], rel=1e-9)
    assert numbers(fresh["DCF"]) == pytest.approx(numbers(cached["DCF"]), rel=1e-9)
    inputs = shown["receipts"][figure(shown, "dcf_value")["receipt"]]["inputs"]
    flow, _, terminal, rate = (shown["receipts"][key]["value"] for key in inputs)
    assert case(changed, "base") == pytest.approx(maths.dcf(flow, 0.03, terminal, rate), rel=1e-9)


def test_a_figure_links_to_its_receipt_and_on_to_the_filing(desk):
    book = openpyxl.load_workbook(desk.export("PICKLE", as_of=LAST_DAY))
    (row,) = desk.figures("PICKLE", "revenue", "year", LAST_DAY).itertuples()
    latest = [cell for cell in line(book["Annual"], "Revenue") if cell.value][-1]
    receipt = book["Receipts"][int(latest.hyperlink.location.removeprefix("Receipts!A"))]
    assert (latest.value, receipt[0].value, receipt[3].value) == (row.value, row.receipt, row.value)
    assert row.accessions[0] in receipt[7].hyperlink.target
    listed = {cell.value for cell in book["Receipts"]["A"]}
    for receipt_id in desk.figures("PICKLE", "dcf_value", as_of=LAST_DAY).receipt:
        assert {receipt_id, *(each["id"] for each in desk.receipt(receipt_id)["inputs"])} < listed


def test_a_bank_has_statements_and_a_reason_for_no_dcf(desk):
    book = openpyxl.load_workbook(desk.export("VAULTS", as_of=LAST_DAY))
    assert line(book["Quarterly"], "Deposits")[0].value > 0
    assert "No DCF: it does not apply to a bank." in cells(book["DCF"]).values()


def test_a_filers_text_stays_text(server, environment):
    replying(server, "CIK0009900001.json", lambda _, usual: as_json(json.loads(usual.body) | {"name": "=1+1"}))
    book = openpyxl.load_workbook(Desk().export("GIZMOS", as_of=LAST_DAY))
    assert {(sheet["A1"].value, sheet["A1"].data_type) for sheet in book} == {("=1+1 (GIZMOS)", "s")}


def test_only_a_named_file_is_overwritten(desk, tmp_path):
    assert desk.export("VAULTS", as_of=LAST_DAY) != desk.export("VAULTS", as_of=LAST_DAY)
    assert desk.export("VAULTS", "a.xlsx", LAST_DAY) == desk.export("VAULTS", "a.xlsx", LAST_DAY) == tmp_path / "a.xlsx"
    for path in ("notes.txt", "a.xlsx/b.xlsx"):
        with pytest.raises(BadInput):
            desk.export("VAULTS", path, LAST_DAY)
