"""The items as any collection has them, a module a part. Those that take reading are topics in `quality`."""
