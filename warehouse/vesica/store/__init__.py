"""Writes cohorts, reference data and runs to the database, and reads them back."""
