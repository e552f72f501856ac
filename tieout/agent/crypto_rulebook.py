"""The rules analyst's tests and remarks for coins and protocols. The levels are conventions, not fitted."""

from tieout.agent.rulebook import Book, Kinds, Rule

CRYPTO: Kinds = ("coin", "protocol")

# fmt: off
BULL: Book = {
    "the trend": (
        Rule("return_3m > 0.15", 2, CRYPTO, "Buyers are in control: the price rose {} over the latest quarter."),
        Rule("return_1m > 0.1", 1, CRYPTO, "The price rose {} over the past month."),
    ),
    "momentum": (
        Rule("momentum > 0.3", 2, CRYPTO, "The longer trend is intact, with momentum of {}."),
    ),
    "relative strength": (
        Rule("excess_return_3m > 0.1", 2, CRYPTO, "It has lately beaten the benchmark by {}."),
        Rule("excess_return_12m > 0.2", 1, CRYPTO, "It beat the benchmark by {} over the past year."),
    ),
    "deposits": (
        Rule("tvl_change_3m > 0.2", 2, CRYPTO, "Value locked grew {} over the latest quarter."),
    ),
    "fees": (
        Rule("fees_growth_4w > 0.15", 2, CRYPTO, "Users are paying more: fees grew {} on the period before."),
    ),
}

BEAR: Book = {
    "the trend": (
        Rule("return_3m < -0.15", 2, CRYPTO, "Sellers are in control, with a return of {} over the latest quarter."),
        Rule("return_1m < -0.1", 1, CRYPTO, "The price has lately lost ground, with a return of {}."),
    ),
    "momentum": (
        Rule("momentum < -0.2", 2, CRYPTO, "The longer trend is broken, with momentum of {}."),
    ),
    "relative strength": (
        Rule("excess_return_3m < -0.1", 2, CRYPTO, "Its recent return against the benchmark is {}."),
        Rule("excess_return_12m < -0.2", 1, CRYPTO, "Its return against the benchmark is {} over the past year."),
    ),
    "deposits": (
        Rule("tvl_change_3m < -0.2", 2, CRYPTO, "Value locked is shrinking, with a quarter's change of {}."),
    ),
    "fees": (
        Rule("fees_growth_4w < -0.15", 2, CRYPTO, "Use is fading: fees changed by {} on the period before."),
    ),
    "concentration": (
        Rule("holder_concentration > 0.6", 1, CRYPTO, "The largest accounts hold {} of the supply, and could sell."),
    ),
}

REBUTTALS: Book = {
    "the trend": (Rule("volatility > 0.5", 0, CRYPTO, "With volatility of {}, those gains can reverse quickly."),),
    "momentum": (
        Rule("drawdown < -0.2", 0, CRYPTO, "The run may be over: the price stands {} from its 52-week high."),
    ),
}
DOUBTS = {
    "the trend": "A rising price says what buyers already believe, not what comes next.",
    "momentum": "Crypto trends end abruptly, and no earnings stand under the price.",
    "relative strength": "A lead over the benchmark tends to vanish when the market turns.",
    "deposits": "Value locked moves with the prices of what is deposited, and rewards can rent it.",
    "fees": "Fees follow speculation, and need not reach the token's holders.",
}

CATALYSTS: Book = {
    "fees": (Rule("fees_4w > -inf", 0, CRYPTO, "The coming weeks' fees, against {} in the latest period."),),
    "liquidity": (
        Rule("stablecoin_supply > 0", 0, CRYPTO, "Money entering or leaving crypto, with stablecoins now at {}."),
    ),
}

RISKS: Book = {
    "swings": (
        Rule("volatility > 0.3", 0, CRYPTO, "With volatility of {}, noise can swamp the thesis within the horizon."),
    ),
    "market": (Rule("beta > 1.25", 0, CRYPTO, "At a beta of {}, the benchmark's direction may decide the outcome."),),
    "code": (Rule("tvl > 0", 0, CRYPTO, "A fault in its contracts would put deposits of {} at risk."),),
}
# fmt: on
