"""Earnings season: what is due for each name, and what each kind of note adds to an ordinary one."""
