"""Verdicts that need reading: heuristics, and the optional model behind the same interface."""
