"""What the rules analyst says besides its claims. None of it counts towards the score."""

from tieout.agent.rulebook import ANY, BANK, EARNERS, FINANCIAL, GENERAL, INSURER, OPERATING, Book, Rule

# fmt: off
# The bear's answer to each of the bull's topics: evidence if there is any, or else the standing doubt.
REBUTTALS: Book = {
    "growth": (
        Rule("revenue_growth.quarter < 0.9 revenue_growth", 0, ANY,
             "Growth is fading: {} in the latest quarter against {{revenue_growth}} for the year."),
        Rule("eps_growth.quarter < 0", 0, EARNERS,
             "Growth is not reaching holders: earnings per share changed by {} in the quarter."),
        Rule("pe > 25", 0, EARNERS, "That growth is no secret, and at {} earnings it is being paid for."),
    ),
    "valuation": (
        Rule("revenue_growth < 0.03", 0, ANY, "The shares look cheap for a reason: revenue growth is {}."),
        Rule("dcf_upside < 0", 0, GENERAL,
             "Cheap is relative: the desk's cash-flow value implies a move of {}."),
    ),
    "margin trend": (
        Rule("operating_margin.quarter > 0.3", 0, OPERATING,
             "At {}, the margin has more room to fall than to rise."),
    ),
    "price momentum": (
        Rule("drawdown < -0.1", 0, ANY, "The run may be over: the shares stand {} from their 52-week high."),
        Rule("volatility > 0.35", 0, ANY, "With volatility of {}, those gains can reverse quickly."),
    ),
    "profitability": (
        Rule("pb > 1.5", 0, FINANCIAL, "At {} book value, a buyer earns much less than that return."),
        Rule("ps > 5", 0, GENERAL, "At {} sales, the quality of the business is already in the price."),
    ),
    "cash generation": (
        Rule("stock_pay_ratio > 0.04", 0, GENERAL,
             "That cash flow leaves out stock pay worth {} of revenue."),
        Rule("fcf_yield < 0.035", 0, OPERATING, "At today's price that cash flow is a yield of only {}."),
    ),
}
DOUBTS = {
    "growth": "Past growth raises the bar that the coming quarters must clear.",
    "valuation": "A low multiple is no catalyst, and it may reflect earnings that will not last.",
    "margin trend": "A single quarter's margin can reflect mix and timing.",
    "price momentum": "A rising price says what investors already believe, not what comes next.",
    "profitability": "High returns draw competition and tend to fade.",
    "cash generation": "Cash flow can be flattered by working capital and deferred investment.",
    "balance sheet": "A sound balance sheet limits the downside but does not lift the shares.",
    "cost control": "A lean cost base leaves little more to cut if revenue slows.",
    "credit quality": "Provisions are lowest just before the credit cycle turns.",
    "underwriting": "A good loss ratio can rest on reserve releases and a quiet season.",
    "share count": "A shrinking share count adds value only if the shares are bought cheaply.",
}

CATALYSTS: Book = {
    "sales": (
        Rule("revenue_growth.quarter > -inf", 0, ANY,
             "The next quarterly report, which tests the latest revenue growth of {}."),
        Rule("revenue_growth > -inf", 0, ANY,
             "The next report, which tests the year's revenue growth of {}."),
    ),
    "margins": (
        Rule("credit_cost > -inf", 0, BANK, "The next provision charge, against a credit cost of {} today."),
        Rule("loss_ratio > -inf", 0, INSURER, "Claims experience, against a loss ratio of {} today."),
        Rule("operating_margin.quarter > -inf", 0, OPERATING,
             "Any guidance on costs, with the operating margin at {} in the latest quarter."),
    ),
    "rates": (
        Rule("macro.T10Y2Y > -inf", 0, BANK, "A shift in the yield curve, whose slope is now {}."),
        Rule("macro.DGS10 > -inf", 0, ("insurer", "reit"), "A move in the 10-year yield, now {}."),
    ),
}

RISKS: Book = {
    "swings": (
        Rule("volatility > 0.3", 0, ANY,
             "With volatility of {}, noise can swamp the thesis within the horizon."),
    ),
    "market": (
        Rule("beta > 1.25", 0, ANY, "At a beta of {}, the market's direction may decide the outcome."),
        Rule("beta < 0.7", 0, ANY, "At a beta of {}, a sharp market move would open a gap to the benchmark."),
    ),
    "economy": (
        Rule("macro.UNRATE > -inf", 0, BANK, "Credit losses follow unemployment, which stands at {}."),
        Rule("macro.DGS10 > 4", 0, OPERATING,
             "With the 10-year yield at {}, valuations are sensitive to rates."),
    ),
}

VALUATION: Book = {
    "multiple": (
        Rule("pb > 0", 0, FINANCIAL,
             "The shares trade at {} book value for a return on equity of {{return_on_equity}}."),
        Rule("pe > 0", 0, EARNERS,
             "The shares trade at {} earnings, against their own median of {{pe_median}}."),
        Rule("pe > 0", 0, EARNERS, "The shares trade at {} earnings."),
        Rule("ev_to_ebitda > 0", 0, OPERATING, "The enterprise is valued at {} EBITDA."),
        Rule("ps > 0", 0, ANY, "The shares trade at {} sales."),
        Rule("pb > 0", 0, ANY, "The shares trade at {} book value."),
    ),
    "cross-check": (
        Rule("implied_growth > -inf", 0, GENERAL,
             "On the desk's assumptions the price implies first-year cash flow growth of {}, "
             "against revenue growth of {{revenue_growth}} in the past year."),
        Rule("dcf_value > 0", 0, GENERAL,
             "The desk's cash-flow value is {} a share, against a price of {{price}}."),
        Rule("fcf_yield > -inf", 0, OPERATING, "The free cash flow yield is {}."),
        Rule("pe > 0", 0, FINANCIAL,
             "The earnings multiple is {}, with a dividend yield of {{dividend_yield}}."),
    ),
}
# fmt: on
