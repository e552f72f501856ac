"""Our inline XBRL reader against edgartools', on real reports."""

import gzip
import json
import os
import subprocess
import sys

import pytest

from tieout.warehouse.documents.inline import read_inline
from tieout.warehouse.metrics.catalog import TAGS

# In a process of its own, because importing edgartools writes to the user's home.
THEIRS = """
import json, sys
from edgar.documents import parse_html
facts = parse_html(sys.stdin.read()).xbrl_facts
print(json.dumps([[f.concept, f.numeric_value, f.context] for f in facts if f.numeric_value is not None], default=str))
"""


@pytest.mark.parametrize("name", ["aapl-20250628", "v-20240930"])
def test_edgartools_reads_the_same_values(shared, tmp_path, name):
    document = gzip.decompress(next(shared.glob(f"recordings/sec/filings/*/*/{name}.htm.gz")).read_bytes())
    private = os.environ | {"HOME": str(tmp_path), "EDGAR_LOCAL_DATA_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", THEIRS], input=document, env=private, capture_output=True, check=True)
    theirs = {}
    for tag, value, context in json.loads(done.stdout):
        if tag in TAGS:
            period = (context.get("start_date"), context.get("end_date") or context["instant"])
            theirs.setdefault((tag, *period, tuple(sorted(context.get("dimensions", {}).items()))), []).append(value)
    ours = {
        (fact.tag, fact.start and str(fact.start), str(fact.end), fact.dimensions): fact.value
        for fact in read_inline(document, TAGS).facts
    }
    assert len(ours) > 150
    assert ours.keys() == theirs.keys()
    # A report may give one fact twice, rounded in its prose.
    assert [key for key, value in ours.items() if pytest.approx(value, rel=1e-12) not in theirs[key]] == []
