"""Skills, agents, hooks, plugins and settings as plain values."""
