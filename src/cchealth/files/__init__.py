"""The one file-system interface, on disk and as an in-memory overlay."""
