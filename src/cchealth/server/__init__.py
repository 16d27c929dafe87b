"""The language server. Only `protocol.py` speaks to the editor."""
