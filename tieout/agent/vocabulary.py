"""Word lists that the gate's patterns share. In each, `_` stands for a space or a hyphen."""


def either(words: str) -> str:
    """A pattern for any of these space-separated patterns."""
    return f"(?:{'|'.join(words.split()).replace('_', '[ -]')})"


CARDINAL = either(
    """zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty fou?rty fifty sixty seventy eighty nine?ty"""
)
SCALE = either(
    """hundred thousand (?:multi)?(?:m|b|tr|quadr|z|gaz)illion dozen lakh crore
    mill?i?(?:on|ard)(?:e[ns]?|i)? mil"""
)
ORDINAL = either(
    """third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth [a-z]+teenth
    (?:twen|thir|for|fif|six|seven|eigh|nine)tieth"""
)
MONTH = either(
    r"""January February March April May June July August September October November December
    (?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?"""
)

# What a number counts or measures. After one of these, a year or a model number is an amount.
COUNTED = either(
    """stores shops outlets branches locations sites plants factories restaurants hotels rooms homes offices
    centers centres employees workers people staff jobs roles engineers hires layoffs customers clients users
    subscribers members accounts partners dealers suppliers patents units shares vehicles cars trucks aircraft
    planes ships wells tons tonnes barrels ounces acres miles megawatts gigawatts MW GW countries cities
    dollars euros pounds yen USD EUR cents points pts bps times days per apiece each"""
)
# Words ending in s that may follow a year without being counted by it.
UNCOUNTED = either(
    r"""is was has as its this thus does plus versus vs \w+ss \w+ous basis consensus results earnings sales
    revenues margins profits losses returns costs expenses prices rates figures numbers levels lows highs
    peaks estimates forecasts expectations targets filings comparisons comps maturities notes bonds elections
    tariffs crisis looks seems shows suggests remains brings marks means implies makes leaves sets offers
    appears points confirms reflects gives tells proves ends begins starts depends matters comes includes
    indicates needs takes holds stands drives provides continues supports adds keeps raises"""
)
# Goes after a name that ends in a number: what follows must not turn that number into an amount.
NOT_AN_AMOUNT = (
    rf"(?![\w%+]|[.,:/]\d|-(?:store|unit|person|strong|employee|point|plus)| (?:[a-z-]+ )?{COUNTED}\b(?! to))"
)
NOT_A_COUNT = rf"{NOT_AN_AMOUNT}(?! (?!{UNCOUNTED}\b)[a-z]+s\b| of (?:its|them|the|these|those)\b)"
