"""What a finding or a skip is about, apart from how it is worded."""

from cchealth.syntax.source import KeyPath

Argument = str | KeyPath
"""A name, several names or a key path. Never a count, a line number or prose."""


class Arguments(dict[str, Argument]):
    """Never changed once made, so that the values that hold it can be hashed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))
