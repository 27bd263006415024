"""Analyses that the tests register, as an outside plugin would."""
