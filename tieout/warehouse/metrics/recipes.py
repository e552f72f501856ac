"""Which tags make up a line, where the first tag filed is not always the answer.

A tag can be a total for one filer and a part for another, so each rule looks at what was filed beside it.
"""

from tieout.warehouse.metrics.filed import Filed, Recipe, close_to, first_tag, sum_of

NET_SALES = "RevenueFromContractWithCustomerExcludingAssessedTax"
GROSS_SALES = "RevenueFromContractWithCustomerIncludingAssessedTax"
REVENUE_TOTALS = (
    *("Revenues", "RegulatedAndUnregulatedOperatingRevenue", NET_SALES, "SalesRevenueNet", GROSS_SALES),
    *("RealEstateRevenueNet", "ifrs-full:Revenue", "ifrs-full:RevenueFromContractsWithCustomers"),
)
SALES_PARTS = ("SalesRevenueGoodsNet", "SalesRevenueServicesNet")
REVENUE = ("RevenuesNetOfInterestExpense", *REVENUE_TOTALS, *SALES_PARTS, "InterestIncomeExpenseNet")
NOT_FROM_CONTRACTS = ("PremiumsEarnedNet", "OperatingLeaseLeaseIncome", "InterestAndDividendIncomeOperating")

COST_TOTALS = ("CostOfRevenue", "CostOfGoodsAndServicesSold", "ifrs-full:CostOfSales")
COST_PARTS = ("CostOfGoodsSold", "CostOfServices")
OVERHEADS = ("SellingGeneralAndAdministrativeExpense", "ResearchAndDevelopmentExpense")
OVERHEAD_PARTS = ("SellingAndMarketingExpense", "MarketingExpense", "GeneralAndAdministrativeExpense")
# Costs that no standard tag explains, as a share of revenue, past which a cost tag is only a part.
UNEXPLAINED_COSTS = 0.35

MINORITY_INCOME = "NetIncomeLossAttributableToNoncontrollingInterest"
TOTAL_EQUITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"
ALL_REDEEMABLE = "TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests"
PARENTS_REDEEMABLE = (
    "TemporaryEquityCarryingAmountAttributableToParent",
    "TemporaryEquityValueExcludingAdditionalPaidInCapital",
)
OTHERS_REDEEMABLE = "RedeemableNoncontrollingInterestEquityCarryingAmount"
ALL_CASH = "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"
EQUIVALENTS = "CashEquivalentsAtCarryingValue"
RESTRICTED_TOTALS = ("RestrictedCashAndCashEquivalents", "RestrictedCash")
RESTRICTED_CURRENT = ("RestrictedCashAndCashEquivalentsAtCarryingValue", "RestrictedCashCurrent")
RESTRICTED_LONG = ("RestrictedCashAndCashEquivalentsNoncurrent", "RestrictedCashNoncurrent")

DEPRECIATION_TOTALS = (
    *("DepreciationDepletionAndAmortization", "DepreciationAndAmortization"),
    *("DepreciationAmortizationAndAccretionNet", "ifrs-full:DepreciationAndAmortisationExpense"),
    "ifrs-full:AdjustmentsForDepreciationAndAmortisationExpense",
)
DEPRECIATION = ("Depreciation", "ifrs-full:DepreciationExpense")
AMORTIZATION = ("AmortizationOfIntangibleAssets", "ifrs-full:AmortisationExpense")

CAPEX_TOTALS = (
    *("PaymentsToAcquirePropertyPlantAndEquipment", "PaymentsToAcquireProductiveAssets"),
    "ifrs-full:PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities",
)
CAPEX_WELLS = (
    "PaymentsToAcquireOilAndGasPropertyAndEquipment",
    "PaymentsToExploreAndDevelopOilAndGasProperties",
)
CAPEX_OTHER = (
    *("PaymentsToAcquireOtherPropertyPlantAndEquipment", "PaymentsToAcquireOtherProductiveAssets"),
    "PaymentsForCapitalImprovements",
)

