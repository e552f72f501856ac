"""The treasury: what a model will cost, what it may cost, and what it did."""
