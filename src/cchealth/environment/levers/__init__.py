"""Changes worth making, each tried on an overlay."""
