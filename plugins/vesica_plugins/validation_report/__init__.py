"""The report's sections on validation, from the result tables alone."""
