"""The demo's simulated cohorts, written in the real file formats. See docs/formats.md."""
