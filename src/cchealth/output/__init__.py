"""Formats. They compute nothing."""
