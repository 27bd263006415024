"""vesica beside its peers. Each module has `run()`, which yields the rows of `harness`."""
