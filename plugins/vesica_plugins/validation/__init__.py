"""The parts of a validation, which `validate`, `verdict` and `compare` put together."""
