"""Health scores."""
