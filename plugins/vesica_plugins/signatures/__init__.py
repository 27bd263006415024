"""Frozen prognostic signatures: the model, scoring, and the published ones as JSON files."""
