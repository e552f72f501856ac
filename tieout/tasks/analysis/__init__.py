"""The analyst's own questions: figures, statements, screens, SQL and exports."""
