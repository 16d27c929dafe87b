"""The formats of `loaded`."""
