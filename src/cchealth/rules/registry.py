"""The `@rule` decorator and the list of all rules."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import NamedTuple, TypeVar, get_args

from cchealth.client.constants import DOCS
from cchealth.model.skips import Cause
from cchealth.rules.findings import Problem, Severity
from cchealth.syntax.wording import named

# Every module of rules under `cchealth.rules`, folder by folder, with its heading in the reference.
FAMILIES = {
    "files": "Files",
    "components.frontmatter": "Frontmatter",
    "components.keys": "Keys",
    "components.fields": "Field values",
    "components.names": "Names",
    "components.bodies": "Bodies",
    "components.substitutions": "Arguments and variables",
    "components.open_specification": "The open Agent Skills specification",
    **dict.fromkeys(("components.workflows", "components.output_styles"), "Workflows and output styles"),
    "plugins.manifests": "Plugins",
    "plugins.parts": "Plugin options and lesser parts",
    "plugins.installed": "Installed plugins",
    "plugins.marketplaces": "Marketplaces",
    "instructions": "Instructions",
    **dict.fromkeys(("settings.values", "settings.choices"), "Settings"),
    **dict.fromkeys(("settings.tools", "settings.permissions", "settings.audit"), "Tools and permissions"),
    **dict.fromkeys(("hooks.config", "hooks.matchers", "hooks.handlers"), "Hook config"),
    **dict.fromkeys(("hooks.scripts", "hooks.paths", "hooks.commands", "hooks.variables"), "Hook commands"),
    "hooks.contract": "Hook input and output",
    "mcp": "MCP",
    "outdated": "Retired models and removed tools",
    "security": "Security",
}
# These have no rule on a skill or an agent, so a check of one needn't import them.
_NOT_ABOUT_DEFINITIONS = (
    *("components.workflows", "components.output_styles", "instructions", "hooks."),
    *("plugins.manifests", "plugins.installed", "plugins.marketplaces"),
    *("settings.values", "settings.choices", "settings.audit"),
)
_SUBJECTS = frozenset(
    {"Skip", "Skill", "Workflow", "OutputStyle", "Agent", "Hook", "HookConfig", "McpServer"}
    | {"Instruction", "SettingsFile", "Plugin", "Marketplace"}
)

_Check = TypeVar("_Check", bound=Callable[..., Iterable[Problem]])


class Rule(NamedTuple):
    name: str
    severity: Severity
    docs: str | None
    """None where the evidence is a recording of the client, and for the security scan."""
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

    The first parameter's annotation picks the subjects, such as `Skill | Agent` or an alias of that. A rule
    on `Skip` gets the loader's skips with one of its `causes`. `explain.py` gives the form of the docstring.
    """

    def register(check: _Check) -> _Check:
        annotation = check.__annotations__.get(check.__code__.co_varnames[0])
        kinds = [getattr(kind, "__name__", repr(kind)) for kind in get_args(annotation) or (annotation,)]
        if unknown := set(kinds) - _SUBJECTS:
            raise TypeError(f"The rule `{name}` would never run: no subject is a {named(unknown, 'or')}.")
        if ("Skip" in kinds) != bool(causes):
            raise TypeError(f"The rule `{name}` needs both a `Skip` subject and `causes`, or neither.")
        subjects = (*causes, *(kind for kind in kinds if kind != "Skip"))
        link = docs if not docs or docs.startswith("https:") else DOCS + docs
        _RULES[name] = Rule(name, severity, link, subjects, fixes, profile, check)
        return check

    return register


@cache
def all_rules() -> dict[str, Rule]:
    return {rule.name: rule for rule in _rules_of(FAMILIES)}


def rule_named(name: str) -> Rule | None:
    """Imports no more modules for a rule that has run already."""
    return _RULES.get(name) or all_rules().get(name)


@cache
def rules_about(subject: str) -> list[Rule]:
    """`subject` is the name of a type, or the cause of a skip."""
    unneeded = _NOT_ABOUT_DEFINITIONS if subject in ("Skill", "Agent") else ()
    rules = _rules_of(family for family in FAMILIES if not family.startswith(unneeded))
    return [rule for rule in rules if subject in rule.subjects]


def _rules_of(families: Iterable[str]) -> list[Rule]:
    """In the order of the families, and within each as they are written."""
    rules: dict[str, list[Rule]] = {import_module(f"cchealth.rules.{name}").__name__: [] for name in families}
    for rule in _RULES.values():
        rules.get(rule.check.__module__, []).append(rule)
    return [rule for family in rules.values() for rule in family]
