"""Survival statistics on arrays. Throughout, a higher score means a higher risk, and ties are Efron's."""
