"""Dated facts about the client, as data."""
