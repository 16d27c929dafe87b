"""Health scores and grades for skills, agents, commands and hooks."""
