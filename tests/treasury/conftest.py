import pytest


@pytest.fixture
def desk(tmp_path):
    return tmp_path / "desk"
