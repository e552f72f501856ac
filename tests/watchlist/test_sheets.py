import gzip
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pytest

from tieout.core.errors import BadInput
from tieout.tasks.userfiles import sheets
from tieout.tasks.userfiles.sheet_numbers import Numbers

NAMES = {"day": ("date", "day"), "close": ("close",)}


def read(path, **limits):
    return sheets.read(path, NAMES, "day", **limits)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_rows_keep_their_line_numbers_under_any_way_of_saving(write, encoding, separator, newline):
    text = 'Prices, café\n\n DATE ~Close~Note\n2024-01-02~5~"two\nlines"\n~~\n2024-01-03~"6" ~€\n'
    sheet = read(write(text.replace("~", separator).replace("\n", newline).encode(encoding)))
    assert sheets.columns(sheet.header, NAMES) == {"day": 0, "close": 1}
    assert sheet.body == [(4, ("2024-01-02", "5", "two lines")), (7, ("2024-01-03", "6", "€"))]


def test_the_header_is_the_row_that_names_most_columns(write):
    assert read(write("Date:,2024-01-05\nDay,Close\n2024-01-02,5\n")).header.line == 2


def test_a_workbook_keeps_dates_percentages_and_truth_recognisable(workbook):
    cells = [date(2024, 1, 2), 0.0712, datetime.fromisoformat("2024-01-02T16:30"), True, 1e-7, 5]
    path = workbook({"Cover": [["Hello"]], "Data": [["Date", "Close"], [], cells]}, B3="0.0%", F3='0"%"')
    sheet = read(path)
    assert sheet.body == [(3, ("2024-01-02", "7.12%", "2024-01-02T16:30:00", "TRUE", "0.0000001", "5"))]
    assert sheet.unread == ("Cover",)


def test_a_gzip_file_is_unpacked(write):
    assert read(write(gzip.compress(b"date,close\n2024-01-02,5\n"), "a.csv.gz")).body[0].at(1) == "5"


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("$1,234.50", "1234.5"),
        ("1.234,50", "1234.5"),
        ("1\xa0234,5", "1234.5"),
        ("1'234.5", "1234.5"),
        ("($200)", "-200"),
        ("200-", "-200"),
        ("−2500", "-2500"),
        ("+7.1%", "0.071"),
        ("0,125", "0.125"),
        ("1.5E+3", "1500"),
        ("--", None),
    ],
)
def test_numbers_as_people_write_them(write, cell, number):
    sheet = read(write(f"date;close\nx;{cell}\n"))
    assert Numbers(sheet).read(sheet.body[0], 1) == (number and Decimal(number))


@pytest.mark.parametrize(("other", "number"), [("2,5", 1200), ("2.5", Decimal("1.2"))])
def test_other_numbers_settle_the_decimal_mark(write, other, number):
    sheet = read(write(f"date;close\nx;1.200\ny;{other}\n"))
    assert Numbers(sheet).read(sheet.body[0], 1) == number


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("1.200", "may mean 1.2 or 1200"), *((cell, "is not a number") for cell in ("inf", "1e999", "(5", "1,2,3", "5k"))],
)
def test_a_doubtful_number_names_its_line(write, cell, cause):
    sheet = read(write(f"date;close\n\nx;{cell}\n"))
    with pytest.raises(BadInput, match=f"line 3: .*{cause}"):
        Numbers(sheet).read(sheet.body[0], 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n,,\n", "is empty"),
        (bytes(range(256)), "not text"),
        (b"PK\x03\x04 cut short", "damaged"),
        pytest.param(b"AAPL," * 100_001, "characters a line", id="long line"),
        (b"<html><td>AAPL</td></html>", "HTML"),
        (b'date,close\nx,"5\ny,6\n', "line 2: a quotation mark"),
    ],
)
def test_unusable_content_is_refused(write, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(write(content))


def test_a_folder_and_a_missing_file_are_refused(tmp_path):
    with pytest.raises(BadInput, match="is a folder"):
        read(tmp_path)
    with pytest.raises(BadInput, match="No such file"):
        read(tmp_path / "absent.csv")


def test_limits(write, workbook, monkeypatch):
    with pytest.raises(BadInput, match="limit of 3 rows"):
        read(write("date\n" * 4), most_rows=3)
    monkeypatch.setattr(sheets, "MOST_BYTES", 10**6)
    monkeypatch.setattr(sheets, "MOST_UNPACKED_BYTES", 10**6)
    with pytest.raises(BadInput, match="limit of 1 MB"):
        read(write(gzip.compress(b"x" * 2 * 10**6), "a.gz"))
    path = workbook({"Data": [["date"]]})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", b"x" * 10**6)
    with pytest.raises(BadInput, match="unpacks to more"):
        read(path)
