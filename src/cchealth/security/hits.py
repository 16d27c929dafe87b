"""What the security scan reports."""

from enum import StrEnum
from typing import NamedTuple


class Category(StrEnum):
    PROMPT_INJECTION = "prompt_injection"
    DATA_EXFIL = "data_exfil"
    DESTRUCTIVE = "destructive"
    HARDCODED_CREDENTIAL = "hardcoded_credential"
    REMOTE_SHELL = "remote_shell"
    OBFUSCATION = "obfuscation"
    PERSISTENCE = "persistence"
    SAFETY_OVERRIDE = "safety_override"


CRITICAL = frozenset(
    {
        Category.PROMPT_INJECTION,
        Category.DATA_EXFIL,
        Category.DESTRUCTIVE,
        Category.HARDCODED_CREDENTIAL,
        Category.REMOTE_SHELL,
    }
)


class Confidence(StrEnum):
    """How far a hit should be believed, the most cautious first."""

    SUSPICIOUS = "suspicious"
    UNCERTAIN = "uncertain"
    LIKELY_SAFE = "likely_safe"
    SAFE = "safe"

    @property
    def rank(self) -> int:
        """0 for the most cautious."""
        return list(Confidence).index(self)


class Purpose(StrEnum):
    """The part that a text plays, which decides how much it takes to believe a match."""

    ACTIVE = "active"  # a body, a script or a configuration
    REFERENCE = "reference"  # a page beside a component
    SAMPLE = "sample"  # an example or template that nothing runs
    TEST = "test"  # a test that nothing runs


class Hit(NamedTuple):
    """One match. `what` and `why` are fixed phrases, so a hit never holds scanned text."""

    category: Category
    confidence: Confidence
    line: int  # from 1
    column: int  # from 1, in characters
    what: str  # the pattern and its consequence
    why: str  # the reason for the confidence
    end: tuple[int, int] = (0, 0)  # the line and column just past it, where they are known
    is_grave: bool = False  # the client runs it unasked, which makes it critical in any category

    @property
    def is_critical(self) -> bool:
        return self.is_grave or self.category in CRITICAL
