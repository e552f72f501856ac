"""Ways to make the market's server misbehave, and to see what the desk then asked for and kept."""

import json

from tieout.demo.reply import Reply, as_json
from tieout.tasks import fetching
from tieout.tasks.analysis import lookups

GARBAGE = Reply(200, "text/html", b"<html>Will be right back</html>")


def intercept(server, fragment, change):
    """Replies to addresses holding `fragment` become `change`, or `change(reply, query)`. Returns their queries."""
    honest, queries = server.reply, []

    def reply(address, query, headers):
        answer = honest(address, query, headers)
        if fragment not in address:
            return answer
        queries.append(query)
        return change(answer, query) if callable(change) else change or answer

    server.reply = reply
    return queries


def watch(server, fragment):
    return intercept(server, fragment, None)


def edit_json(server, fragment, edit):
    def change(reply, query):
        document = json.loads(reply.body)
        edit(document)
        return as_json(document)

    return intercept(server, fragment, change)


def behave(server):
    del server.reply
    server.requests.clear()


def asked(server, fragment):
    return sum(fragment in address for address in server.requests)


def stored_bytes(desk):
    return {path: path.read_bytes() for part in ("raw", "warehouse") for path in (desk / part).rglob("*.*")}


def fetch(open_desk, ticker, **settings):
    """What `tieout fetch` does for one name."""
    return fetching.fetch(open_desk(None, always_ask=True, **settings), [ticker])[0]


def figure(work, ticker, metric, span="ttm"):
    return lookups.figures(work, [ticker], [metric], span)[0]
