"""Notes and run indexes as HTML, Markdown and JSON. Pure functions of the core records."""
