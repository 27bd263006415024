"""The gene catalogue, gene sets and other reference data, from their published files."""
