"""The formats of `vet`."""
