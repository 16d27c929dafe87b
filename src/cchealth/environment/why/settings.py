"""The steps of a settings key: which files set it, and which of them wins."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from cchealth.environment.facts import Facts
from cchealth.environment.why.results import Stage, StepOutcome, TraceStep
from cchealth.environment.why.skills import stopped
from cchealth.loader.settings import as_read
from cchealth.model.components import Scope
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Finding
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.secrets import mask
from cchealth.syntax.wording import counted, named

_DEEPEST_KEY = 3
# A key under one of these also goes by its own name.
_GROUPS = ("permissions", "env", "sandbox")
# Any text under these may be a credential.
_PRIVATE = r"(?i)^env$|^pluginConfigs$|^hooks$|^claudeMd$|headers|command$|helper$|refresh$|export$"


class SettingsKey(NamedTuple):
    key: tuple[str, ...]

    @property
    def name(self) -> str:
        return ".".join(self.key)

    @property
    def spellings(self) -> list[str]:
        return [self.name, *(self.key[1:] if len(self.key) == 2 and self.key[0] in _GROUPS else ())]

    def value_in(self, values: Any) -> Any:
        for name in self.key:
            values = as_mapping(values).get(name)
        return values


def settings_keys(facts: Facts) -> list[SettingsKey]:
    """Those that any file sets, even one that the client ignores."""

    def keys(values: Any, above: tuple[str, ...]) -> Iterator[SettingsKey]:
        for name, value in as_mapping(values).items() if len(above) < _DEEPEST_KEY else ():
            if value is not None:
                yield SettingsKey((*above, name))
                yield from keys(value, (*above, name)) if name != "hooks" else ()

    read = (as_read(file, facts.client.settings) for file in facts.found.settings)
    return list(dict.fromkeys(key for values in read for key in keys(values, ())))


def files_with(facts: Facts, setting: SettingsKey) -> list[SettingsFile]:
    """Strongest first."""
    files = reversed(facts.found.settings)
    return [file for file in files if setting.value_in(as_read(file, facts.client.settings)) is not None]


def setting_steps(facts: Facts, setting: SettingsKey, findings: list[Finding]) -> Iterator[TraceStep]:
    """`findings` are those on the settings files."""
    files = files_with(facts, setting)
    if not files:
        text = "No settings file sets it, so the client's default holds."
        yield stopped(Stage.FOUND, "unset", text, "Set it in a settings file.", None)
        return
    obstacles = [(file, _obstacle(facts, setting, file, findings)) for file in files]
    counting = [file for file, obstacle in obstacles if not obstacle]
    for _, obstacle in obstacles:
        if obstacle:
            yield obstacle._replace(outcome=StepOutcome.CAUTION) if counting else obstacle
    values = [setting.value_in(as_read(file, facts.client.settings)) for file in counting]
    is_joined = all(isinstance(value, list | dict) for value in values)
    is_joined = is_joined and setting.key[-1] not in facts.client.settings.replaced_lists
    for position, (file, value) in enumerate(zip(counting, values, strict=True)):
        scope, shown, (path, line) = (
            file.origin.scope,
            _shown(setting, value),
            file.document.place(*setting.key)[:2],
        )
        if is_joined and counting[1:]:
            text = f"The {scope} settings add {shown}. The files' entries are joined."
        elif position:
            text = f"The {scope} settings say {shown}, and lose to the {counting[0].origin.scope} settings."
        else:
            text = f"It is {shown}, from the {scope} settings."
        outcome, cause = (
            (StepOutcome.CAUTION, "overridden") if position and not is_joined else (StepOutcome.PASSED, None)
        )
        yield TraceStep(Stage.UNIQUE, outcome, text, cause, "", path, line)
    if setting.key == ("model",) and counting and facts.session.settings.variables.get("ANTHROPIC_MODEL"):
        text = "The variable `ANTHROPIC_MODEL` is set, and wins over every settings file."
        yield stopped(Stage.ALLOWED, "overridden", text, "Unset it.", None)


def _obstacle(
    facts: Facts, setting: SettingsKey, file: SettingsFile, findings: list[Finding]
) -> TraceStep | None:
    """What keeps this file's value from counting."""
    place = file.document.place(*setting.key)
    if file.skip:
        return stopped(
            Stage.PARSED, file.skip.cause, mask(file.skip.reason), mask(file.skip.cure), file.skip.place
        )
    for finding in findings:
        is_about_it = (
            finding.arguments.get("field") == setting.key[0]
            or finding.arguments.get("name") == setting.key[-1]
        )
        if (
            finding.path == file.path
            and is_about_it
            and finding.rule in ("setting-without-effect", "misspelt-key")
        ):
            return stopped(Stage.ALLOWED, finding.rule, finding.problem, finding.cure, place)
    is_variable = setting.key[0] == "env" and setting.key[-1] in facts.client.settings.not_from_projects
    if is_variable and file.is_projects:
        text = "The client doesn't take this variable from a project."
        return stopped(Stage.ALLOWED, "setting-without-effect", text, "Move it to your own settings.", place)
    is_rules = setting.key[0] == "permissions" and setting.key[-1] in ("allow", "ask", "deny")
    if (
        is_rules
        and file.origin.scope is not Scope.MANAGED
        and file not in facts.session.settings.permission_files
    ):
        text = "`allowManagedPermissionRulesOnly` lets only managed rules count."
        return stopped(Stage.ALLOWED, "disabled", text, "Ask whoever manages this machine.", place)
    return None


def _shown(setting: SettingsKey, value: Any) -> str:
    if isinstance(value, dict):
        return f"an object with {named(map(mask, value))}" if value else "an empty object"
    is_private = any(re.search(_PRIVATE, name) for name in setting.key)
    if isinstance(value, list):
        is_plain = value and not is_private and all(isinstance(item, str) for item in value)
        return named(map(mask, value)) if is_plain else f"a list of {counted(len(value), 'item')}"
    if is_private and not re.fullmatch(r"(?i)true|false|\d{1,6}", str(value)):
        return "a value that is not shown"
    # The key's name helps to tell a secret.
    return f"`{mask(f'{setting.key[-1]}: {json.dumps(value, ensure_ascii=False)}').partition(': ')[2]}`"
