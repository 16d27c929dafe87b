"""The conventions of collections that route work through a Nexus hub. A profile switches each on."""
