"""The kinds of line. Each is a byte, so that a body's lines can be picked and counted without a loop."""

from functools import cache

HEADING, COMMANDS, SAMPLE, LISTING = b"#$sL"
"""A fenced block counts as one line: shell commands, any other short block, or a long program."""
EXACT, PLAIN = b"EP"
"""A line about the component's subject, with and without something exact: code, a path or a link."""
LOOSE_EXACT, LOOSE_PLAIN = b"ep"
"""The same, where no word ties the line to the subject."""
TEMPLATE, SHARED_CODE, SLOTTED, TOPIC, VAGUE, SELF, PASTEABLE, REPEAT, PLACEHOLDER = b"TKNOVSARX"

PROSE = bytes((EXACT, PLAIN, LOOSE_EXACT, LOOSE_PLAIN))
BLOCKS = bytes((COMMANDS, SAMPLE, LISTING))
FILLER = bytes((TEMPLATE, SHARED_CODE, SLOTTED, TOPIC, VAGUE, SELF, PASTEABLE, REPEAT, PLACEHOLDER))
"""What can be deleted with no loss, to the model or to the score."""


@cache
def selector(*kinds: int) -> bytes:
    """A table for `translate` that leaves 1 for these kinds, and 0 for the rest."""
    return bytes(kind in kinds for kind in range(256))
