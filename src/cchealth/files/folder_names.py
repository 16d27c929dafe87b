"""What a folder's name says about the files in it."""

INSTALLED = frozenset({"node_modules", "site-packages", "__pycache__", "venv", ".venv"})
"""Filled by a package manager, so not shipped."""
VENDORED = INSTALLED | {"vendor"}
"""Other people's code. `vendor` may be shipped, so the security scan reads it."""
BUILT = frozenset({"dist", "build", "target", "out"})
REFERENCES = frozenset({"reference", "references"})
TESTS = frozenset({"test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__", "evals"})
EXAMPLE_WORDS = frozenset({"example", "examples", "sample", "samples", "template", "templates"})
"""In any part of a name. Such a folder may still hold working plugins and skills."""

_NOT_LOADED = {name.strip("_") for name in (*VENDORED, *TESTS, "fixture", "template", "templates", "backups")}


def is_sample_folder(name: str) -> bool:
    """Whether a folder of this name holds fixtures, templates or other people's code."""
    return name.lower().strip("_") in _NOT_LOADED
