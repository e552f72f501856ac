"""The `[budget]` settings."""

from pydantic import BaseModel, ConfigDict


class Budget(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
