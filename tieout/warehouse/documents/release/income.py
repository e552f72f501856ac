"""An income statement's values, each scaled, signed and checked."""

from collections.abc import Iterator

from tieout.warehouse.documents.release import labels, pershare, scales
from tieout.warehouse.documents.release.model import Finding, Sheet, Span, refusal
from tieout.warehouse.documents.release.outline import Outline
from tieout.warehouse.documents.release.sums import Sums

# Where these stand on consecutive lines they must add up, so finding no sum is a failure.
MUST_ADD = (("revenue", "cost_of_revenue", "gross_profit"), ("pretax_income", "income_tax", "net_income"))
FEWEST_SHARES, MOST_SHARES = 1e5, 5e10
NO_SUM = "the statement's sums do not bear it out"
NO_TIE = "net income, earnings per share and the share count disagree"


class Statement:
    def __init__(self, sheet: Sheet, outline: Outline, text: str) -> None:
        self.sheet, self.outline, self.lines = sheet, outline, outline.lines
        self.sums = Sums(outline.lines[: outline.foot])
        self.picks, self.doubts = dict(outline.picks), dict(outline.doubts)
        self._drop_parts()
        self._find_non_operating()
        self.signs = self._signs()
        self.tie = pershare.tie(outline, self.signs)
        self.money = self._money_scale(text)

    def findings(self, column: int, span: Span) -> Iterator[Finding]:
        currency = self.sheet.scale.currency
        yield from (refusal(metric, span, reason) for metric, reason in self.doubts.items())
        for metric, index in self.picks.items():
            if not (amount := self.lines[index].amounts.get(column)):
                continue
            verdict, sign = self._verdict(metric, column), self._sign(metric, index)
            if not self.money:
                yield refusal(metric, span, "the table's scale cannot be told")
            elif verdict is False:
                yield refusal(
                    metric,
                    span,
                    NO_SUM if self.sums.verdict(index, column) is False or not self.tie else f"{NO_SUM}, or {NO_TIE}",
                )
            elif not sign and amount.value:
                yield refusal(metric, span, "no sum shows whether it is a charge or a credit")
            else:
                value = round(amount.value * sign * self.money, 2) + 0.0
                yield Finding(metric, span, value, currency, amount.place, bool(verdict))
        yield from self._per_share(column, span)

    def _per_share(self, column: int, span: Span) -> Iterator[Finding]:
        tie, candidates = self.tie, self.outline.eps
        verdict = tie.verdicts.get(column) if tie else None
        if verdict is False:
            yield from (refusal(metric, span, NO_TIE) for metric in ("eps_diluted", "shares_diluted"))
            return
        if not candidates:
            return
        line = self.lines[tie.eps if tie else candidates[0]]
        if amount := line.amounts.get(column):
            value = amount.value * pershare.sign_of(line) + 0.0
            printed = {other.value for index in candidates if (other := self.lines[index].amounts.get(column))}
            if not verdict and len(printed) > 1:
                yield refusal("eps_diluted", span, "several lines have this name")
            elif not verdict and self._opposes_earnings(value, column):
                yield refusal("eps_diluted", span, "its sign is not that of net income")
            else:
                yield Finding(
                    "eps_diluted", span, value, f"{self.sheet.scale.currency}/shares", amount.place, bool(verdict)
                )
        if tie and self.money and column in tie.verdicts:
            count = self.lines[tie.shares].amounts[column]
            value = round(count.value * self.money / tie.ratio)
            if FEWEST_SHARES <= value <= MOST_SHARES and amount and amount.value:
                yield Finding("shares_diluted", span, value, "shares", count.place, bool(verdict))

    def _opposes_earnings(self, eps: float, column: int) -> bool:
        amounts = ((self.lines[index].amounts.get(column), self.signs[index]) for index in self.outline.earnings)
        return all(amount.value * sign * eps < 0 for amount, sign in amounts if amount)

    def _verdict(self, metric: str, column: int) -> bool | None:
        verdict = self.sums.verdict(self.picks[metric], column)
        if verdict is None and metric == "net_income" and self.tie:
            verdict = self.tie.verdicts.get(column)
        if verdict is None:
            for metrics in MUST_ADD:
                first, second, third = (self.picks.get(name, -9) for name in metrics)
                if metric in metrics and first + 2 == second + 1 == third:
                    return False
        return verdict

    def _drop_parts(self) -> None:
        """The sums can show that a line with the right name is only a part of what is wanted."""
        gross = self.sums.of.get(self.picks.get("gross_profit", -1))
        if gross and list(gross.terms)[1:] != [self.picks.get("cost_of_revenue")]:
            self.picks.pop("cost_of_revenue", None)
        revenue = self.sums.into.get(self.picks.get("revenue", -1))
        if revenue and (others := [term for term in revenue.terms if term != self.picks["revenue"]]):
            is_sales = not labels.OTHER_INCOME.search(self.lines[others[0]].label)
            adds = revenue.terms[others[0]] * revenue.terms[self.picks["revenue"]]
            self._doubt("revenue", when=is_sales and not self._adds(others[0], -adds))
        net = self.sums.into.get(self.picks.get("net_income", -1))
        if net and net.total in self.outline.earnings:  # it is someone else's share, on its way to the parent's
            self._doubt("net_income", when=self.picks["net_income"] != min(net.terms))

    def _doubt(self, metric: str, when: bool) -> None:
        if when:
            del self.picks[metric]
            self.doubts[metric] = "the line is only a part of it"

    def _adds(self, index: int, sign: int) -> bool:
        return all(amount.value * sign >= 0 for amount in self.lines[index].amounts.values())

    def _find_non_operating(self) -> None:
        pretax = self.sums.of.get(self.picks.get("pretax_income", -1))
        if pretax and len(pretax.terms) == 2 and next(iter(pretax.terms)) == self.picks.get("operating_income"):
            self.picks["non_operating_income"] = max(pretax.terms)

    def _signs(self) -> dict[int, int]:
        """For each line that is a profit, what makes a loss negative. The sums from revenue down outrank the label."""
        signs = {index: pershare.sign_of(line) for index, line in enumerate(self.lines)}
        settled = {self.picks.get("revenue")}
        for total, found in self.sums.of.items():
            first, sign = next(iter(found.terms.items()))
            if first in settled:
                signs[total] = signs[first] * sign
                settled.add(total)
        return signs

    def _sign(self, metric: str, index: int) -> int:
        """Zero if it cannot be told."""
        if metric == "cost_of_revenue":
            return 1 if self._adds(index, 1) else -1 if self._adds(index, -1) else 0
        if metric not in ("income_tax", "non_operating_income"):
            return self.signs[index]
        found = self.sums.into.get(index)
        if not found or index == next(iter(found.terms)):
            return 0
        adds_to_profit = found.terms[index] * self.signs[found.total]
        return -adds_to_profit if metric == "income_tax" else adds_to_profit

    def _money_scale(self, text: str) -> float:
        """Zero unless the note, the share count and the prose leave exactly one scale."""
        stated, tie = self.sheet.scale, self.tie
        possible = {stated.money} if stated.money else set(scales.SCALES)
        if tie and any(verdict is not False for verdict in tie.verdicts.values()):
            line = self.lines[tie.shares]
            count = max(amount.value for amount in line.amounts.values())
            own = scales.factor_in(line.printed) or scales.factor_in(line.section) or stated.shares
            plausible = {scale * tie.ratio for scale in scales.SCALES if FEWEST_SHARES <= count * scale <= MOST_SHARES}
            # "Except share data" is often said of shares that are in thousands all the same.
            possible &= {own * tie.ratio} if own > 1 and not stated.money else plausible
            if own > 1 and stated.money and own * tie.ratio != stated.money and stated.money / tie.ratio != 1:
                return 0
        if len(possible) > 1:
            headline = (self.lines[self.picks[name]] for name in ("revenue", "net_income") if name in self.picks)
            amounts = [amount for line in headline for amount in line.amounts.values()]
            possible &= {scale for amount in amounts for scale in scales.scales_in_prose(amount, text)}
        return possible.pop() if len(possible) == 1 else 0
