"""A model's answers, kept by content and model: one private file each, without the text that was sent."""

import hashlib
import os
from collections.abc import Mapping

from cchealth.errors import UsageError
from cchealth.llm.prompts import Json, as_json
from cchealth.store.folder import data_folder, read_document, write_document


def key_of(request: Json) -> str:
    """Of a request with one item, so that the key doesn't depend on what shares its batch."""
    return hashlib.sha256(as_json(request).encode("utf-8")).hexdigest()


class Cache:
    def __init__(self, variables: Mapping[str, str]) -> None:
        self._folder = os.path.join(data_folder(variables), "judge")

    def read(self, key: str) -> object:
        """None where there is nothing that this version can read."""
        try:
            return read_document(self._path(key)).get("results")
        except UsageError:
            return None

    def write(self, key: str, results: list[Json]) -> None:
        """Raises `UsageError` with the cause."""
        write_document(self._path(key), {"results": results})

    def _path(self, key: str) -> str:
        return os.path.join(self._folder, f"{key}.json")
