"""The steps that flows and front doors share, as plain functions. Nothing here imports Prefect."""
