import pytest

from tieout.core.settings import Settings
from tieout.tasks.record import call_record
from tieout.warehouse.store.store import Store

HEADER = "ticker,date,stance,confidence,analyst"


@pytest.fixture
def write(tmp_path):
    def write(*lines, header=HEADER, encoding="utf-8"):
        path = tmp_path / "calls.csv"
        path.write_text("\n".join([header, *lines]) + "\n", encoding=encoding)
        return path

    return write


@pytest.fixture
def bring():
    return lambda path, **options: call_record.import_file(Settings.load(), path, **options)


@pytest.fixture
def state():
    return Store(Settings.load().desk).state
