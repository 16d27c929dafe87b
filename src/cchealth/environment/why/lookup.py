"""Finds what a name could mean, among what loads and what doesn't."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.environment.facts import Facts
from cchealth.environment.why.instructions import instruction_names, is_nested
from cchealth.environment.why.settings import SettingsKey, files_with, settings_keys
from cchealth.files.system import Unreadable
from cchealth.model.components import Agent, Hook, McpServer, OutputStyle, Skill, Workflow, server_key
from cchealth.model.instructions import Instruction
from cchealth.model.kinds import COMPONENT_KINDS
from cchealth.model.plugins import Plugin
from cchealth.model.session import Listed
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.scalars import as_strings
from cchealth.syntax.source import Place
from cchealth.syntax.spelling import near_miss, nearest

_SUGGESTIONS = 5
_ON_IMPORTS = (Cause.IMPORT_TOO_DEEP, Cause.IMPORT_EXTERNAL)
_KINDS = {kind.name for kind in COMPONENT_KINDS}


class Subject(NamedTuple):
    """`item` is None where the client gets no further than the file."""

    name: str
    kind: str
    path: str | None
    item: (
        Skill
        | Workflow
        | OutputStyle
        | Agent
        | Hook
        | McpServer
        | Plugin
        | Listed
        | Instruction
        | SettingsKey
        | None
    )
    skip: Skip | None


def subjects_named(facts: Facts, asked: str) -> list[Subject]:
    """By full or short name in any case, with or without a leading `/` or `@`, or by path."""
    wanted, path = asked.casefold().lstrip("/@"), os.path.abspath(asked) if os.sep in asked else None
    named = [
        subject
        for subject, names in _subjects(facts)
        if wanted in map(str.casefold, names) or (path and _is_at(subject, path))
    ]
    named += _in_lost_text(facts, wanted, named)
    owners = (p for p in facts.found.plugins if p.skip and p.name.casefold() == wanted.partition(":")[0])
    named = named or [Subject(p.id, "plugin", p.path or None, p, p.skip) for p in owners]
    return named or list(_unset_or_unread(facts, asked))


def _unset_or_unread(facts: Facts, asked: str) -> Iterator[Subject]:
    """A key that the client knows and no file sets, or a Markdown file that nothing loads."""
    key, path = tuple(asked.split(".")), os.path.abspath(os.path.join(facts.session.launch.project, asked))
    shape: object = facts.client.settings.shape
    for name in key:
        shape = getattr(shape, "known", {}).get(name)
    if shape is not None:
        yield Subject(asked, "setting", None, SettingsKey(key), None)
    elif is_nested(path, facts.session.launch.project) and facts.reader.files.is_file(path):
        yield Subject(os.path.basename(path), "instructions", path, None, None)
    elif path.endswith(".md") and facts.reader.files.is_file(path):
        reason = "The client doesn't read this file, and no instruction file imports it."
        skip = Skip(
            Place(path), "instructions", Cause.WRONG_FOLDER, reason, "Import it from CLAUDE.md with `@`."
        )
        yield Subject(os.path.basename(path), "instructions", path, None, skip)


def near_names(facts: Facts, asked: str) -> tuple[str, ...]:
    shown = {name: name if s.kind == "hook" else s.name for s, names in _subjects(facts) for name in names}
    containing = sorted((name for name in shown if asked.casefold() in name.casefold()), key=len)
    names = (shown[name] for name in (*nearest(asked, shown, _SUGGESTIONS), *containing))
    return tuple(dict.fromkeys(names))[:_SUGGESTIONS]


def _is_at(subject: Subject, path: str) -> bool:
    """A settings key has a path too, but goes only by its name."""
    own = subject.path or ""
    folder = own if subject.kind == "instructions" else os.path.dirname(own)
    return subject.kind != "setting" and path in (own, folder)


def _subjects(facts: Facts) -> Iterator[tuple[Subject, list[str]]]:
    found = facts.found
    named: list[Skill | Agent | Workflow | OutputStyle] = [
        *found.definitions,
        *found.workflows,
        *found.output_styles,
    ]
    for item in named:
        other = item.label if isinstance(item, Skill) else os.path.splitext(os.path.basename(item.path))[0]
        yield Subject(item.name, item.kind, item.path, item, item.skip), _spellings(item.name, other)
    for entry in facts.session.listing.entries:
        if not entry.skill:
            yield Subject(entry.name, "skill", None, entry, None), [entry.name]
    for config in found.hook_configs:
        for hook in config.hooks:
            name = f"{hook.event}:{hook.matcher}" if hook.matcher else hook.event
            yield Subject(name, "hook", hook.path, hook, config.skip), [name, hook.event, *_scripts(hook)]
    for server in found.servers:
        names = [*_spellings(server.name), f"mcp__{server_key(server.name)}"]
        yield Subject(server.name, "mcp", server.path, server, server.skip), names
    for plugin in found.plugins:
        yield Subject(plugin.id, "plugin", plugin.path or None, plugin, plugin.skip), [plugin.id, plugin.name]
    for skip in found.other_skips:
        if skip.kind in _KINDS:
            name = skip.name or os.path.splitext(os.path.basename(skip.path))[0]
            yield Subject(name, skip.kind, skip.path, None, skip), _spellings(name)
    yield from _files_and_keys(facts)


def _files_and_keys(facts: Facts) -> Iterator[tuple[Subject, list[str]]]:
    for file in facts.found.instructions:
        yield (
            Subject(os.path.basename(file.path), "instructions", file.path, file, None),
            instruction_names(file.path),
        )
    for skip in facts.found.other_skips:
        if skip.kind in ("instructions", "memory"):
            # A skip on an import stands in the importing file.
            path = skip.other if skip.other and skip.cause in _ON_IMPORTS else skip.path
            if path != skip.path or all(file.path != path for file in facts.found.instructions):
                yield (
                    Subject(os.path.basename(path), "instructions", path, None, skip),
                    instruction_names(path),
                )
    for setting in settings_keys(facts):
        files = files_with(facts, setting)
        strongest = next((file for file in files if not file.skip), files[0])
        yield Subject(setting.name, "setting", strongest.path, setting, None), setting.spellings


def _spellings(*names: str) -> list[str]:
    """Each name, and what follows each of its colons."""
    parts = (name.split(":") for name in names if name)
    return [":".join(words[start:]) for words in parts for start in range(len(words))]


def _scripts(hook: Hook) -> Iterator[str]:
    for word in re.split(
        r"""[\s"';|&()]+""", " ".join([hook.command or "", *as_strings(hook.handler.get("args"))])
    ):
        stem, ending = os.path.splitext(name := word.rpartition("/")[2])
        if ending in (".sh", ".py", ".js", ".mjs", ".ts", ".ps1", ".cmd") or ("/hooks/" in word and name):
            yield from (name, stem)


