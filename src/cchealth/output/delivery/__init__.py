"""Gets a saved page to its reader."""
