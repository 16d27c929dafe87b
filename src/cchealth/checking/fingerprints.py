"""Recognises a finding again after its line has moved or its message has been reworded."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, product
from typing import Any
from unicodedata import normalize

from cchealth.rules.findings import Finding
from cchealth.syntax.source import spelled


def fingerprint(finding: Finding, boundary: str) -> str:
    """A hash of the rule, its arguments and the masked line."""
    return _hashed(finding, boundary, finding.identity)


def version_1_fingerprints(finding: Finding, boundary: str) -> set[str]:
    """Each hash that a version 1 baseline may hold for this finding."""
    record = _version_1_names()
    parts = []
    for part in record["rules"].get(finding.rule, ()):
        forms = record["parts"][part[1:]] if part.startswith("@") else part
        filled = ([_filled(name, finding) for name in form.split("`")[1::2]] for form in forms.split("|"))
        parts.append([tuple(chain(*names)) for form in filled for names in product(*form)])
    return {_hashed(finding, boundary, chain(*names)) for names in product(*parts)}


@cache
def _version_1_names() -> dict[str, Any]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), "version_1_names.toml"), "rb") as file:
        return tomllib.load(file)


def _filled(name: str, finding: Finding) -> list[Sequence[str]]:
    """The names that this one may stand for."""
    if not (slot := re.search(r"\{(\*?)(\w+)\}", name)):
        return [[name]]
    value = {"ending": os.path.splitext(finding.path)[1], **finding.arguments}.get(slot[2], "")
    if slot[1]:
        return [[str(item) for item in (value if len(value) <= 5 else value[:4])]]
    if slot[2] == "path":
        texts = finding.path.split(os.sep)
    elif isinstance(value, str):
        texts = [value]
    else:
        texts = [*map(str, value), *(spelled(value[start:]) for start in range(len(value)))]
    return [[name.replace(slot[0], text)] for text in set(texts)]


def _hashed(finding: Finding, boundary: str, names: Iterable[str]) -> str:
    import hashlib

    is_about_file = (finding.line, finding.column) == (1, 1) and not finding.confidence
    line = "" if is_about_file else " ".join(finding.hashed_line.split()).rstrip(",")
    parts = (finding.rule, finding.confidence or "", line, *(name.replace(boundary, "") for name in names))
    data = normalize("NFC", "\0".join(parts)).encode("utf-8", "backslashreplace")
    return hashlib.sha256(data).hexdigest()[:20]
