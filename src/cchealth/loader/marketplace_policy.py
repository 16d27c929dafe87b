"""Which marketplaces an administrator's lists allow."""

import os
import re
from typing import Any

from cchealth.model.settings import Settings
from cchealth.syntax.scalars import as_mapping, as_text

_ALLOWED, _BLOCKED = "strictKnownMarketplaces", "blockedMarketplaces"
_ADDRESS = r"(?:[a-z+]+://)?(?:[^@/]+@)?([^:/]+)(?::\d+)?[:/]?(.*?)(?:\.git)?/*"
_IDENTIFYING = ("source", "url", "ref", "path", "package", "name")
_Source = dict[str, Any]


def refusing_key(source: _Source, settings: Settings, home: str) -> str | None:
    """The managed setting, if any, that keeps plugins from this source from loading."""
    managed = settings.managed
    if any(_blocks(as_mapping(entry), source, home) for entry in managed.get(_BLOCKED, ())):
        return _BLOCKED
    if _ALLOWED in managed and not any(_allows(as_mapping(entry), source) for entry in managed[_ALLOWED]):
        return _ALLOWED
    return None


def _allows(entry: _Source, source: _Source) -> bool:
    """Only the same spelling, but for a repository's case."""
    is_same = all(entry.get(name) == source.get(name) for name in _IDENTIFYING)
    return _fits_pattern(entry, source) or (is_same and _covers(_repository(entry), _repository(source)))


def _blocks(entry: _Source, source: _Source, home: str) -> bool:
    """Other spellings of the same place too."""
    if entry.get("source") in ("github", "git") and source.get("source") in ("github", "git"):
        is_part = all(entry.get(name) in (None, source.get(name)) for name in ("ref", "path"))
        return is_part and _covers("/".join(_address(entry)), "/".join(_address(source)))
    if entry.get("source") in ("file", "directory") and entry.get("source") == source.get("source"):
        paths = (re.sub(r"^~(?=/)", lambda _: home, as_text(item.get("path"))) for item in (entry, source))
        return len({os.path.normpath(path).lower() for path in paths}) == 1
    return _allows(entry, source)


def _fits_pattern(entry: _Source, source: _Source) -> bool:
    is_local = source.get("source") in ("file", "directory")
    kind, text = ("pathPattern", source.get("path")) if is_local else ("hostPattern", _address(source)[0])
    if entry.get("source") != kind or not text:
        return False
    # RE2, because the pattern comes from a file.
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return bool(re2.compile(as_text(entry.get(kind)), options).search(as_text(text)))
    except (re2.error, UnicodeError):
        return False


def _repository(source: _Source) -> str:
    return as_text(source.get("repo")).lower()


def _address(source: _Source) -> tuple[str, str]:
    """The host, and the path on it."""
    if source.get("source") == "github":
        return "github.com", _repository(source)
    found = re.fullmatch(_ADDRESS, as_text(source.get("url")).lower()[:2000])
    return (found[1], found[2]) if found else ("", "")


def _covers(entry: str, repository: str) -> bool:
    return entry == repository or (entry.endswith("/*") and repository.startswith(entry[:-1]))
