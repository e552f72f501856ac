"""Pure functions from stored rows to figures."""
