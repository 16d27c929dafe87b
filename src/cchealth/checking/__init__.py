"""A run of `check`: targets, configuration, the gate, fixes and comparisons."""
