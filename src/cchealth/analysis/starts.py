"""Every command that an item has the client run, and the install scripts of a package."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from cchealth.analysis.context import Context
from cchealth.analysis.scripts import Runner, runner_of, runners_of
from cchealth.files.limits import MENTIONS
from cchealth.files.system import is_within, joined
from cchealth.model.components import Agent, Hook, McpServer, Origin, OutputStyle, Scope, Skill, Workflow
from cchealth.model.plugins import Marketplace, Plugin
from cchealth.model.settings import SettingsFile
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_mapping, as_strings
from cchealth.syntax.source import KeyPath, Place, Span

Starter = Skill | Agent | Hook | McpServer | Plugin | SettingsFile | Workflow | OutputStyle | Marketplace

PACKAGE_FILE = "package.json"
EMBEDDED, INSTALL_SCRIPT, PACKAGE_SCRIPT = "embedded command", "install script", "package script"
HEADERS_HELPER, SOURCE_COMMAND = "headers helper", "source command"
INLINE_COMMAND = r"!`(?<!\S!`)([^`\s][^`]{0,2000})`"
_FENCED_COMMAND = r"```!\s*+([^`]*+(?:`(?!``)[^`]*+)*+)```"
_ON_INSTALL = ("preinstall", "install", "postinstall", "prepare")
_RUNS_PACKAGE_SCRIPT = r"\b(?:npm|pnpm|yarn|bun) ([^;&|\n]*+)"
_FOLDER_BELOW = r"CLAUDE_(?:PLUGIN_ROOT|PROJECT_DIR)\}?\"?/([\w./-]++)"


class Start(NamedTuple):
    runner: Runner
    name: str = ""
    """The hook's event, or the name of the server, monitor, skill or package script."""
    span: Span | None = None
    """Where a body embeds it."""

    @property
    def path(self) -> str:
        return self.runner.document.path

    @property
    def place(self) -> Place:
        """Finding it outlines the whole file."""
        return self.runner.document.source.place(*self.span) if self.span else self.runner.place

    @property
    def is_unasked(self) -> bool:
        """An install script or a plugin's source waits until somebody installs it."""
        return self.runner.kind not in (INSTALL_SCRIPT, SOURCE_COMMAND)

    @property
    def command(self) -> str:
        """Decoded, and joined to its arguments."""
        return " ".join([self.runner.command, *map(shlex.quote, self._arguments)])

    @property
    def lines(self) -> range:
        """Where its file spells it."""
        runner, ends = self.runner, [self.place.line]
        if self._arguments:
            ends.append(runner.document.place(*runner.key, "args", len(self._arguments) - 1).line)
        breaks = self.command.count("\n") if self.path.endswith(".md") else 0
        return range(min(ends), max(ends) + 1 + breaks)

    @property
    def _arguments(self) -> list[str]:
        return as_strings(self.runner.fields.get("args")) if self.runner.field == "command" else []


def starts_of(item: Starter, context: Context) -> list[Start]:
    """Its own commands, and the scripts of a `package.json` that those call by name."""

    def find() -> list[Start]:
        own = [start for start in _own_starts(item, context) if start.runner.command]
        return own + [called for start in own for called in _called_scripts(start, context)]

    return context.once(("starts", id(item)), find)


def install_scripts(path: str, origin: Origin, context: Context) -> list[Start]:
    """What a package manager runs when it installs the `package.json` at `path`."""
    return _package_scripts(path, _ON_INSTALL.__contains__, INSTALL_SCRIPT, origin, context)


def plugin_settings(
    plugin: Plugin, context: Context
) -> Iterator[tuple[dict[str, Any], JsonDocument, KeyPath]]:
    """The settings that a plugin brings, in its settings.json and its manifest, and where they stand."""
    path = os.path.join(plugin.root, "settings.json")
    if context.files.is_file(path) and isinstance(
        file := context.reader.json(path, "settings"), JsonDocument
    ):
        yield as_mapping(file.value), file, ()
    if plugin.manifest and "settings" in plugin.fields:
        yield as_mapping(plugin.fields["settings"]), plugin.manifest, ("settings",)


