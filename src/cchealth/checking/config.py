"""`.cchealth.toml` or `[tool.cchealth]`: what it may say. It is data; no code loads from it."""

import os
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, NoReturn
from unicodedata import normalize

from cchealth.analysis.context import RuleOptions
from cchealth.errors import UsageError
from cchealth.files.system import is_within, joined, lineage
from cchealth.rules.engine import RULE_FAILED
from cchealth.rules.findings import Finding, Severity
from cchealth.rules.registry import all_rules
from cchealth.syntax import globs
from cchealth.syntax.secrets import mask
from cchealth.syntax.spelling import nearest
from cchealth.syntax.wording import named

VERSION = 1
OFF = "off"
CHOICES = {
    "fail-on": ("error", "warning", "never"),
    "rubric": ("default", "literal"),
    "profile": ("agentskills",),
    "inline-suppressions": ("non-security", "all", "none"),
}
_KEYS = ("version", *CHOICES, "min-score", "baseline", "exclude", "severity", "known", "suppress")
_KNOWN = ("tools", "events", "models", "keys")
_TYPES: dict[type, str] = {str: "a string", list: "a list", dict: "a table"}


class Suppression(NamedTuple):
    rule: str
    paths: tuple[str, ...]
    reason: str


class Config(NamedTuple):
    path: str | None = None
    root: str = ""
    """The folder that its paths are relative to."""
    fail_on: str = "error"
    min_score: float | None = None
    rubric: str = "default"
    options: RuleOptions = RuleOptions()
    inline_suppressions: str = "non-security"
    baseline: str | None = None
    exclude: tuple[str, ...] = ()
    severities: Mapping[str, str] = MappingProxyType({})
    suppressions: tuple[Suppression, ...] = ()

    def excludes(self, path: str) -> bool:
        return self._covers(self.exclude, path)

    def suppresses(self, finding: Finding) -> bool:
        return any(
            item.rule == finding.rule and self._covers(item.paths, finding.path) for item in self.suppressions
        )

    def _covers(self, patterns: Sequence[str], path: str) -> bool:
        """A pattern that matches a folder covers all that is in it."""
        if not patterns or not is_within(path, self.root):
            return False
        names = [name for name in lineage(normalize("NFC", path[len(self.root) :]).lstrip(os.sep)) if name]
        return any(globs.matches(name, pattern) for pattern in patterns for name in names or [""])


def rule_names() -> list[str]:
    return [*all_rules(), RULE_FAILED]


def unknown(noun: str, name: object, known: Collection[str]) -> str:
    """A wrong name, with the nearest right one."""
    meant = nearest(str(name), known)
    if meant:
        hint = f"Did you mean `{meant[0]}`?"
    elif noun == "rule":
        hint = "`cchealth rule` lists them."
    else:
        hint = f"Use {named(known, 'or', most=len(known))}."
    return f"`{mask(str(name))[:80]}` is not a known {noun}. {hint}"


def choice(key: str, value: object) -> str:
    if not isinstance(value, str) or value not in CHOICES[key]:
        raise UsageError(unknown(f"value of `{key}`", value, CHOICES[key]))
    return value


def score_limit(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 100:
        raise UsageError("`min-score` must be a number from 0 to 100.")
    return float(value)


def parse_config(table: object, path: str, root: str) -> Config:
    try:
        return _config(table, path, root)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _config(table: object, path: str, root: str) -> Config:
    if isinstance(table, dict) and table.get("version", VERSION) != VERSION:
        raise UsageError(f"This cchealth reads only `version = {VERSION}`. A newer one may read this file.")
    values = _table(table, "tool.cchealth", _KEYS, "key")
    chosen = {key: choice(key, values[key]) for key in CHOICES if key in values}
    known = _table(values.get("known", {}), "known", _KNOWN, "key of `known`")
    names = (frozenset(_strings(known.get(key, []), f"known.{key}")) for key in _KNOWN)
    usual = Config()
    return Config(
        path,
        root,
        fail_on=chosen.get("fail-on", usual.fail_on),
        min_score=score_limit(values["min-score"]) if "min-score" in values else None,
        rubric=chosen.get("rubric", usual.rubric),
        options=RuleOptions(chosen.get("profile"), *names),
        inline_suppressions=chosen.get("inline-suppressions", usual.inline_suppressions),
        baseline=_baseline(values["baseline"], root) if "baseline" in values else None,
        exclude=_patterns(values.get("exclude", []), "exclude"),
        severities=_severities(values.get("severity", {})),
        suppressions=tuple(map(_suppression, _typed(values.get("suppress", []), list, "suppress"))),
    )


def _baseline(value: object, root: str) -> str:
    path = joined(root, _typed(value, str, "baseline"))
    if "\0" in path or not is_within(os.path.realpath(path), root):
        raise UsageError(f"`baseline` must lie in {root}. Name any other file with `--baseline`.")
    return path


def _severities(value: object) -> dict[str, str]:
    levels = [*map(str, Severity), OFF]
    severities = _table(value, "severity", rule_names(), "rule")
    for rule, level in severities.items():
        if level not in levels:
            raise UsageError(unknown(f"severity for `{rule}`", level, levels))
    return severities


def _suppression(value: object) -> Suppression:
    fields = _table(value, "suppress", Suppression._fields, "key of `suppress`")
    if "rule" not in fields:
        raise UsageError("Each `[[suppress]]` needs a `rule`.")
    if (rule := fields["rule"]) not in rule_names():
        raise UsageError(unknown("rule", rule, rule_names()))
    if not _typed(fields.get("reason", ""), str, "suppress.reason").strip():
        raise UsageError(f"The suppression of `{rule}` needs a `reason`.")
    return Suppression(rule, _patterns(fields.get("paths", ["**"]), "suppress.paths"), fields["reason"])


def _patterns(value: object, key: str) -> tuple[str, ...]:
    return tuple(normalize("NFC", pattern).removeprefix("./").strip("/") for pattern in _strings(value, key))


def _strings(value: object, key: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        _wrong_type(key, 'a list of strings, such as ["a", "b"]')
    return value


def _table(value: object, key: str, known: Collection[str], noun: str) -> dict[str, Any]:
    table: dict[str, Any] = _typed(value, dict, key)
    for name in table:
        if name not in known:
            raise UsageError(unknown(noun, name, known))
    return table


def _typed(value: object, kind: type, key: str) -> Any:
    if not isinstance(value, kind):
        _wrong_type(key, "written `[[suppress]]`" if key == "suppress" else _TYPES[kind])
    return value


def _wrong_type(key: str, wanted: str) -> NoReturn:
    raise UsageError(f"`{key}` must be {wanted}.")
