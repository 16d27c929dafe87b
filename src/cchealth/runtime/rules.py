"""Permission rules as written, which of them the client drops, and an index to find them by."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from cchealth.client.value import Client
from cchealth.model.settings import SettingsFile
from cchealth.syntax.path_rules import PathPattern, path_pattern
from cchealth.syntax.permission_rules import (
    CommandPattern,
    command_pattern,
    single_spaced,
    split_rule,
    wildcard_matches,
)
from cchealth.syntax.scalars import as_list, as_mapping
from cchealth.syntax.source import KeyPath, Place

EFFECTS = ("deny", "ask", "allow")
"""In the order in which they win."""


class PermissionRule(NamedTuple):
    text: str
    effect: str
    tool: str
    """Under its present name."""
    specifier: str | None
    """None for the whole tool, also where it is written `Tool(*)`."""
    file: SettingsFile
    position: int

    @property
    def key(self) -> KeyPath:
        return "permissions", self.effect, self.position

    @property
    def identity(self) -> tuple[str, str, int]:
        return self.file.path, self.effect, self.position

    @property
    def place(self) -> Place:
        return self.file.document.place(*self.key)

    @property
    def command(self) -> CommandPattern:
        return command_pattern(self.specifier or "*")

    @property
    def exact_command(self) -> str | None:
        """The command that it names in full. `git push:*` does so too, and `git push *` doesn't."""
        if self.command.is_exact:
            return self.specifier
        return self.command.bare if (self.specifier or "").endswith(":*") else None

    @property
    def is_exception(self) -> bool:
        """`Read(!path)` takes a path out of the rules before it in its list."""
        return self.tool in ("Read", "Edit") and (self.specifier or "").startswith("!")

    @property
    def path(self) -> PathPattern:
        return path_pattern((self.specifier or "").removeprefix("!"), restricts=self.effect != "allow")

    def names(self, tool: str) -> bool:
        """Whether its tool is this one: by name, by a wildcard, or as the tool's server."""
        if "*" in self.tool:
            return wildcard_matches(self.tool, tool)
        is_server = self.tool.startswith("mcp__") and self.tool.count("__") == 1
        return self.tool == tool or (is_server and tool.startswith(self.tool + "__"))


class RuleFlaw(NamedTuple):
    problem: str
    cure: str
    mended: str | None = None


def rules_of(file: SettingsFile, client: Client) -> Iterator[PermissionRule]:
    """Those that the client keeps."""
    permissions = as_mapping(file.values.get("permissions"))
    for effect in EFFECTS:
        for index, text in enumerate(as_list(permissions.get(effect))):
            if isinstance(text, str) and not malformation(text, effect, client):
                written = split_rule(text)
                tool = client.tools.aliases.get(written.tool, written.tool)
                specifier = None if written.is_whole_tool else written.specifier
                yield PermissionRule(text, effect, tool, specifier, file, index)


def malformation(text: str, effect: str, client: Client) -> RuleFlaw | None:
    """Why the client drops this rule, if it does."""
    name, specifier = split_rule(text)
    if effect == "allow" and "*" in name and not re.match(r"mcp__[^*]+__", name):
        if "/" in name or "." in name:
            return RuleFlaw("is a path with no tool", "Put it in `Read(…)` or `Edit(…)`.")
        return RuleFlaw("has a wildcard for the tool", "Name each tool, or one server as `mcp__server__*`.")
    if specifier is None:
        is_open = "(" in text
        return RuleFlaw("doesn't end at a closing bracket", "Write `Tool(specifier)`.") if is_open else None
    if not specifier:
        return RuleFlaw("has empty brackets", "Fill them in, or remove them to mean every use.")
    if name.startswith("mcp__") and specifier != "*" and (effect == "allow" or ":" not in specifier):
        return RuleFlaw("gives an MCP tool a specifier", "Remove the brackets.")
    if name == "WebFetch" and specifier != "*" and not re.match(r"\w+:(?!//)", specifier):
        host = re.fullmatch(r"(?:https?://)?([\w*.-]+)/?\**", specifier)
        mended = host and f"WebFetch(domain:{host[1]})"
        return RuleFlaw("names no `domain:`", "Write `WebFetch(domain:host)`.", mended)
    if name == "WebSearch" and specifier != "*" and ("*" in specifier or "?" in specifier):
        return RuleFlaw("gives `WebSearch` a wildcard", "Write `WebSearch` alone.")
    if name == "Bash" and specifier == ":*":
        return RuleFlaw("has no command before `:*`", "Name a command, or write `Bash` alone.")
    if (
        name in client.tools.path_tools
        and specifier.endswith(":*")
        and not specifier.startswith("file_path:")
    ):
        return RuleFlaw("uses `:*`, which is only for commands", "Use `*` or `**` in a path.")
    return None


