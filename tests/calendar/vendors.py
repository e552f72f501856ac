"""Scripted calendars on the test server."""

from datetime import date

from tieout.demo.reply import as_json
from tieout.tasks.subjects import Subject

KEY = "finnhub-secret-0123"
ACME = Subject("ACME", 1, "Acme", "ACME")
MONDAY = date(2025, 7, 14)


def answer(server, host, reply):
    """`reply(query)` answers for this host. Gives the list of its queries."""
    usual, asked = server.reply, []

    def scripted(address, query, headers):
        if not address.startswith(host):
            return usual(address, query, headers)
        asked.append(query)
        return reply(query)

    server.reply = scripted
    return asked


def finnhub_lists(server, listed):
    """`listed` maps symbols to (day, hour), and may change. Past 1,500 rows the earliest are dropped."""

    def reply(query):
        rows = [{"symbol": symbol, "date": str(day), "hour": hour} for symbol, (day, hour) in listed.items()]
        within = sorted((row for row in rows if query["from"] <= row["date"] <= query["to"]), key=lambda r: r["date"])
        return as_json({"earningsCalendar": within[-1500:]})

    return answer(server, "finnhub.io", reply)


def nasdaq_day(rows, code=200):
    return as_json({"data": {"rows": rows} if code == 200 else None, "status": {"rCode": code}})
