"""The questions that take reading. Each stands beside its offline answer; a model can be asked the same."""
