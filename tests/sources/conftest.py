import tempfile

import pytest


@pytest.fixture(autouse=True)
def _quick_and_apart(no_pauses, tmp_path, monkeypatch):
    """Rate limits and blocks are shared through the temporary folder, so each test has its own."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
