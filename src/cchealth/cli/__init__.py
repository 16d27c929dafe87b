"""One thin module a command, imported on dispatch."""
