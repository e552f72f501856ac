import pytest

from tieout.core.errors import BadInput
from tieout.core.watchlist import Holding
from tieout.tasks.userfiles import watchlists

BOOK = (Holding("AAPL", "long", 1200, 2500.5), Holding("NA", "short", 30, 90))


@pytest.mark.parametrize(
    "text",
    [
        "Symbol,Quantity,Market Value\nAAPL,1200,2500.50\nNA,-30,-90",
        'Book, 5 May\n\nSYMBOL,QTY,VALUE\naapl,"1,200","$2,500.50"\n,,\nna,(30),($90.00)\n\nNotes\nAs of 5 May',
        "sep=;\nTicker;Shares;Value\nAAPL;1.200;2.500,50\nNA;-30;-90,00",
        "Value\tTicker\tL/S\tShares\n2500.5\tAAPL\tL\t1200\n90\tNA\tS\t30",
        "ticker shares value\nAAPL   1200 2500.5\nNA -30 -90",
        "Symbol,Position,Value\nAAPL,1200,2500.5 # core\n# TSLA,5,5\nNA,-30,-90",
        "Symbol,Position,Shares,Value\nAAPL,Long,1200,2500.5\nNA,Short,-30,90",
        "Symbol,Quantity,Value,Type\nAAPL,1200,2500.5,Cash\nNA,30,90,Short",
        "Symbol,Qty,Value,Transaction Type\nAAPL,1300,2600.5,BUY\nNA,30,90,SHORT\nAAPL,100,100,SELL",
        "Account 1\nSymbol,Qty,Value\nAAPL,1000,2000\n\nAccount 2\nValue,Symbol,Qty\n500.5,AAPL,200\n-90,NA,-30",
        "| Ticker | Shares | Value |\n|---|---|---|\n| AAPL | 1200 | 2500.5 |\n| NA | -30 | -90 |",
    ],
)
def test_one_book_in_many_layouts(read, text):
    assert read(text).holdings == BOOK


def test_netting(read):
    text = "ticker,shares,value\nFLAT,5,50\nFLAT,-5,-50\nPART,1,10\nPART,2,\nBRK.B,0.1,\nbrk-b,0.2,\nBRKB,,\nSOLD,0,0"
    assert read(text).holdings == (
        Holding("FLAT"),
        Holding("PART", "long", 3),
        Holding("BRK-B", "long", 0.3),
        Holding("SOLD"),
    )


@pytest.mark.parametrize(
    ("heading", "cells", "weights"),
    [
        ("Weight", ("7.12", "0.5"), [0.0712, 0.005]),
        ("Weight", ("0.6", "0.4"), [0.6, 0.4]),
        ("Weight", ("0.6%", "0.4%"), [0.006, 0.004]),
        ("Weight (%)", ("0.6", "0.4"), [0.006, 0.004]),
        ("weight (fraction)", ("0.9", "-0.8"), [0.9, 0.8]),
        ("Size", ("5%", "-2%"), [0.05, 0.02]),
    ],
)
def test_weights_are_fractions(read, heading, cells, weights):
    watchlist = read(f"Ticker,{heading}\nAAPL,{cells[0]}\nMSFT,{cells[1]}")
    assert [held.weight for held in watchlist.holdings] == weights


def test_shares_of_different_accounts_are_not_added(read):
    text = "Account Number,Symbol,Quantity,Percent Of Account\nX1,AAPL,1,80%\n"
    assert read(text).holdings == (Holding("AAPL", "long", 1, None, 0.8),)
    assert read(text + "X2,AAPL,2,90%").holdings == (Holding("AAPL", "long", 3),)


