"""The envelope, and fetching a release once."""

from datetime import timedelta

import pytest

from tests.releases.writing import FILED, FILING, OPENING, QUARTER, rows_of, statement, status, submission, values
from tieout.core import clock
from tieout.core.errors import CorruptReply, NoData
from tieout.demo.reply import Reply, as_page
from tieout.warehouse.documents.release import stored
from tieout.warehouse.store import rows

CIK = 7
BODY = submission(OPENING + statement())


def answer(server, reply):
    asked = []
    server.reply = lambda address, *_: asked.append(address) or reply
    return asked


def test_a_release_is_fetched_once(server, open_desk):
    asked, feed = answer(server, Reply(200, "text/plain", BODY)), open_desk().feed
    for _ in range(2):
        stored.update(feed, CIK, FILING)
    kept = rows.released(feed.store, CIK)
    assert (values(kept), status(kept), {row.known_at for row in kept}) == (QUARTER, "read", {FILING.known_at})
    assert [address.rpartition("/data/")[2] for address in asked] == ["7/000000000725000001/0000000007-25-000001.txt"]


@pytest.mark.parametrize(("days_later", "requests"), [(1, 2), (8, 1)])
def test_an_absent_release_is_asked_for_again_for_a_week(server, open_desk, monkeypatch, days_later, requests):
    asked, feed = answer(server, as_page(404, "Not Found")), open_desk().feed
    monkeypatch.setattr(clock, "now", lambda: clock.at(FILED + timedelta(days_later), 12))
    for _ in range(2):
        stored.update(feed, CIK, FILING)
    assert (len(asked), rows.released(feed.store, CIK)) == (requests, [])


@pytest.mark.parametrize("body", [b"", b"{}", as_page(200, "Service Unavailable").body, BODY[:-200], BODY[:90]])
def test_an_error_page_or_a_cut_reply_is_corrupt(body):
    with pytest.raises(CorruptReply):
        stored.parse(body, FILING)


def test_a_bare_exhibit_is_read_too():
    assert values(rows_of((OPENING + statement()).encode())) == QUARTER


def test_an_unknown_exhibit_is_no_data():
    with pytest.raises(NoData):
        stored.exhibit(BODY, "other.htm")


def test_the_acceptance_time_is_eastern():
    assert clock.iso(stored.accepted_at(BODY)) == "2025-10-28T16:05:00-04:00"
    for header in (b"<html>", b"<ACCEPTANCE-DATETIME>20251399999999"):
        with pytest.raises(CorruptReply):
            stored.accepted_at(header)


@pytest.mark.parametrize("oversized", ["<tr><td>Other</td><td>1</td></tr>" * 400, f"<tr>{'<td>1</td>' * 300}</tr>"])
def test_an_oversized_table_is_not_read_as_one(oversized):
    found = rows_of(submission(statement().replace("</table>", f"{oversized}</table>")))
    assert not any(row.place.startswith("table") for row in found)
