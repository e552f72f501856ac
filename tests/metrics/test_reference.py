"""The reference page is generated, and must not fall behind the table of metrics."""

import runpy
from pathlib import Path


def test_the_page_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run python scripts/reference.py"
    assert script["COMMANDS_PAGE"].read_text(encoding="utf-8") == script["commands_page"](), "run it again"
