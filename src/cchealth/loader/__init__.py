"""The client's loading: discovery, precedence, the listing, what is skipped and why."""
