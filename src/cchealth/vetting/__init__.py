"""`vet`: what a plugin costs and what it can do, before it is installed or updated."""
