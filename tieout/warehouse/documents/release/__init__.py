"""The reader of earnings releases. `stored` is its interface."""