def test_a_funds_file_is_read_by_all_of_its_columns(read):
    watchlist = read(
        "Ticker Symbol:,FUND\n"
        "Ticker,Name,Asset Class,Exchange,Currency,Maturity\n"
        "BRKB,BERKSHIRE CLASS B,Equity,New York Stock Exchange Inc.,USD,-\n"
        "RUSHB,RUSH CLASS B,Equity,NASDAQ,USD,-\n"
        "NWSA,NEWS CLASS A,Equity,Nasdaq Global Select,USD,-\n"
        "CASH,PATHWARD,Equity,NASDAQ,USD,-\n"
        "VOD,VODAFONE,Equity,London Stock Exchange,GBP,-\n"
        "SAND,SANDVIK,Equity,Nasdaq Omx Nordic,SEK,-\n"
        "SAN,SANOFI,Equity,-,EUR,-\n"
        "XTSLA,TREASURY SL,Money Market,-,USD,-\n"
        "IBM,IBM 4.5,-,-,USD,2030-01-01\n"
        "ABCDX,TOTAL MARKET INDEX,-,-,USD,-\n"
        "-,PRIVATE CO,Equity,-,USD,-\n"
        '"Holdings are subject to change, and this is not advice."'
    )
    assert watchlist.tickers == ["BRK-B", "RUSHB", "NWSA", "CASH"]
    assert [(row.line, row.text, row.reason) for row in watchlist.skipped] == [
        (7, "VOD", "not a US listing (London Stock Exchange)"),
        (8, "SAND", "not a US listing (Nasdaq Omx Nordic)"),
        (9, "SAN", "not a US listing (priced in EUR)"),
        (10, "XTSLA", "cash or a money-market fund"),
        (11, "IBM", "an option, future or bond"),
        (12, "ABCDX", "a mutual fund"),
        (13, "PRIVATE CO", "no ticker"),
    ]


def test_a_workbook_keeps_awkward_tickers_and_exact_numbers(workbook):
    rows = [["Ticker", "Shares", "Weight"], ["NA", 1.125, 0.005], [True, -2, -0.0025], ["NAN"], ["ON"]]
    watchlist = watchlists.read(workbook({"Notes": [["Hello"]], "Book": rows}, C2="0.0%", C3="0.0%"))
    assert watchlist.holdings == (
        Holding("NA", "long", 1.125, None, 0.005),
        Holding("TRUE", "short", 2, None, 0.0025),
        Holding("NAN"),
        Holding("ON"),
    )
    assert [row.text for row in watchlist.skipped] == ["Notes"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ticker,shares\nAAPL,1,200", "line 2: 3 cells under 2 headings"),
        ("ticker,shares\nAAPL,lots", "line 2: 'lots' is not a number"),
        ("ticker,shares\nAAPL,5%", "line 2: a percentage"),
        ("ticker,side\nAAPL,maybe", "line 2: 'maybe' is not a side"),
        ("ticker,side,shares\nAAPL,long,-5", "line 2: the side is long, but the size is negative"),
        ("ticker,side\nAAPL,long\nAAPL,short", "lines 2 and 3: AAPL is both long and short"),
        ("ticker,weight\nAAPL,0.9\nMSFT,0.8", "line 1: the weights may be fractions or percentages"),
        ("ticker,shares,Shares\nAAPL,1,2", "line 1: two columns are headed"),
    ],
)
def test_an_ambiguous_table_names_the_line_and_the_cause(read, text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


@pytest.mark.parametrize(
    ("name", "names", "skipped", "sample"),
    [
        ("fidelity_positions.EXAMPLE.csv", 1, 2, Holding("AAPL", "long", 100, 19000, 0.4)),
        ("schwab_positions_all_accounts.EXAMPLE.csv", 2, 5, Holding("SCHA", "long", 100, 7897)),
        ("yahoo_portfolio.EXAMPLE.csv", 1, 0, Holding("NVDA", "long", 0.77129)),
        ("ishares_IVV_holdings.csv.gz", 503, 4, Holding("BRK-B", "long", 16001824, 5000730018.24, 0.0164)),
        ("spdr_SPY_holdings.xlsx", 503, 1, Holding("BF-B", "long", 2121079, None, 0.00020246)),
        ("sp500_constituents.csv", 503, 0, Holding("BRK-B")),
        ("tradingview_watchlist_stocks.txt", 76, 8, Holding("KO")),
    ],
)
def test_recorded_exports(shared, tmp_path, name, names, skipped, sample):
    watchlist = watchlists.read(shared / "recordings/userfiles" / name)
    assert (len(watchlist.holdings), len(watchlist.skipped)) == (names, skipped)
    assert sample in watchlist.holdings
    watchlists.save(tmp_path, watchlist)
    assert watchlists.saved(tmp_path) == watchlist


def test_recorded_files_that_hold_no_stocks_are_refused(shared):
    folder = shared / "recordings/userfiles"
    for path in [folder / "tradingview_watchlist_crypto.txt", *folder.glob("prices_*")]:
        with pytest.raises(BadInput, match=path.name):
            watchlists.read(path)
