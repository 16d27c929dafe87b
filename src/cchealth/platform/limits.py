"""cchealth's own limits on what it reads."""

MIB = 1024 * 1024
FILE_BYTES = 4 * MIB
STATE_FILE_BYTES = 256 * MIB
NESTING = 100
YAML_NODES = 10_000
LINK_HOPS = 40
