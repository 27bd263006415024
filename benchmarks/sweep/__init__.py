"""Times every command, analysis and cookbook query, on warehouses of four sizes."""
