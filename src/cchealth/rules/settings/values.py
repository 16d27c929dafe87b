"""Settings that void their file or have no effect."""

from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit
from cchealth.changes.json_edits import set_value, wrap_value
from cchealth.loader.shapes import MISSING, mismatches
from cchealth.model.components import Scope
from cchealth.model.settings import SettingsFile
from cchealth.model.skips import Cause, Skip
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.hooks.config import json_of
from cchealth.rules.registry import rule
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.source import KeyPath

_SETTINGS = "settings#available-settings"
_BELONG_IN_PERMISSIONS = {
    **{name: name for name in ("allow", "ask", "deny", "defaultMode", "additionalDirectories")},
    "allowedTools": "allow",
    "disallowedTools": "deny",
}


@rule("invalid-setting", Severity.ERROR, causes=(Cause.SETTINGS_TYPE,), docs=_SETTINGS, fixes=True)
def invalid_setting(skip: Skip, context: Context) -> Iterator[Problem]:
    """One known key with a value of the wrong type, and the client ignores the whole settings file.

    Bad `.claude/settings.json`:
        {"permissions": {"deny": "Read(.env)"}}
    Good `.claude/settings.json`:
        {"permissions": {"deny": ["Read(.env)"]}}
    """
    edit = None
    if (document := json_of(skip, context)) and skip.key in document.members:
        written = document.source.text[slice(*document.members[skip.key].value)]
        if written in ('"true"', '"false"'):
            edit = Edit("Remove the quotes", (set_value(document, skip.key, written == '"true"'),))
        elif written.startswith('"') and "," not in written and _takes_list(skip.key, context):
            edit = Edit("Make it a list", wrap_value(document, skip.key, "[", "]"))
    yield Problem.of(skip, edit)


def _takes_list(key: KeyPath, context: Context) -> bool:
    trial: object = []
    for part in reversed(key):
        trial = {part: trial} if isinstance(part, str) else [trial]
    return all(flaw.expected == MISSING for flaw in mismatches(trial, context.client.settings.shape))


@rule("setting-without-effect", Severity.WARNING, docs=_SETTINGS)
def setting_without_effect(file: SettingsFile, context: Context) -> Iterator[Problem]:
    """A setting is in a file or a place where the client doesn't honour it.

    `skillOverrides` doesn't reach a plugin's skills, some keys count only in managed or user settings,
    and permission lists belong inside `permissions`.

    Bad `.claude/settings.json`:
        {"deny": ["Read(.env)"]}
    Good `.claude/settings.json`:
        {"permissions": {"deny": ["Read(.env)"]}}
    """
    place, values, scope = file.document.key_place, file.values, file.origin.scope
    for key in values.keys() - context.options.known_keys:
        if key in _BELONG_IN_PERMISSIONS and values[key]:
            text = f"The client doesn't read `{key}` at the top of a settings file, so it has no effect."
            cure = f"Move it to `permissions.{_BELONG_IN_PERMISSIONS[key]}`."
            yield Problem(place(key), text, cure, field=key)
        elif key in context.client.settings.managed_only and values[key] and scope is not Scope.MANAGED:
            text = f"`{key}` counts only in managed settings, so it has no effect here."
            yield Problem(place(key), text, "Move it to managed-settings.json.", field=key)
        elif key == "pluginConfigs" and scope in (Scope.PROJECT, Scope.LOCAL):
            text = f"The client doesn't take `{key}` from a project, so it has no effect here."
            yield Problem(place(key), text, "Move it to `~/.claude/settings.json`.", field=key)
    own = {skill.name for skill in context.inventory.skills if not skill.origin.plugin}
    for name, state in as_mapping(values.get("skillOverrides")).items():
        if ":" in name and state != "on" and name not in own and _is_plugin_skill(name, context):
            text = f"`skillOverrides` doesn't reach a plugin's skills, so `{name}` stays as it is."
            cure = "Disable the plugin, or deny the skill with `Skill(name)`."
            yield Problem(place("skillOverrides", name), text, cure, name=name)


def _is_plugin_skill(name: str, context: Context) -> bool:
    """A colon may also come from a command's subfolder, in a home that `check` can't see."""
    found = context.inventory
    enabled = [key for file in found.settings for key in as_mapping(file.values.get("enabledPlugins"))]
    plugins = {plugin.name for plugin in found.plugins} | {key.partition("@")[0] for key in enabled}
    return name.partition(":")[0] in plugins


@rule(
    "plugin-not-found",
    Severity.ERROR,
    causes=(Cause.NOT_INSTALLED, Cause.UNTRUSTED),
    docs="settings#enabledplugins",
)
def plugin_not_found(subject: Skip | SettingsFile) -> Iterator[Problem]:
    """`enabledPlugins` names a plugin that the client can't find, or a project is not yet trusted with one.

    The key is `plugin@marketplace`. Only `env` and `why` can tell whether it is installed.

    Bad `.claude/settings.json`:
        {"enabledPlugins": {"kit": true}}
    Good `.claude/settings.json`:
        {"enabledPlugins": {"kit@shop": true}}
    """
    if isinstance(subject, Skip):
        if subject.cause is Cause.UNTRUSTED or "@" in str(subject.key[-1]):
            yield Problem.of(subject, severity=Severity.WARNING if subject.cause is Cause.UNTRUSTED else None)
        return
    for identity, enabled in as_mapping(subject.values.get("enabledPlugins")).items():
        if enabled and "@" not in identity:
            text = f"`{identity}` names no marketplace, so it enables nothing."
            place = subject.document.key_place("enabledPlugins", identity)
            yield Problem(place, text, f"Write `{identity}@marketplace`.", plugin=identity)
