"""Each public module here is one analysis."""
