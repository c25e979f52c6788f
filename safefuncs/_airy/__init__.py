"""The Airy functions."""
