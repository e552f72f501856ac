"""Scoring calls against what happened. Pure functions from calls and prices to tables and statistics."""
