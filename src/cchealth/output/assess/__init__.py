"""The formats of `assess`."""
