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
ALL_CASH = "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"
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
    *OVERHEAD_PARTS,
    *(*RESTRICTED_TOTALS, *RESTRICTED_CURRENT, *RESTRICTED_LONG),
    *(*AMORTIZATION, *OTHER_INVENTORY, MINORITY_INCOME, "MinorityInterest", "CostsAndExpenses"),
    "CashProvidedByUsedInOperatingActivitiesDiscontinuedOperations",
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
    first, largest = totals[0], max(totals, key=lambda total: total.value)
    if first.plus[0].tag.endswith((NET_SALES, GROSS_SALES)):
        # Rent, premiums and interest are not contract revenue, so beside much of them it is only a part.
        apart = max(map(filed.amount, NOT_FROM_CONTRACTS))
        if apart > first.value / 4 and not _adds_up(first, filed):
            return None
    if first.value >= largest.value or first.plus[0].tag.endswith(NET_SALES):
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
    return totals[0]


def net_income(filed: Filed) -> Recipe | None:
    return _parents_share(filed, "ProfitLoss", MINORITY_INCOME) or _only_to_common(filed)


def equity(filed: Filed) -> Recipe | None:
    return _parents_share(filed, TOTAL_EQUITY, "MinorityInterest")


def _parents_share(filed: Filed, total_tag: str, minority_tag: str) -> Recipe | None:
    tag, fact = next(iter(filed.facts.items()))
    if tag == total_tag and (minority := filed.get(minority_tag)):
        return Recipe((fact,), (minority,))
    if tag == total_tag:
        return None if filed.mentions(MINORITY_INCOME, "MinorityInterest") else Recipe((fact,))
    if tag in ("ifrs-full:ProfitLoss", "ifrs-full:Equity") and filed.mentions("ifrs-full:NoncontrollingInterests"):
        return None
    return None if tag == "NetIncomeLossAvailableToCommonStockholdersBasic" else Recipe((fact,))


def _only_to_common(filed: Filed) -> Recipe | None:
    common = filed.get("NetIncomeLossAvailableToCommonStockholdersBasic")
    return sum_of(common, note="After any preferred dividends: the filing gives no other total for the parent.")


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
    return recipe if recipe and recipe.value >= 0 else None


def paid_out(filed: Filed) -> Recipe | None:
    """Payments are filed as positive amounts, so a negative one is a sign error."""
    recipe = first_tag(filed)
    return recipe if recipe and recipe.value >= 0 else None


def depreciation(filed: Filed) -> Recipe | None:
    # The largest, because filers also use these tags for one expense line's share of the total.
    if totals := [fact for tag, fact in filed.facts.items() if tag in DEPRECIATION_TOTALS]:
        return sum_of(max(totals, key=lambda fact: fact.value))
    if amortization := filed.get(*AMORTIZATION):
        return sum_of(filed.get(*DEPRECIATION), amortization)
    if filed.mentions(*AMORTIZATION):
        return None
    return sum_of(filed.get(*DEPRECIATION), note="Depreciation only: the filing tags no amortisation.")


def selling_general(filed: Filed) -> Recipe | None:
    if total := filed.get("SellingGeneralAndAdministrativeExpense", "ifrs-full:SellingGeneralAndAdministrativeExpense"):
        return Recipe((total,))
    selling, general = filed.get("SellingAndMarketingExpense"), filed.get("GeneralAndAdministrativeExpense")
    return Recipe((selling, general)) if selling and general else None


def cash(filed: Filed) -> Recipe | None:
    tag, fact = next(iter(filed.facts.items()))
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
