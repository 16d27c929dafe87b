"""The `@rule` decorator and the list of all rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import NamedTuple, TypeVar

from cchealth.client.constants import DOCS
from cchealth.model.skips import Cause
from cchealth.rules.findings import Problem, Severity

# Modules under `cchealth.rules`, in the order of the reference, with their headings there.
FAMILIES = {
    "files": "Files",
    "components.frontmatter": "Frontmatter",
    "components.keys": "Keys",
    "components.fields": "Field values",
    "components.names": "Names",
    "plugins.manifests": "Plugins",
    "plugins.parts": "Plugin options and lesser parts",
    "plugins.marketplaces": "Marketplaces",
    "instructions": "Instructions",
    "settings.values": "Settings",
    "components.bodies": "Bodies",
    "components.substitutions": "Arguments and variables",
    "settings.tools": "Tools and permissions",
    "settings.permissions": "Tools and permissions",
    "hooks.config": "Hook config",
    "hooks.matchers": "Hook config",
    "hooks.handlers": "Hook config",
    "hooks.scripts": "Hook commands",
    "hooks.paths": "Hook commands",
    "hooks.commands": "Hook commands",
    "mcp": "MCP",
    "components.open_specification": "The open Agent Skills specification",
    "security": "Security",
}

_Check = TypeVar("_Check", bound=Callable[..., Iterable[Problem]])


class Rule(NamedTuple):
    name: str
    severity: Severity
    docs: str | None
    """None where the evidence is a recording of the client."""
    subjects: tuple[str, ...]
    fixes: bool
    profile: str | None
    check: Callable[..., Iterable[Problem]]

    @property
    def family(self) -> str:
        return FAMILIES[self.check.__module__.removeprefix("cchealth.rules.")]


_RULES: dict[str, Rule] = {}


def rule(
    name: str,
    severity: Severity,
    *,
    docs: str | None = None,
    causes: tuple[Cause, ...] = (),
    fixes: bool = False,
    profile: str | None = None,
) -> Callable[[_Check], _Check]:
    """Register a function of `(subject)` or `(subject, context)`.

    The first parameter's annotation picks the subjects, such as `Skill | Agent`. A rule on `Skip`
    gets the loader's skips with one of its `causes`. `explain.py` gives the form of the docstring.
    """

    def register(check: _Check) -> _Check:
        annotation = str(check.__annotations__[check.__code__.co_varnames[0]])
        subjects = (*causes, *(kind for kind in annotation.split(" | ") if kind != "Skip"))
        link = docs if not docs or docs.startswith("https:") else DOCS + docs
        _RULES[name] = Rule(name, severity, link, subjects, fixes, profile, check)
        return check

    return register


@cache
def all_rules() -> dict[str, Rule]:
    modules = [import_module(f"cchealth.rules.{family}").__name__ for family in FAMILIES]
    return dict(sorted(_RULES.items(), key=lambda item: modules.index(item[1].check.__module__)))
