"""Scripts that time Tieout beside its peer, on a mirror of the services. Run one with `python -m benchmarks.NAME`."""
