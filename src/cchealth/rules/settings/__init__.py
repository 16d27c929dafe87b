"""Rules on settings, tools and permissions."""
