"""Edits as values, and the one way to propose, prove, write and undo them."""
