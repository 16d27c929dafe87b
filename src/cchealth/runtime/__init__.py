"""A tool call against permission rules and hook matchers."""
