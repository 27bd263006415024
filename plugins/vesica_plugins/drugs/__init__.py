"""Cell lines that were screened with drugs."""
