"""The `[budget]` settings, and the amounts that they limit."""

from typing import Annotated, Literal, Self

from msgspec import Struct
from pydantic import BaseModel, ConfigDict, Field

MILLION = 1_000_000

Window = Literal["run", "day", "month"]
Dollars = Annotated[float, Field(ge=0, le=MILLION, allow_inf_nan=False)]
Tokens = Annotated[int, Field(ge=0, le=MILLION**2)]


class Cost(Struct, frozen=True):
    """Money is counted in whole millionths of a dollar, so that sums are exact."""

    calls: int = 0
    tokens: int = 0
    micros: int = 0

    def __add__(self, other: Self) -> "Cost":
        return Cost(self.calls + other.calls, self.tokens + other.tokens, self.micros + other.micros)

    def __sub__(self, other: Self) -> "Cost":
        return Cost(self.calls - other.calls, self.tokens - other.tokens, self.micros - other.micros)

    def at_least_zero(self) -> "Cost":
        return Cost(max(self.calls, 0), max(self.tokens, 0), max(self.micros, 0))

    def exceeds(self, room: Self) -> Literal["dollars", "tokens"] | None:
        """The unit in which this does not fit. What costs no money fits even where money is overdrawn."""
        if self.micros > max(room.micros, 0):
            return "dollars"
        return "tokens" if self.tokens > max(room.tokens, 0) else None

    def spelled(self, unit: str) -> str:
        return dollars(self.micros / MILLION) if unit == "dollars" else f"{self.tokens:,} tokens"

    def amounts(self) -> dict[str, float]:
        return {"tokens": self.tokens, "dollars": self.micros / MILLION}

    def record(self, *, priced: bool = True) -> dict[str, float | None]:
        return {"calls": self.calls, "tokens": self.tokens, "dollars": self.micros / MILLION if priced else None}


class OwnPrice(BaseModel):
    """Dollars a million tokens. Cached input costs the same as other input unless it has a price of its own."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class Budget(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    run_dollars: Dollars = 40
    day_dollars: Dollars = 60
    month_dollars: Dollars = 250
    run_tokens: Tokens = 10 * MILLION
    day_tokens: Tokens = 15 * MILLION
    month_tokens: Tokens = 60 * MILLION

    approve_above_dollars: Dollars = 25
    approve_above_tokens: Tokens = 7 * MILLION
    approval_minutes: float = Field(30, ge=0, le=7 * 24 * 60)

    max_output_tokens: int = Field(16_000, ge=1, le=MILLION)  # a model's reasoning counts towards it
    prices: dict[str, OwnPrice] = {}  # by model, so that a price never outlives a change of model

    def cap(self, window: Window) -> Cost:
        return _limit(getattr(self, f"{window}_tokens"), getattr(self, f"{window}_dollars"))

    def left(self, run: Cost, day: Cost, month: Cost) -> dict[Window, Cost]:
        """What each cap has left after this much."""
        spent: dict[Window, Cost] = {"run": run, "day": day, "month": month}
        return {window: (self.cap(window) - cost).at_least_zero() for window, cost in spent.items()}

    def record(self, left: dict[Window, Cost]) -> dict[str, object]:
        return {window: {"cap": self.cap(window).amounts(), "left": room.amounts()} for window, room in left.items()}

    def threshold(self) -> Cost:
        return _limit(self.approve_above_tokens, self.approve_above_dollars)


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _limit(tokens: int, amount: float) -> Cost:
    return Cost(tokens=tokens, micros=round(amount * MILLION))
