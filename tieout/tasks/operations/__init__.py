"""Running a desk: its set-up, its runs, its nights and their delivery."""
