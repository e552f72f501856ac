"""Reading the files that users bring: watchlists, calls, estimates and prices."""
