"""What brokers, funds and people call their columns, and the words they put in them."""

import re

from tieout.tasks.userfiles import watchlist_symbols as symbols
from tieout.tasks.userfiles.sheets import heading

HEADINGS = {
    "ticker": "ticker, symbol, tickers, symbols, ticker symbol, stock symbol, stock ticker, holding ticker, "
    "issuer ticker, security symbol, trading symbol, symbol/ticker, ticker/symbol, symbol/cusip, bloomberg ticker, "
    "bbg ticker, ticker code, stock code, financial instrument, instrument, code, stock, stocks",
    "name": "name, description, security name, security description, company name, company, investment name, security",
    "side": "side, long/short, l/s, direction, position side, position type, transaction type, buy/sell",
    "shares": "shares, quantity, qty, qty (quantity), shares held, share count, number of shares, no. of shares, "
    "shares/par value, shares owned, quantity held, net quantity, total shares, current quantity, units",
    "value": "market value, current value, mkt val (market value), market value (usd), market value usd, mkt value, "
    "mkt val, position value, total value, value, value (usd), mv, exposure, notional",
    "weight": "weight (%), % weight, weight pct, weight percent, percent of account, % of account, "
    "% of acct (% of account), % of portfolio, percent of portfolio, portfolio %, % of net assets, % of fund, "
    "% of funds, % of nav, % nav, holding percent, allocation %, portfolio weight %, weight (fraction), weight, "
    "weights, weighting, portfolio weight, index weight, target weight, allocation, wt",
    "position": "position, positions, position size, size, pos",  # a side, shares, dollars or a weight, by its look
    "kind": "asset class, security type, asset type, asset category, instrument type, sec type",
    "type": "type",
    "terms": "strike, strike price, put/call, expiry, expiration, expiration date, maturity, maturity date",
    "exchange": "exchange, listing exchange, primary exchange, exchange name, exchange code, exch, mic",
    "currency": "market currency, local currency, trading currency, currency, ccy",
    "account": "account number, account id, account, account name",
}
NAMES = {field: tuple(map(heading, headings.split(","))) for field, headings in HEADINGS.items()}

SIGNS = {
    **dict.fromkeys(["long", "l", "buy", "b", "bought", "cover", "buy to cover", "+", "1", "+1"], 1),
    **dict.fromkeys(["short", "s", "sell", "sold", "sell short", "short sell", "sold short", "ss", "-1"], -1),
    **dict.fromkeys(["flat", "watch", "watching", "neutral", "0"], 0),
}

# In order, since an equity option is an option, and a bond ETF is listed like a stock.
KINDS = (
    (re.compile(r"option|\b(opt|put|call)s?\b"), symbols.OPTION),
    (re.compile(r"future|\bfut\b|forward|swap|derivative|\bcfd\b"), symbols.FUTURE),
    (re.compile(r"warrant|\brights?\b"), symbols.NOT_COMMON),
    (re.compile(r"mutual"), symbols.FUND),
    (re.compile(r"equit|stock|\b(stk|etfs?|adr|reit|common)\b"), None),
    (re.compile(r"cash|money market"), symbols.CASH),
    (re.compile(r"bond|fixed income|treasur"), symbols.BOND),
    (re.compile(r"crypto|currency|forex|\bfx\b"), symbols.PAIR),
    (re.compile(r"^index$"), symbols.INDEX),
)
FUND_TICKER = re.compile(r"[A-Z]{4}X")  # Nasdaq keeps a fifth letter X for mutual funds
FUND_NAME = re.compile(r"\b(fund|fd|index|idx|admiral|adm|investor|inst\w*|portfolio|growth|income|bond)\b|fund$")
CASH_NAME = re.compile(
    r"money m(arke|k)t|^(\w{3} )?cash( (balance|collateral|sweep|reserves?)\b.*)?$|^u\.?s\.? dollars?$"
)