INTANGIBLES = ("FiniteLivedIntangibleAssetsNet", "IntangibleAssetsNetExcludingGoodwill")

CONTINUING = "IncomeLossFromContinuingOperationsIncludingPortionAttributableToNoncontrollingInterest"
CONTINUING_EPS = "IncomeLossFromContinuingOperationsPerDilutedShare"
DISCONTINUED = (
    "IncomeLossFromDiscontinuedOperationsNetOfTax",
    "IncomeLossFromDiscontinuedOperationsNetOfTaxAttributableToReportingEntity",
    "IncomeLossFromDiscontinuedOperationsNetOfTaxPerDilutedShare",
)
TO_COMMON = "NetIncomeLossAvailableToCommonStockholdersBasic"
PREFERRED_CLAIMS = ("PreferredStockDividendsIncomeStatementImpact", "PreferredStockValue")

INVENTORY_TOTALS = (
    *("InventoryNet", "InventoryNetOfAllowancesCustomerAdvancesAndProgressBillings"),
    *("RetailRelatedInventoryMerchandise", "ifrs-full:Inventories"),
)
FINISHED_GOODS = ("InventoryFinishedGoodsNetOfReserves", "InventoryFinishedGoods")
OTHER_INVENTORY = (
    *("InventoryRawMaterialsNetOfReserves", "InventoryRawMaterials", "InventoryRawMaterialsAndSupplies"),
    *("InventoryWorkInProcessNetOfReserves", "InventoryWorkInProcess"),
    "InventoryRawMaterialsAndSuppliesNetOfReserves",
)

# Tags that the rules consult, beyond those that name a line.
CONSULTED = (
    *NOT_FROM_CONTRACTS,
    *(*OVERHEAD_PARTS, *INTANGIBLES, *DISCONTINUED, *PREFERRED_CLAIMS),
    *(*RESTRICTED_TOTALS, *RESTRICTED_CURRENT, *RESTRICTED_LONG),
    *(*AMORTIZATION, *OTHER_INVENTORY, MINORITY_INCOME, "MinorityInterest", "CostsAndExpenses"),
    *("CashProvidedByUsedInOperatingActivitiesDiscontinuedOperations", EQUIVALENTS),
)


def revenue(filed: Filed) -> Recipe | None:
    if net := filed.facts.get("RevenuesNetOfInterestExpense"):
        return Recipe((net,))
    totals = [Recipe((fact,)) for tag, fact in filed.facts.items() if tag in REVENUE_TOTALS]
    interest = filed.facts.get("InterestIncomeExpenseNet")
    if interest and (fees := filed.get("NoninterestIncome")):
        bank = Recipe((interest, fees))  # a bank's other revenue tags may be gross of interest, or fees alone
        return next((total for total in totals if close_to(total.value, bank.value)), bank)
    if sales := sum_of(*map(filed.facts.get, SALES_PARTS)):
        totals.append(sales)
    if not totals:
        return None
    first = totals[0]
    if first.plus[0].tag.endswith((NET_SALES, GROSS_SALES)):
        # Rent, premiums and interest are not contract revenue, so beside much of them it is only a part.
        apart = max(map(filed.amount, NOT_FROM_CONTRACTS))
        if apart > first.value / 4 and not _adds_up(first, filed):
            return None
    largest = max(totals, key=lambda total: total.value) if len(totals) > 1 else first
    if largest is first or first.plus[0].tag.endswith(NET_SALES):
        return first
    if proven := next((total for total in totals if _adds_up(total, filed)), None):
        return proven
    if first.value >= largest.value * 2 / 3:
        return first  # hedging losses and excise taxes can take a total below sales
    return largest if filed.amount(*COST_TOTALS, *COST_PARTS) > first.value else None


