"""The records that every layer shares: figures, receipts, notes, time and settings."""
