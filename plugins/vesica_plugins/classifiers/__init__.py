"""Subtype classifiers: the features that they read, frozen ones, and published ones."""
