"""Reading what a run left behind."""

import json
from pathlib import Path


def by_ticker(summary):
    return {note["ticker"]: note for note in summary["notes"]}


def document(note):
    return json.loads(Path(note["json"]).read_text(encoding="utf-8"))


def receipted(note):
    return {row["receipt"] for row in document(note)["figures"] if row["receipt"]}


def everything_under_reports(summary):
    files = [path for path in Path(summary["index"]).parents[1].rglob("*") if path.is_file()]
    return "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in files)


def one_message(result, code):
    """The only line that a failed command printed as its complaint."""
    assert result.returncode == code, result.stderr
    (message,) = result.stderr.splitlines()
    return message
