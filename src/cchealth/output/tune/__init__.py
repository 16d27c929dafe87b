"""The formats of `cchealth tune`."""
