"""An edit as a value, applied to an overlay or atomically to disk."""
