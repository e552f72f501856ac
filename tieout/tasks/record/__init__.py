"""The record of calls: keeping it, replaying it and scoring it."""
