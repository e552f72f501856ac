import openpyxl
import pytest

from tieout.tasks.userfiles import watchlists


@pytest.fixture
def write(tmp_path):
    def write(content, name="list.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, listed=(): watchlists.read(write(content), listed)


@pytest.fixture
def workbook(tmp_path):
    """`workbook({"Tab": rows}, B2="0.0%")` writes a workbook, with these number formats on its last sheet."""

    def workbook(tabs, **formats):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in tabs.items():
            tab = book.create_sheet(title)
            for row in rows:
                tab.append(row)
        for cell, number_format in formats.items():
            tab[cell].number_format = number_format
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook
