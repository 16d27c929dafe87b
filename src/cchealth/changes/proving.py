"""The one loop that keeps, of many edits, those that pass a proof."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from cchealth.changes.edit import EditError

Candidate = TypeVar("Candidate")
Result = TypeVar("Result")


def proven(
    candidates: Iterable[Candidate], prove: Callable[[list[Candidate]], Result]
) -> tuple[list[Candidate], Result | None]:
    """Those that hold together, in order, and what `prove` gave for them. It objects with an `EditError`.

    A proof is dear and most edits hold, so all are tried at once. A group that fails is tried again without
    the error's culprits, or in halves where it names none.
    """
    kept: list[Candidate] = []
    result, waiting = None, [list(candidates)]
    while waiting:
        if not (group := waiting.pop()):
            continue
        try:
            result = prove(kept + group)
            kept += group
        except EditError as error:
            if len(rest := [each for each in group if each not in error.culprits]) < len(group):
                waiting.append(rest)
            elif half := len(group) // 2:
                waiting += [group[half:], group[:half]]
    return kept, result
