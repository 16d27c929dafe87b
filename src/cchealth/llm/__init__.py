"""The optional model: its client, prompts and cache."""