def _adds_up(total: Recipe, filed: Filed) -> bool:
    gross, operating = filed.get("GrossProfit"), filed.get("OperatingIncomeLoss")
    if gross and close_to(total.value, gross.value + filed.amount(*COST_TOTALS, *COST_PARTS)):
        return True
    return bool(operating and close_to(total.value, operating.value + filed.amount("CostsAndExpenses")))


def cost_of_revenue(filed: Filed) -> Recipe | None:
    totals = [Recipe((fact,)) for tag, fact in filed.facts.items() if tag in COST_TOTALS]
    if parts := sum_of(*map(filed.facts.get, COST_PARTS)):
        totals.append(parts)
    sales = max(map(filed.amount, REVENUE_TOTALS))
    if sales and (gross := filed.get("GrossProfit", "ifrs-full:GrossProfit")):
        lowest = min(amount for tag in REVENUE_TOTALS if (amount := filed.amount(tag)))
        fits = (t for t in totals if any(close_to(t.value + gross.value, s, 0.02) for s in (sales, lowest)))
        return next(fits, None)
    if sales and (operating := filed.get("OperatingIncomeLoss")):
        selling, research = map(filed.amount, OVERHEADS)
        overheads = research + (selling or sum(map(filed.amount, OVERHEAD_PARTS)))
        if sales - totals[0].value - overheads - operating.value > UNEXPLAINED_COSTS * sales:
            return None
    elif 0 < sum(map(filed.amount, SALES_PARTS)) < 0.8 * sales and totals[0] is parts:
        return None  # the cost of goods and services, beside much revenue that is neither
    return totals[0]


def net_income(filed: Filed) -> Recipe | None:
    return _parents_share(filed, "ProfitLoss", MINORITY_INCOME) or _only_to_common(filed)


def equity(filed: Filed) -> Recipe | None:
    return _parents_share(filed, TOTAL_EQUITY, "MinorityInterest")


def redeemable(filed: Filed) -> Recipe | None:
    parts = {fact.value: fact for fact in (filed.get(*PARENTS_REDEEMABLE), filed.get(OTHERS_REDEEMABLE)) if fact}
    return sum_of(filed.get(ALL_REDEEMABLE)) or sum_of(*parts.values())


def _parents_share(filed: Filed, total_tag: str, minority_tag: str) -> Recipe | None:
    tag, fact = next(iter(filed.facts.items()))
    if tag == total_tag and (minority := filed.get(minority_tag)):
        return Recipe((fact,), (minority,))
    if tag == total_tag:
        return None if filed.mentions(MINORITY_INCOME, "MinorityInterest") else Recipe((fact,))
    if tag in ("ifrs-full:ProfitLoss", "ifrs-full:Equity") and filed.mentions("ifrs-full:NoncontrollingInterests"):
        return None
    return None if tag == TO_COMMON else Recipe((fact,))


def _only_to_common(filed: Filed) -> Recipe | None:
    common = filed.get(TO_COMMON)
    return sum_of(common, note="After any preferred dividends: the filing gives no other total for the parent.")


def continuing_income(filed: Filed) -> Recipe | None:
    """With minority interests. The bottom line will do only where nothing comes between the two."""
    tag = next(iter(filed.facts))
    if tag != CONTINUING and filed.mentions(*DISCONTINUED):
        return None
    return None if tag == "NetIncomeLoss" and filed.mentions(MINORITY_INCOME, "MinorityInterest") else first_tag(filed)


def earnings_a_share(filed: Filed) -> Recipe | None:
    tag, eps = next(iter(filed.facts.items()))
    if tag == CONTINUING_EPS and filed.mentions(*DISCONTINUED, "EarningsPerShareDiluted"):
        return None
    in_money = Filed({}, filed.books, filed.place, filed.unit.partition("/")[0])
    if eps.value * in_money.amount("NetIncomeLoss") < 0:
        # A sign error, unless others' claims on the profit explain it.
        common = in_money.get(TO_COMMON)
        if not (eps.value * common.value > 0 if common else eps.value < 0 and filed.mentions(*PREFERRED_CLAIMS)):
            return None
    return Recipe((eps,), note="Filed as from continuing operations." if tag == CONTINUING_EPS else "")


