"""The items of the five parts, a module a part. Each reads one member of a collection."""
