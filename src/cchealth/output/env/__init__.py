"""The formats of `env`."""
