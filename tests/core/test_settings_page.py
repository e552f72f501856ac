import re
from pathlib import Path

from tieout.core.budget import Budget
from tieout.core.settings import Settings

PAGE = (Path(__file__).parents[2] / "docs/settings.md").read_text(encoding="utf-8")


def test_every_setting_is_documented():
    assert [
        name for name in Settings.model_fields if not re.search(rf"{name.upper()}`|`\[{name}\b|`{name}`", PAGE)
    ] == []


def test_the_budget_table_gives_the_real_defaults():
    rows = re.findall(r"(?m)^\| (`\w+_(?:dollars|tokens|minutes)`.*?) \| (.+?) \|", PAGE)
    stated = {}
    for names, defaults in rows:
        numbers = re.findall(r"\d+(?:,\d{3})*", defaults)
        for name, number in zip(re.findall(r"`(\w+)`", names), numbers, strict=True):
            scale = 10**6 if "million" in defaults and name.endswith("tokens") else 1
            stated[name] = int(number.replace(",", "")) * scale
    assert stated == Budget().model_dump(exclude={"prices"})


def test_the_example_config_loads(tmp_path):
    (tmp_path / "config.toml").write_text(re.search(r"```toml\n(.+?)```", PAGE, re.DOTALL)[1], encoding="utf-8")
    assert Settings.load(desk=tmp_path).listing("XOM").cik == 34088
