"""One registered analysis a module."""
