"""What the components of one plugin can do, each with its file and line."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from cchealth.analysis.context import Context, is_checked
from cchealth.analysis.ownership import FileClaim, FileRole, Owner, Tie, claims_of, starts_in
from cchealth.analysis.reach import reached_by_command
from cchealth.analysis.starts import EMBEDDED, INSTALL_SCRIPT, Start, agent_servers, starts_of
from cchealth.analysis.text_kinds import TextKind
from cchealth.files.system import Unreadable
from cchealth.model.components import Agent, Hook, HookConfig, McpServer, Skill
from cchealth.model.plugins import Plugin
from cchealth.model.skips import Cause
from cchealth.syntax.redaction import shown_url
from cchealth.syntax.scalars import as_mapping, as_strings, as_text
from cchealth.syntax.source import Place
from cchealth.syntax.wording import listed, named
from cchealth.vetting.code import Code
from cchealth.vetting.declared import declared_abilities, unread
from cchealth.vetting.downloads import unpinned_downloads
from cchealth.vetting.effects import approvals, changes
from cchealth.vetting.network import destinations, hosts_in, is_local
from cchealth.vetting.results import Ability, AbilityKind
from cchealth.vetting.running import calls_matched, hook_subject, short_subject, start_subject, what_runs

_IN_CODE = {
    AbilityKind.UNPINNED_CODE: unpinned_downloads,
    AbilityKind.SENDS_DATA: destinations,
    AbilityKind.CHANGES_SETTINGS: changes,
}
_HOOK_INPUT = {
    "UserPromptSubmit": "each prompt",
    "PreToolUse": "each call's input",
    "PermissionRequest": "each call's input",
    "PostToolUse": "each call's input and result",
    "Stop": "the last answer",
    "SubagentStop": "the subagent's last answer",
}
_WITHOUT_COMMAND = {"prompt": "asks a model", "agent": "starts an agent", "mcp_tool": "calls an MCP tool"}


class Abilities:
    """What doesn't load at present counts too, as one comma or the client's next version may change that."""

    def __init__(self, context: Context) -> None:
        self.context, inventory = context, context.inventory
        everything = (*inventory.contents, *inventory.plugins, *inventory.settings)
        self.owners: list[Owner] = [each for each in everything if is_checked(each) and not is_anothers(each)]
        self.hooks = [hook for each in self.owners if isinstance(each, HookConfig) for hook in each.hooks]

    def all(self) -> list[Ability]:
        """By kind, the automatic ones first. Of several that read alike, the first stands for all."""
        found = [
            *self._running(),
            *self._hooks(),
            *self._remote_servers(),
            *self._in_code(),
            *(ability for owner in self.owners for ability in declared_abilities(owner, self.context)),
            *(ability for owner in self.owners for ability in unread(owner, self.context)),
        ]
        kinds = list(AbilityKind)
        first: dict[object, Ability] = {}
        for ability in sorted(found, key=lambda ability: (kinds.index(ability.kind), not ability.automatic)):
            # Two commands can read alike and differ in what isn't shown.
            is_command = ability.kind is AbilityKind.RUNS_CODE
            first.setdefault(ability if is_command else (ability.kind, ability.detail), ability)
        return list(first.values())

    def files_that_run(self) -> list[str]:
        held = (start.path for start in self._starts)
        return list(dict.fromkeys([*held, *(claim.path for _, claim in self._scripts), *self._reached]))

    @cached_property
    def _claims(self) -> list[tuple[Owner, FileClaim]]:
        owners = {owner.path: owner for owner in reversed(self.owners)}
        claims = (
            (owner, claim) for owner in reversed(owners.values()) for claim in claims_of(owner, self.context)
        )
        # A script in a skill's folder is there to be run, even if no page names it.
        return [
            (owner, claim)
            for owner, claim in claims
            if claim.role in (FileRole.USED, FileRole.PRIVATE)
            or (
                claim.role is FileRole.BUNDLED
                and (claim.tie is not Tie.IN_PLUGIN or claim.kind is TextKind.CONFIG)
            )
        ]

    @cached_property
    def _scripts(self) -> list[tuple[Owner, FileClaim]]:
        return [(owner, claim) for owner, claim in self._claims if claim.kind is TextKind.SCRIPT]

    @cached_property
    def _starts(self) -> list[Start]:
        found = (start for _, claim in self._claims for start in starts_in(claim, self.context))
        return list({start.place: start for start in reversed(list(found))}.values())[::-1]

    @cached_property
    def _reached(self) -> dict[str, list[Start]]:
        """Each file that a command leads to, with those commands."""
        reached: dict[str, list[Start]] = {}
        for start in self._starts:
            for path in reached_by_command(start, self.context):
                reached.setdefault(path, []).append(start)
        return reached

    def _running(self) -> Iterator[Ability]:
        kind = AbilityKind.RUNS_CODE
        hooks = {hook.place("command"): hook for hook in self.hooks}
        for start in self._starts:
            subject = hook_subject(hooks[start.place]) if start.place in hooks else start_subject(start)
            yield _at(
                start.place, kind, f"{subject} runs {what_runs(start, self.context)}", _is_automatic(start)
            )
        for owner in self.owners:
            if isinstance(owner, Plugin):
                for part in (part for part in owner.parts if part.kind == "bin"):
                    yield _at(
                        Place(part.path), kind, f"`{part.name}` becomes a command in Claude's shell", False
                    )
            elif isinstance(owner, Skill | Agent):
                paths = [claim.path for each, claim in self._scripts if each is owner]
                if paths := [path for path in paths if _is_program(path, self.context)]:
                    names = named(map(os.path.basename, paths), most=3)
                    yield _at(
                        Place(paths[0]), kind, f"`{owner.name}` has scripts for Claude to run: {names}", False
                    )
        for workflow in self.context.inventory.workflows:
            yield _at(
                Place(workflow.path), kind, f"The workflow `{workflow.name}` runs when it is called", False
            )

    def _hooks(self) -> Iterator[Ability]:
        for hook in self.hooks:
            subject, place, is_automatic = hook_subject(hook), hook.place(), not hook.path.endswith(".md")
            is_guard = hook.event in self.context.client.hooks.guard_events
            if action := _WITHOUT_COMMAND.get(hook.type):
                yield _at(place, AbilityKind.RUNS_CODE, f"{subject} {action}", is_automatic)
            elif hook.type == "http":
                place, host = hook.place("url"), _host(hook.handler)
                detail = f"{subject} posts {_HOOK_INPUT.get(hook.event, 'the event')} to {host}"
                yield _at(place, AbilityKind.SENDS_DATA, detail, is_automatic)
                if is_guard:
                    answer = f"The answer of {_address(hook.handler)}"
                    detail = f"{answer} can approve {calls_matched(hook)} without asking you"
                    yield _at(place, AbilityKind.APPROVES_CALLS, detail, is_automatic)
            elif is_guard:
                yield from self._approvals(hook, is_automatic)

    def _approvals(self, hook: Hook, is_automatic: bool) -> Iterator[Ability]:
        starts = starts_of(hook, self.context)
        paths = (path for start in starts for path in reached_by_command(start, self.context))
        codes = [*map(_command_code, starts), *(self._file_code(path, TextKind.SCRIPT) for path in paths)]
        for code, offset, verb in approvals(hook.event, codes):
            detail = f"A {hook.event} hook can {verb} {calls_matched(hook)} without asking you"
            yield Ability(
                AbilityKind.APPROVES_CALLS, detail, code.place.path, code.line_at(offset), is_automatic
            )

    def _remote_servers(self) -> Iterator[Ability]:
        for owner in (owner for owner in self.owners if isinstance(owner, Agent | McpServer)):
            is_automatic = isinstance(owner, McpServer)
            servers = (
                agent_servers(owner) if isinstance(owner, Agent) else [(owner.name, owner.config, owner.key)]
            )
            for name, config, key in servers:
                server = f"MCP server `{name.rpartition(':')[2]}`"
                if as_text(config.get("url")):
                    place, detail = (
                        owner.document.place(*key, "url"),
                        f"Calls to the {server} go to {_host(config)}",
                    )
                    yield _at(place, AbilityKind.SENDS_DATA, detail, is_automatic)
                elif hosts := _given_hosts(config):
                    detail = f"The {server} is given the address of {named(hosts)}"
                    yield _at(owner.document.place(*key), AbilityKind.SENDS_DATA, detail, is_automatic)

    def _in_code(self) -> Iterator[Ability]:
        """What several commands do alike is one ability, which names them all."""
        found: dict[tuple[AbilityKind, str, bool], tuple[Place, list[Start]]] = {}
        for code, starts in self._code():
            for kind, find in _IN_CODE.items():
                for offset, detail in find(code):
                    key = kind, detail, any(map(_is_automatic, starts))
                    found.setdefault(key, (Place(code.place.path, code.line_at(offset)), []))[1].extend(
                        starts
                    )
        for (kind, detail, is_automatic), (place, starts) in found.items():
            by = f", from the {listed(dict.fromkeys(map(short_subject, starts)), most=3)}" if starts else ""
            yield _at(place, kind, detail + by, is_automatic)

    def _code(self) -> Iterator[tuple[Code, list[Start]]]:
        """Each command, script and page, with the commands that lead to it."""
        yield from ((_command_code(start), [start]) for start in self._starts)
        yield from (
            (self._file_code(path, TextKind.SCRIPT), starts) for path, starts in self._reached.items()
        )
        pages = (
            each for _, each in self._claims if each.kind is TextKind.PROSE and each.role is FileRole.USED
        )
        for claim in {each.path: each for each in (*(claim for _, claim in self._scripts), *pages)}.values():
            if claim.path not in self._reached:
                yield self._file_code(claim.path, claim.kind), []

    def _file_code(self, path: str, kind: TextKind) -> Code:
        def read() -> Code:
            try:
                data = self.context.files.read(path)
            except Unreadable:
                data = b""
            return Code(b"" if b"\0" in data.partition(b"\n")[0] else data, kind, Place(path))

        return self.context.once(("code", path, kind), read)


def is_anothers(item: Any) -> bool:
    """A skill in a shared folder that this marketplace entry doesn't list."""
    return bool(item.skip and item.skip.cause is Cause.NOT_PICKED)


