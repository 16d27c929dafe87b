"""One family of rules a file. A rule reads the model and yields findings."""