def agent_servers(agent: Agent) -> Iterator[tuple[str, dict[str, Any], KeyPath]]:
    """Those defined in its frontmatter. The client ignores them in a plugin's agent."""
    declared = None if agent.origin.plugin else agent.document.fields.get("mcpServers")
    for index, item in enumerate(declared if isinstance(declared, list) else [declared]):
        key: KeyPath = ("mcpServers", index) if isinstance(declared, list) else ("mcpServers",)
        yield from (
            (str(name), as_mapping(config), (*key, name)) for name, config in as_mapping(item).items()
        )


def _own_starts(item: Starter, context: Context) -> Iterator[Start]:
    if isinstance(item, Hook):
        yield Start(runner_of(item), item.event)
    elif isinstance(item, McpServer):
        yield Start(runner_of(item), item.name)
        if "headersHelper" in item.config:
            helper = Runner(
                HEADERS_HELPER, item.config, item.origin, item.document, item.key, "headersHelper"
            )
            yield Start(helper, item.name)
    elif isinstance(item, SettingsFile):
        yield from map(Start, runners_of(item))
    elif isinstance(item, Plugin):
        yield from _plugin_starts(item, context)
    elif isinstance(item, Agent):
        for name, config, key in agent_servers(item):
            yield Start(Runner("server", config, item.origin, item.document, key), name)
    elif isinstance(item, Marketplace):
        origin = Origin(Scope.STANDALONE, item.root)
        for entry in item.entries:
            if (source := as_mapping(entry.fields.get("source"))).get("source") == "command":
                key = "plugins", entry.position, "source"
                yield Start(Runner(SOURCE_COMMAND, source, origin, item.document, key), entry.name)
    elif isinstance(item, Skill):
        yield from _embedded(item)


def _plugin_starts(plugin: Plugin, context: Context) -> Iterator[Start]:
    names = {(part.path, part.key): part.name for part in plugin.parts}
    for runner in runners_of(plugin):
        yield Start(runner, names[runner.document.path, runner.key])
    origin = Origin(Scope.PLUGIN, plugin.root, plugin.name)
    for values, document, key in plugin_settings(plugin, context):
        for runner in runners_of(SettingsFile(origin, document, values)):
            # A plugin can set no other command.
            if runner.key == ("subagentStatusLine",):
                yield Start(runner._replace(key=(*key, *runner.key)))


def _embedded(skill: Skill) -> Iterator[Start]:
    document, text = skill.document, skill.document.source.text
    # One character is found many times faster than two.
    for mark, pattern in (("!`", INLINE_COMMAND), ("```!", _FENCED_COMMAND)) if "!" in text else ():
        if mark in text:
            for found in islice(re.compile(pattern).finditer(text, document.body_start), MENTIONS):
                runner = Runner(EMBEDDED, {"command": found[1]}, skill.origin, document, (found.start(),))
                yield Start(runner, skill.name, Span(*found.span(1)))


def _called_scripts(start: Start, context: Context) -> Iterator[Start]:
    runner, command = start.runner, start.command
    words = {
        word for rest in re.findall(_RUNS_PACKAGE_SCRIPT, command) for word in re.findall(r"[\w:-]+", rest)
    }
    # A plugin's command starts in the user's project, unless it names the plugin's folder.
    is_at_home = runner.plugin_root and "CLAUDE_PLUGIN_ROOT" in command
    if not words or not (root := runner.plugin_root if is_at_home else runner.project):
        return
    if not words.isdisjoint(("install", "ci", "i")) and "--ignore-scripts" not in words:
        words.update(_ON_INSTALL)

    def is_called(name: str) -> bool:
        return not words.isdisjoint((name, name.removeprefix("pre"), name.removeprefix("post")))

    for below in (*re.findall(_FOLDER_BELOW, command), "."):
        if is_within(path := joined(root, f"{below}/{PACKAGE_FILE}"), root) and context.files.is_file(path):
            yield from _package_scripts(path, is_called, PACKAGE_SCRIPT, runner.origin, context)
            return


def _package_scripts(
    path: str, is_wanted: Callable[[str], bool], kind: str, origin: Origin, context: Context
) -> list[Start]:
    document = context.reader.json(path, "package")
    if not isinstance(document, JsonDocument):
        return []
    scripts = as_mapping(as_mapping(document.value).get("scripts"))
    runners = (
        Runner(kind, scripts, origin, document, ("scripts",), name) for name in scripts if is_wanted(name)
    )
    return [Start(runner, runner.field) for runner in runners if runner.command]
