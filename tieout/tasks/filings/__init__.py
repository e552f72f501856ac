"""Fetching and reading a filing's own documents, when something calls for them."""
