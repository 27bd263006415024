"""Survival statistics on arrays. A higher score means a higher risk; ties follow Efron."""
