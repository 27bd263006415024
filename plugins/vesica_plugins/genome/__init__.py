"""Mutations and copy-number segments, as the genome analyses read them."""
