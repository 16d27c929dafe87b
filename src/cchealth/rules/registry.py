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
    modules = [import_module(f"cchealth.rules.{family}").__name__ for family in FAMILIES]
    return dict(sorted(_RULES.items(), key=lambda item: modules.index(item[1].check.__module__)))
