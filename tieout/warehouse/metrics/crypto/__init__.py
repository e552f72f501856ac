"""Figures for coins and protocols, on a calendar of seven UTC days."""
