"""Follows one thing from the disk to the model."""
