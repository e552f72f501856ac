import pytest

from tieout.core.errors import BadInput
from tieout.core.tickers import normalize


@pytest.mark.parametrize("typed", ["BRK.B", "brk-b", "BRK/B", " $brk.b "])
def test_one_spelling(typed):
    assert normalize(typed) == "BRK-B"


@pytest.mark.parametrize("typed", ["", "..", "../etc", "A B", "A'B", "^GSPC", "A" * 11, "ΑΑPL"])
def test_what_is_not_a_ticker(typed):
    with pytest.raises(BadInput, match="not a ticker"):
        normalize(typed)
