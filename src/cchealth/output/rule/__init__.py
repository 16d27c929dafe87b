"""The formats of `rule`."""
