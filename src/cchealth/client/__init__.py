"""What one version of the client does."""
