"""`would`."""
