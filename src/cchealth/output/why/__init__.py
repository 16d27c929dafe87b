"""The formats of `why`."""
