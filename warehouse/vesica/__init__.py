"""A warehouse of bladder-cancer cohorts."""
