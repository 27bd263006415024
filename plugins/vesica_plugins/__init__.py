"""The built-in analyses, signatures and studies."""
