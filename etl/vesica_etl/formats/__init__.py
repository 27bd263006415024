"""One reader per file format: a path in, frames out."""
