"""Market data as it was known at the time: sources write it, the store keeps it, metrics read it."""
