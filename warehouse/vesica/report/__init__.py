"""The HTML report, drawn from result tables alone."""
