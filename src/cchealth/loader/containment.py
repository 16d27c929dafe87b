"""Keeps a bug in the loader to the one file or plugin that brought it out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from cchealth.loader.reader import Reader
from cchealth.model.inventory import Inventory
from cchealth.model.skips import failure

_Rest = ParamSpec("_Rest")
_Result = TypeVar("_Result")


@contextmanager
def containing(found: Inventory, path: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        found.other_skips.append(failure(path, "Loading", error))


def contained(
    add: Callable[Concatenate[Inventory, Reader, str, _Rest], _Result],
) -> Callable[Concatenate[Inventory, Reader, str, _Rest], _Result | None]:
    """For a function that adds the file at a path to an inventory."""

    @wraps(add)
    def guarded(
        found: Inventory, reader: Reader, path: str, /, *rest: _Rest.args, **named: _Rest.kwargs
    ) -> _Result | None:
        try:
            return add(found, reader, path, *rest, **named)
        except Exception as error:
            found.other_skips.append(failure(path, "Loading", error))
            return None

    return guarded
