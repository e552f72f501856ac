"""A small fictional market, served in the data services' own wire formats."""
