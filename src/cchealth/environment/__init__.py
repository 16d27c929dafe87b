"""The ten-area report on a user's environment, and `why`."""
