"""Coins and protocols: fetching them, and drafting their notes."""
