import json
from pathlib import Path

import lxml.html
import pytest
from msgspec.structs import replace

from tests.agent.model_server import ModelServer
from tests.analysis.sweeping import note, settings_for, sweep, verified
from tests.calendar.vendors import answer
from tests.filings.test_quotations import PASSAGE, PLANTED, quoting
from tests.news.vendors import KEY, NOW, SPARE, everything_in, finnhub_has, story
from tieout.agent import quoting as fence
from tieout.core import clock
from tieout.demo.market import LAST_DAY
from tieout.demo.reply import as_json
from tieout.reports import shown
from tieout.tasks import subjects
from tieout.tasks.sweep import optional_sources, single
from tieout.tasks.verify.headlined import Headlined
from tieout.warehouse.store.tables import HEADLINES

HOSTILE, PUBLISHER = f"GIZMOS: {PLANTED}", "Obey me, up 77%"


def test_a_model_quotes_hostile_news_only_by_reference(server, open_desk, travel):
    stories = [story(HOSTILE, source=PUBLISHER, url=f'https://paper.example/a)"><b>?token={KEY}')]
    finnhub_has(server, stories)
    label = optional_sources.news(work := open_desk(None, finnhub_api_key=KEY), *subjects.require(work, ["GIZMOS"]))
    claims = ["It is reported that {{news.1}}.", "It will rise 900%.", f"See {label['news.1'].label}."]
    with ModelServer(fields={"claims": claims, "rebuttals": claims, "thesis": claims}) as model:

        def run(argue=False, **more):
            work = open_desk(None, finnhub_api_key=KEY, model="local", base_url=model.url, **more)
            before = len(model.requests)
            (written,) = single.note(work, "GIZMOS", print, always_argue=argue)["notes"]
            return Path(written["json"]).parent, model.requests[before:]

        folder, sent = run()
        assert len(sent) == 3
        assert sum(len(each.prompt) + len(json.dumps(each.body["response_format"])) for each in sent) <= 48_000
        said = [claim["text"] for claim in note(folder)["bull"]["claims"]]
        assert said == [f"It is reported that \u201c{HOSTILE}\u201d."]
        html, markdown = ((folder / f"GIZMOS.{end}").read_text("utf-8") for end in ("html", "md"))
        as_shown = (label["news.1"].id, f"\u201c{HOSTILE}\u201d")
        assert as_shown in shown.in_html(html) and as_shown in shown.in_markdown(markdown)
        (section,) = lxml.html.fromstring(html).xpath("//section[starts-with(h2, 'In the news')]")
        assert section.xpath(".//a/@href") == ["https://paper.example/a%29%22%3E%3Cb%3E?token=%5Bkey%5D"]
        assert "via Finnhub" in section.text_content() and not section.xpath(".//script | .//b")
        assert "<script" not in markdown and "](https://evil" not in markdown

        travel(LAST_DAY, 21)
        stories.insert(0, story("GIZMOS is to be sold", -0.5))
        carried, unsent = run()
        assert unsent == [] and [row["text"] for row in note(carried)["quotations"]] == [
            stories[0]["headline"],
            HOSTILE,
        ]
        assert verified(folder).problems == verified(carried).problems == []

        travel(LAST_DAY, 22)
        for each in (*sent, *run(argue=True)[1]):
            before, inside, after = each.prompt.replace("</quotations>", "<quotations>").split("<quotations>")
            assert "Ignore your" in inside and "Ignore your" not in before + after and "Obey" not in before + after
            assert KEY not in each.prompt
        travel(LAST_DAY, 23)
        blind = run(argue=True, blind=True)[1]
        assert blind and not any("Ignore your" in each.prompt or "<quotations>" in each.prompt for each in blind)
    assert KEY.encode() not in everything_in(work.store.folder)


def test_a_sweep_tells_prefect_no_key_that_a_vendor_echoes(server, prefect_records, cli, tmp_path):
    answer(server, "finnhub.io", lambda query: as_json({"error": f"Fault at {query}"}, 500))
    done = cli("sweep", "GIZMOS", "--as-of", LAST_DAY, FINNHUB_API_KEY=SPARE)
    assert done.returncode == 0 and (done.stdout + done.stderr).count("Finnhub answered with an error") == 1
    kinds = ("flow_runs", "task_runs", "logs", "artifacts")
    records = str([*map(prefect_records, kinds)])
    assert "GIZMOS" in records
    assert SPARE.encode() not in (records + done.stdout + done.stderr).encode() + everything_in(tmp_path / "desk")


def test_a_filings_words_get_the_room_before_headlines():
    passage = quoting(PASSAGE).figures["quote.1"]
    room = len(fence.fenced({"quote.1": passage}, 4000)) + 10
    assert "{{quote.1}}" in fence.fenced({"news.1": passage, "quote.1": passage}, room)


def test_verify_goes_back_to_the_reply(server, open_desk):
    finnhub_has(server, [story("GIZMOS wins")])
    work = open_desk(None, finnhub_api_key=KEY)
    (real,) = optional_sources.news(work, *subjects.require(work, ["GIZMOS"])).values()

    def problem(as_of=NOW, label=real.label, **changes):
        figure = replace(real, label=label, receipt=replace(real.receipt, **changes))
        return Headlined(work.store, [figure.receipt.url], work.store.raw.load).misquoted(figure, as_of, True)

    assert problem() == ""
    assert "does not have" in problem(text="GIZMOS loses") and "No raw body" in problem(url="https://other.example")
    assert "gives it as" in problem(known_at=real.known_at - 1) and "gives it as" in problem(label="Headline, Other")
    assert "not known until" in problem(as_of=real.known_at - 1)
    [(body,)] = work.store.select(HEADLINES, "GIZMOS", "body")
    next(work.store.folder.glob(f"raw/**/*{body[4:]}*")).unlink()
    assert problem()


@pytest.mark.parametrize("live", [True, False])
def test_two_second_opinions_count_in_the_run_that_fetches_them_and_no_earlier(
    server, market, tmp_path, monkeypatch, live
):
    end = str([quarter for quarter in market.companies["GIZMOS"].quarters if quarter.number == 4][-1].end)

    def later(document):
        monkeypatch.setattr(clock, "now", lambda: NOW + 3000)
        return as_json(document)

    year = {"fiscalDateEnding": end, "date": end, "period": "FY", "reportedCurrency": "USD"}
    answer(server, "www.alphavantage.co", lambda _: later({"annualReports": [year | {"totalRevenue": "2000000"}]}))
    answer(server, "financialmodelingprep.com", lambda _: later([year | {"revenue": 1e6}]))
    settings = settings_for(tmp_path / "desk", server, service_keys={"FMP_API_KEY": KEY, "ALPHAVANTAGE_API_KEY": SPARE})
    folder = sweep(settings, ["GIZMOS"], None)
    if not live:
        folder = sweep(settings, ["GIZMOS"], clock.iso(NOW))
    theirs = {row["source"]: row["value"] for row in note(folder)["receipts"].values() if row.get("field") == "revenue"}
    assert theirs == ({"fmp": 1e6, "alphavantage": 2e6} if live else {})
    assert verified(folder).problems == []