def operating_cash_flow(filed: Filed) -> Recipe | None:
    tag, fact = next(iter(filed.facts.items()))
    if tag.endswith("ContinuingOperations"):
        return sum_of(fact, filed.get("CashProvidedByUsedInOperatingActivitiesDiscontinuedOperations"))
    return Recipe((fact,))


def capex(filed: Filed) -> Recipe | None:
    total, wells = filed.get(*CAPEX_TOTALS), filed.get(*CAPEX_WELLS)
    if total and not (wells and wells.value > total.value):
        recipe = sum_of(total)
    else:
        recipe = sum_of(wells, total or filed.get(*CAPEX_OTHER))
        if recipe and not wells and recipe.value < filed.amount(*DEPRECIATION_TOTALS) / 5:
            return None  # "other" spending, beside a main line under the company's own tag
    return recipe if recipe and recipe.value >= 0 else None


def paid_out(filed: Filed) -> Recipe | None:
    """Payments are filed as positive amounts, so a negative one is a sign error."""
    recipe = first_tag(filed)
    return recipe if recipe and recipe.value >= 0 else None


def depreciation(filed: Filed) -> Recipe | None:
    # The largest, because filers also use these tags for one expense line's share of the total.
    if totals := [fact for tag, fact in filed.facts.items() if tag in DEPRECIATION_TOTALS]:
        return sum_of(max(totals, key=lambda fact: fact.value))
    if filed.mentions(*DEPRECIATION_TOTALS):
        return None  # a note's quarter, which would not fit the cash flow statement's year to date
    if amortization := filed.get(*AMORTIZATION):
        note = "Depreciation and amortisation are added from the notes: the filing tags no total."
        return sum_of(filed.get(*DEPRECIATION), amortization, note=note)
    accession = filed.place[0]
    intangibles = max(filed.books.largest(tag, accession) for tag in INTANGIBLES)
    if filed.mentions(*AMORTIZATION) or intangibles > max(filed.books.largest(tag, accession) for tag in DEPRECIATION):
        return None  # its amortisation is too large to leave out
    return sum_of(filed.get(*DEPRECIATION), note="Depreciation only: the filing tags no amortisation.")


def selling_general(filed: Filed) -> Recipe | None:
    if total := filed.get("SellingGeneralAndAdministrativeExpense", "ifrs-full:SellingGeneralAndAdministrativeExpense"):
        return Recipe((total,))
    selling, general = filed.get("SellingAndMarketingExpense"), filed.get("GeneralAndAdministrativeExpense")
    return Recipe((selling, general)) if selling and general else None


def cash(filed: Filed) -> Recipe | None:
    tag, fact = next(iter(filed.facts.items()))
    if tag == "Cash" and filed.mentions("CashAndCashEquivalentsAtCarryingValue", ALL_CASH, EQUIVALENTS):
        return None  # one row of the note on cash
    if tag != ALL_CASH or filed.mentions("Deposits"):  # a bank's balance sheet shows its reserves as cash
        return Recipe((fact,))
    total = filed.get(*RESTRICTED_TOTALS)
    if restricted := sum_of(total) or sum_of(filed.get(*RESTRICTED_CURRENT), filed.get(*RESTRICTED_LONG)):
        return Recipe((fact,), restricted.plus)
    return Recipe((fact,), note="Includes any restricted cash, which the filing does not tag apart.")


def inventory(filed: Filed) -> Recipe | None:
    if total := filed.get(*INVENTORY_TOTALS):
        return Recipe((total,))
    return None if filed.mentions(*OTHER_INVENTORY) else sum_of(filed.get(*FINISHED_GOODS))