def runs_anything(rule: PermissionRule, client: Client) -> bool:
    """Whether it matches a command that runs whatever code it is given, such as `python3 -c …`."""
    if rule.tool != "Bash" or rule.command.is_exact:
        return False
    program, *rest = rule.command.pieces[0].split() or [""]
    if program in client.programs.script_runners:
        return rest in ([], ["run"])
    return not program or (program in client.programs.interpreters and rest in ([], ["-c"], ["-e"], ["-m"]))


class RuleIndex:
    """Finds the few rules that could match, so that a long list costs little a call."""

    def __init__(self, rules: Iterable[PermissionRule]) -> None:
        self.all = list(rules)
        self._whole: dict[tuple[str, str], list[PermissionRule]] = {}
        self._unspecified = [rule for rule in self.all if rule.specifier is None]
        self._with_colon = [
            rule for rule in self.all if rule.effect != "allow" and re.match(r"\w+ *:", rule.specifier or "")
        ]
        commands = (rule for rule in reversed(self.all) if rule.tool == "Bash")
        self._exact = {(rule.effect, rule.exact_command): rule for rule in commands}
        self._starts = cache(self._find_starts)
        self._by_word: dict[tuple[str, str, str | None], list[PermissionRule]] = {}
        for rule in self.all:
            if rule.specifier is not None:
                self._by_word.setdefault((rule.effect, rule.tool, _word(rule)), []).append(rule)

    def whole(self, effect: str, tool: str) -> PermissionRule | None:
        """A rule for every use of the tool."""
        return next(iter(self.for_whole_tools(effect, tool)), None)

    def for_whole_tools(self, effect: str, tool: str) -> list[PermissionRule]:
        if (effect, tool) not in self._whole:
            rules = [rule for rule in self._unspecified if rule.effect == effect and rule.names(tool)]
            self._whole[effect, tool] = rules
        return self._whole[effect, tool]

    def on_field(self, field: str) -> list[PermissionRule]:
        """Deny and ask rules of the form `Tool(field:value)`."""
        return [rule for rule in self._with_colon if (rule.specifier or "").startswith(field + ":")]

    def candidates(self, effect: str, tool: str, words: Iterable[str] = ()) -> list[PermissionRule]:
        """The rules with a specifier, given a command's first word or a path's names in lower case."""
        keys = (*dict.fromkeys(words), None)
        return [rule for word in keys for rule in self.by_word(effect, tool, word)]

    def for_command(self, effect: str, spellings: Iterable[str]) -> PermissionRule | None:
        for text in spellings:
            spaced = single_spaced(text)
            for start, rule in self._starts(effect, spaced.partition(" ")[0]):
                if spaced.startswith(start) and rule.command.matches(text):
                    return rule
        return None

    def for_exact_command(self, effect: str, spellings: Iterable[str]) -> PermissionRule | None:
        return next(filter(None, (self._exact.get((effect, text)) for text in spellings)), None)

    def _find_starts(self, effect: str, program: str) -> list[tuple[str, PermissionRule]]:
        rules = self.candidates(effect, "Bash", [program])
        return [(single_spaced(rule.command.pieces[0]).rstrip(), rule) for rule in rules]

    def by_word(self, effect: str, tool: str, word: str | None) -> list[PermissionRule]:
        return self._by_word.get((effect, tool, word), [])


def _word(rule: PermissionRule) -> str | None:
    """A word that whatever the rule matches must have."""
    if rule.tool == "Bash":
        return rule.command.program
    return next(reversed(rule.path.plain_names), None) if rule.tool in ("Read", "Edit") else None
