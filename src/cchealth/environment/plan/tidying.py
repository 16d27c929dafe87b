"""Steps that remove what is said twice in settings: hooks, and permission rules that decide nothing."""

import json
from collections import Counter
from collections.abc import Iterator

from cchealth.changes.keys import SetKey
from cchealth.client.constants import PLUGIN_ROOT
from cchealth.environment.plan.draft import Draft, ProposedStep
from cchealth.model.components import Hook, Scope
from cchealth.model.session import Session
from cchealth.model.settings import SettingsFile
from cchealth.runtime.coverage import dead_rules
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted, listed

_EDITABLE = (Scope.USER, Scope.PROJECT, Scope.LOCAL)
_CAUSES = {
    "duplicate": ("repeats another", "repeat another"),
    "covered": ("is covered by a broader rule", "are covered by a broader rule"),
    "defeated": ("always loses to a stronger rule", "always lose to a stronger rule"),
}


def hook_identity(hook: Hook) -> tuple[str, str, str]:
    handler = json.dumps(hook.handler, sort_keys=True)
    if hook.origin.plugin:
        handler = handler.replace(f"${{{PLUGIN_ROOT}}}", json.dumps(hook.origin.root)[1:-1])
    return hook.event, hook.matcher or "*", handler


def hook_steps(draft: Draft) -> Iterator[ProposedStep]:
    """The client runs equal hooks in settings once, but a plugin's copy runs as well."""
    for step_id, file in _editable(draft, "duplicate-hooks"):
        hooks = [hook for hook in draft.facts.found.active_hooks if hook.path == file.path]
        if not hooks:
            continue
        in_plugins = _in_plugins(draft, file)
        seen = set(in_plugins)
        if file.origin.scope is Scope.LOCAL:
            active = draft.now.session(draft.here).inventory.active_hooks
            seen |= {hook_identity(hook) for hook in active if hook.origin.scope is Scope.USER}
        copies = []
        for hook in hooks:
            copies += [hook] if hook_identity(hook) in seen else []
            seen.add(hook_identity(hook))
        if copies:
            twice = len({hook_identity(hook) for hook in copies} & in_plugins)
            effect = f"{counted(twice, 'hook runs', 'hooks run')} once, not twice." if twice else None
            yield ProposedStep(
                step_id,
                f"Remove {counted(len(copies), 'duplicate hook')} from `{file.path}`",
                f"The same handler has the same event and matcher: {_lines(h.place() for h in copies)}.",
                [_without_hooks(file, event, copies) for event in dict.fromkeys(h.event for h in copies)],
                tidies=effect or "The same hooks run.",
            )


def rule_steps(draft: Draft) -> Iterator[ProposedStep]:
    """They are read from the settings as they were, so that no rule dies of another step."""
    session = draft.facts.session
    files = [file for file in session.settings.permission_files if file.origin.scope is not Scope.FLAG]
    all_dead = dead_rules(files, session.client)
    for step_id, file in _editable(draft, "dead-rules"):
        if not (dead := [each for each in all_dead if each.rule.file.path == file.path]):
            continue
        edits = []
        for effect in dict.fromkeys(each.rule.effect for each in dead):
            gone = {each.rule.position for each in dead if each.rule.effect == effect}
            rules = draft.now.value(file.path, "permissions", effect)
            left = [rule for position, rule in enumerate(rules) if position not in gone]
            edits.append(SetKey(file.path, ("permissions", effect), json.dumps(left)))
        causes = Counter(each.cause for each in dead)
        why = listed(counted(count, *_CAUSES[cause]) for cause, count in causes.items())
        yield ProposedStep(
            step_id,
            f"Remove {counted(len(dead), 'dead permission rule')} from `{file.path}`",
            f"{why}: {_lines(each.rule.place for each in dead)}.",
            edits,
            tidies="No call is decided differently.",
        )


def _editable(draft: Draft, kind: str) -> Iterator[tuple[str, SettingsFile]]:
    """A subfolder's own local settings come before the repository's."""
    for file in draft.facts.session.settings.files:
        if file.origin.scope in _EDITABLE:
            is_inner = file.origin.scope is Scope.LOCAL and file.path != draft.here.local_settings
            yield f"{kind}:{'folder' if is_inner else file.origin.scope}", file


def _in_plugins(draft: Draft, file: SettingsFile) -> set[tuple[str, str, str]]:
    """The plugin hooks that run wherever this file applies, and that no step takes away."""

    def of(session: Session) -> set[tuple[str, str, str]]:
        lasting = {
            plugin.name
            for plugin in session.inventory.plugins
            if draft.now.value(draft.user_settings, "enabledPlugins", plugin.id) is True
        }
        return {
            hook_identity(hook) for hook in session.inventory.active_hooks if hook.origin.plugin in lasting
        }

    if file.origin.scope is Scope.PROJECT:
        return set()  # A colleague may not have the plugin.
    return set.intersection(*(of(session) for _, session in draft.sessions_at_start()))


def _without_hooks(file: SettingsFile, event: str, hooks: list[Hook]) -> SetKey:
    """A group that this empties goes too."""
    gone, groups = {hook.key for hook in hooks}, []
    for index, group in enumerate(file.values["hooks"][event]):
        if any(key[:3] == ("hooks", event, index) for key in gone):
            numbered = enumerate(group["hooks"])
            left = [handler for at, handler in numbered if ("hooks", event, index, "hooks", at) not in gone]
            groups += [group | {"hooks": left}] if left else []
        else:
            groups.append(group)
    return SetKey(file.path, ("hooks", event), json.dumps(groups) if groups else None)


def _lines(places: Iterator[Place]) -> str:
    numbers = sorted({place.line for place in places})
    return f"{'line' if len(numbers) == 1 else 'lines'} {listed(map(str, numbers), most=8)}"
