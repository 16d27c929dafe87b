"""The baseline file: accepted findings, as paths, rule names and hashes."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from cchealth.checking.fingerprints import fingerprint, version_1_fingerprints
from cchealth.checking.run import boundary_of
from cchealth.errors import UsageError
from cchealth.files.atomic import write_atomically
from cchealth.files.saved_text import json_object, read_saved_text
from cchealth.files.system import is_within, joined, relative
from cchealth.loader.survey import GivenPath
from cchealth.rules.findings import Finding, Severity
from cchealth.syntax.wording import counted

VERSION = 2
"""Version 1 has the same form, with other hashes. Its entries are recognised in a file of either version."""
_VERSION_KEY = "cchealth_baseline"


class Accepted(NamedTuple):
    path: str
    rule: str
    fingerprint: str


class Baseline:
    """Paths start at the repository's root or, outside one, at the file's own folder.

    Their accents are composed, because a Mac may spell them apart where the same name in CI does not.
    """

    def __init__(self, path: str, given_paths: Sequence[GivenPath], *, must_exist: bool = True) -> None:
        self.path, self.given_paths = path, given_paths
        top, *others = {given.boundary for given in given_paths}
        in_repository = not others and os.path.lexists(os.path.join(top, ".git"))
        self.root = top if in_repository else os.path.realpath(os.path.dirname(os.path.abspath(path)))
        if must_exist and not os.path.lexists(path):
            raise UsageError(f"The baseline {path} doesn't exist. Make it with `--write-baseline`.")
        is_new = not must_exist and not (os.path.exists(path) and os.path.getsize(path))
        self.accepted = [] if is_new else _read(path)

    def applied(self, findings: Sequence[Finding]) -> list[Finding]:
        """Each entry excuses one finding, so a second copy of an old fault is still new."""
        left: dict[tuple[str, str], Counter[str]] = {}
        for path, rule, hashed in self.accepted:
            left.setdefault((path, rule), Counter())[hashed] += 1

        def excused(finding: Finding) -> bool:
            path, rule, hashed = self._entry(finding)
            if not (known := left.get((path, rule))):
                return False
            if known[hashed] < 1:
                older = version_1_fingerprints(finding, boundary_of(finding.path, self.given_paths))
                hashed = max(sorted(older), key=known.__getitem__, default=hashed)
            known[hashed] -= 1
            return known[hashed] >= 0

        return [f._replace(hidden_by="baseline") if not f.hidden_by and excused(f) else f for f in findings]

    def write(self, findings: Sequence[Finding]) -> str:
        """Accept these errors and warnings. Entries for paths that weren't checked stay. Returns a note."""
        fresh = [self._entry(f) for f in findings if not f.hidden_by and f.severity is not Severity.INFO]
        rewritten = {entry.path for entry in fresh}
        kept = [
            entry
            for entry in self.accepted
            if entry.path not in rewritten
            and not any(
                is_within(normalize("NFC", joined(self.root, entry.path)), normalize("NFC", given.focus))
                for given in self.given_paths
            )
        ]
        self.accepted = sorted(kept + fresh)
        lines = ",".join(f"\n    {json.dumps(entry._asdict())}" for entry in self.accepted)
        text = f'{{\n  "{_VERSION_KEY}": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'
        try:
            write_atomically(self.path, text.encode("ascii"))
        except OSError as error:
            raise UsageError(f"Can't write {self.path}: {error.strerror}.") from error
        return f"{self.path} now accepts {counted(len(self.accepted), 'finding')}."

    def _entry(self, finding: Finding) -> Accepted:
        path = relative(finding.path, self.root)
        return Accepted(
            normalize("NFC", path),
            finding.rule,
            fingerprint(finding, boundary_of(finding.path, self.given_paths)),
        )


def _read(path: str) -> list[Accepted]:
    document = json_object(read_saved_text(path)) or {}
    if _VERSION_KEY not in document:
        raise UsageError(
            f"{path} is not a cchealth baseline, or it is damaged. Restore it, or name another file."
        )
    if document[_VERSION_KEY] not in (1, VERSION):
        raise UsageError(f"{path} is not a version 1 or {VERSION} baseline. A newer cchealth may read it.")
    entries = document.get("findings")
    if not isinstance(entries, list) or not all(map(_is_entry, entries)):
        raise UsageError(f"{path} is damaged: each of its `findings` needs a path, a rule and a fingerprint.")
    return [Accepted(normalize("NFC", e["path"]), e["rule"], e["fingerprint"]) for e in entries]


def _is_entry(entry: object) -> bool:
    return isinstance(entry, dict) and all(isinstance(entry.get(field), str) for field in Accepted._fields)
