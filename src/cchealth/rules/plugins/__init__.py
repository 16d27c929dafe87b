"""Rules on plugins and marketplaces."""
