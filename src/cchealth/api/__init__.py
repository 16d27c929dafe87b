"""The public functions, one module a command. The package's top level exports them."""
