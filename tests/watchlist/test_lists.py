import pytest

from tieout.core.errors import BadInput
from tieout.core.watchlist import Holding
from tieout.tasks.userfiles import watchlist_symbols as symbols

LAYOUTS = {"list": "MSFT\n{}\n", "table": "Symbol,Quantity\nMSFT,1\n{},2\n"}
UNCOVERED = {
    symbols.CASH: ["SPAXX**", "VMFXX", "Cash & Cash Investments", "USD", "Pending Activity"],
    symbols.TOTAL: ["Total", "Account Total", "TOTAL"],
    symbols.OPTION: ["-AAPL260620P150", "AAPL  260620C00150000", "AAPL 06/20/2026 150.00 C", "AAPL Jun 26 150 Call"],
    symbols.FUTURE: ["ESM3", "ES=F", "/ES", "CME_MINI:ES1!", "CL1 Comdty"],
    symbols.BOND: ["912828YK0", "US0378331005", "T 4.25 05/15/35 Govt"],
    symbols.INDEX: ["^GSPC", "TVC:DJI", "SPX Index", "$SPX", "NASDAQ:NDX"],
    symbols.PAIR: ["ETH-BTC", "BINANCE:BTCUSDT", "EURUSD=X", "EUR/USD"],
    symbols.FOREIGN: ["VOD.L", "VOD-L", "LSE:VOD", "7203.T", "VOD LN", "ASML NA Equity", "MC.PA", "NOVO-B.CO", "AB.V"],
    symbols.NOT_A_TICKER: ["#N/A", "Apple Inc", "=SUM(A1)", "N/A"],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "spelling",
    ["BRK.B", "brk-b", "NYSE:BRK.B", "NYSE: BRK B", "BRK B", "BRK/B", "$BRK.B", "BRK/B US Equity", "BRK B US", "BRK–B"],
)
def test_every_spelling_is_one_name(read, layout, spelling):
    assert read(LAYOUTS[layout].format(spelling)).tickers == ["MSFT", "BRK-B"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("text", "reason"), [(text, why) for why, texts in UNCOVERED.items() for text in texts])
def test_what_is_not_covered_is_listed_with_its_reason(read, layout, text, reason):
    watchlist = read(LAYOUTS[layout].format(text))
    assert watchlist.tickers == ["MSFT"]
    assert [(row.line, row.reason) for row in watchlist.skipped] == [(LAYOUTS[layout].count("\n"), reason)]


@pytest.mark.parametrize(
    "text",
    [
        "AAPL\nNA\nON\nNAN\nTRUE\n",
        "aapl, Na; ON nan\ttrue",
        "AAPL NA ON NAN TRUE AAPL",
        "Ticker\nAAPL\n\nNA\nON\nNAN\nTRUE",
        "My names\n\nSYMBOL\nAAPL, NA\nON\nNAN\nTRUE",
        "Ticker,AAPL,NA,ON,NAN,TRUE",
        "Tickers: AAPL, NA, ON, NAN, TRUE",
        "AAPL # big, IBM is not\n# tickers\nNA // small\nON\n#MSFT\nNAN,TRUE",
        "- AAPL\n- NA\n1. ON\n2) NAN\n• TRUE",
        "['AAPL', 'NA', \"ON\", 'NAN', 'TRUE']",
        "###BIG,NASDAQ:AAPL,NASDAQ:NA,###THE REST,NASDAQ:ON,NYSE:NAN,NASDAQ:TRUE",
        "AAPL US Equity\nNA US Equity\nON UW\nNAN.N\nTRUE.US",
    ],
)
def test_a_plain_list_has_names_and_no_sides(read, text):
    watchlist = read(text)
    assert watchlist.holdings == tuple(map(Holding, ["AAPL", "NA", "ON", "NAN", "TRUE"]))
    assert not watchlist.skipped


@pytest.mark.parametrize("title", ["My watchlist", "MY WATCHLIST", "tech stocks", "Tech", "Longs", "As of 5 May 2024"])
def test_a_title_is_not_taken_for_tickers(read, title):
    watchlist = read(f"{title}\nAAPL\nMSFT\n")
    assert (watchlist.tickers, [row.text for row in watchlist.skipped]) == (["AAPL", "MSFT"], [title])


def test_a_lone_letter_among_spaces_is_a_class_only_if_the_map_says_so(read):
    text = "AAPL BRK B JPM C"
    assert [row.text for row in read(text).skipped] == ["BRK B"]
    assert read(text, {"BRK-B"}).tickers == ["AAPL", "BRK-B", "JPM", "C"]
    assert read("MSFT A NVDA", {"MSFT", "A", "NVDA"}).tickers == ["MSFT", "A", "NVDA"]


def test_a_stray_word_in_a_long_row_costs_only_itself(read):
    names = [first + second for first in "XYZ" for second in "ABCDEFGH"]
    watchlist = read(" ".join(["Banks", *names, "??", *names]))
    assert (watchlist.tickers, [row.text for row in watchlist.skipped]) == (names, ["Banks", "??"])


def test_a_dashless_class_needs_a_twin_or_the_map(read):
    assert read("BRKB\nCMCSA").tickers == ["BRKB", "CMCSA"]
    assert read("BRKB\nBRK.B").tickers == ["BRK-B"]
    assert read("BRKB\nMKC.V\nABCB", {"BRK-B", "MKC-V", "ABCB", "ABC-B"}).tickers == ["BRK-B", "MKC-V", "ABCB"]


def test_cash_is_a_stock_only_with_an_exchange(read):
    assert read("AAPL\nCASH").tickers == ["AAPL"]
    assert read("AAPL\nNASDAQ:CASH").tickers == ["AAPL", "CASH"]


@pytest.mark.parametrize(
    "text",
    [
        "AAPL,100\nTSLA,-50",
        "AAPL 100",
        "AAPL,long\nTSLA,short",
        "AAPL,Apple Inc\nTSLA,Tesla",
        "Date,Low\nMay 2,5\nMay 3,6",
    ],
)
def test_columns_with_no_header_are_refused(read, text):
    with pytest.raises(BadInput, match=r"line \d: this looks like a table"):
        read(text)


@pytest.mark.parametrize("text", ["Ticker\n", "ticker,shares\n", "# nothing yet\n", "VOD.L\nEUR-USD\n"])
def test_a_file_with_no_tickers_is_refused(read, text):
    with pytest.raises(BadInput, match="holds no ticker"):
        read(text)


def test_another_kind_of_file_is_refused(read):
    with pytest.raises(BadInput, match="does not look like a watchlist"):
        read("Ticker,NVDA\nDate,\n" + "2024-01-02,5\n" * 20)


def test_too_many_names_are_refused(read, monkeypatch):
    monkeypatch.setattr("tieout.tasks.userfiles.watchlists.MOST_NAMES", 2)
    with pytest.raises(BadInput, match="3 names, and the limit is 2"):
        read("AA BB CC")
    with pytest.raises(BadInput, match="200,000 words"):
        read(("AA " * 1000 + "\n") * 201)