def _in_lost_text(facts: Facts, wanted: str, named: list[Subject]) -> Iterator[Subject]:
    """Hooks and servers that were never parsed have no name, but their text may hold the one asked for."""
    found = facts.found
    lost = [(s, s.kind) for s in found.other_skips if s.kind in ("hook", "mcp")]
    lost += [(skip, "mcp") for skip in found.other_skips if skip.kind == "state"]
    lost += [
        (f.skip, "hook") for f in found.settings if f.skip and (f.skip.key[:1] == ("hooks",) or not f.values)
    ]
    lost += [(c.skip, "hook") for c in found.hook_configs if c.skip and c.skip.path == c.path and not c.hooks]
    lost += [(skip, "hook") for config in found.hook_configs for skip in config.dropped]
    word = re.compile(rf"(?<![\w-]){re.escape(wanted)}(?![\w-])")
    for skip, kind in dict.fromkeys(lost):
        events = [key.casefold() for key in skip.key[:2] if isinstance(key, str)]
        is_named = wanted in events or near_miss(wanted, events) or word.search(_lost_text(facts, skip))
        if is_named and all(subject.skip != skip for subject in named):
            yield Subject(str(skip.key[1]) if len(skip.key) > 1 else wanted, kind, skip.path, None, skip)


def _lost_text(facts: Facts, skip: Skip) -> str:
    """The group of hooks that the skip is in, or else its whole file."""
    document = facts.reader.json(skip.path, skip.kind)
    if not isinstance(document, Skip) and skip.key and (member := document.members.get(skip.key[:3])):
        return document.source.text[member.value.start : member.value.end].casefold()
    try:
        return facts.reader.files.read(skip.path).decode("utf-8", "replace").casefold()
    except Unreadable:
        return ""
