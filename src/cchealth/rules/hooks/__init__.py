"""Rules on hooks."""
