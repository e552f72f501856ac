import pytest

from tests.reports.sample import sample_note
from tieout.reports.note import render_note


@pytest.fixture(scope="session")
def note():
    return sample_note()


@pytest.fixture(scope="session")
def rendered(note):
    return render_note(note)
