"""The security scan."""
