"""Fails on import."""

raise RuntimeError("a missing licence server")