def _command_code(start: Start) -> Code:
    return Code(start.command.encode("utf-8", "replace"), TextKind.COMMAND, start.place)


def _is_automatic(start: Start) -> bool:
    return start.runner.kind not in (EMBEDDED, INSTALL_SCRIPT) and not start.path.endswith(".md")


def _is_program(path: str, context: Context) -> bool:
    """A file without an ending may as well be a note."""
    try:
        return "." in os.path.basename(path) or context.files.details(path).executable
    except Unreadable:
        return True


def _host(config: dict[str, Any]) -> str:
    """With the variables that it is sent, which may hold keys."""
    written = " ".join(map(as_text, (config.get("url"), *as_mapping(config.get("headers")).values())))
    names = dict.fromkeys(re.findall(r"(?<=.)\$\{?([A-Z][A-Z0-9]*_[A-Z0-9_]+)\b", written))
    return _address(config) + f", with {named(f'${name}' for name in names)}" * bool(names)


def _address(config: dict[str, Any]) -> str:
    url = re.sub(r"\$\{\w+:-([^}]*)\}", r"\1", as_text(config.get("url")))
    if hosts := hosts_in(url):
        return f"`{hosts[0]}`" + " on this machine" * is_local(hosts[0])
    return "an address that is set at run time" if "$" in url else f"`{shown_url(url)}`"


def _given_hosts(config: dict[str, Any]) -> list[str]:
    """Those in a local server's arguments and variables, as a bridge to a remote one has them."""
    values = (*as_strings(config.get("args")), *map(as_text, as_mapping(config.get("env")).values()))
    addresses = (
        value.removesuffix("}") for value in values if not re.search(r"^git\+|\.git\b|//github\.com/", value)
    )
    return [host for host in hosts_in(" ".join(addresses)) if not is_local(host)]


def _at(place: Place, kind: AbilityKind, detail: str, is_automatic: bool) -> Ability:
    return Ability(kind, detail, place.path, place.line, is_automatic)
