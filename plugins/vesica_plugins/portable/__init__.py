"""A frozen model away from its cohort: as a file, as plain text, and applied to new patients."""
