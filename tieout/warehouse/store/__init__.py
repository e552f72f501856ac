"""The desk on disk: raw bodies, append-only tables and the run state."""
