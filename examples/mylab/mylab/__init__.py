"""An example vesica plugin."""
