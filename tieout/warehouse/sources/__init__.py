"""One module a service. Each names its requests and parses bytes into rows with a pure function."""
