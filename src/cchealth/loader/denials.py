"""Deny rules that take something out of what loads: a whole tool, an agent, or an instruction file."""

import os
from collections.abc import Iterator, Sequence

from cchealth.client.value import Client
from cchealth.model.session import Launch
from cchealth.model.settings import Settings, SettingsFile
from cchealth.syntax.path_rules import AnchorFolders, RuleSpot, first_unlifted, path_pattern
from cchealth.syntax.permission_rules import RuleText, split_rule, wildcard_matches
from cchealth.syntax.scalars import as_list, as_mapping
from cchealth.syntax.source import Place


class Denials:
    """Each answer is the place of the rule that denies, or None."""

    def __init__(
        self, files: Sequence[SettingsFile], client: Client, home: str, working: Sequence[str]
    ) -> None:
        """`working` is the launch folder, then the added ones."""
        self.home, self.working, self.aliases = home, tuple(working), client.tools.aliases
        self.rules = [
            (split_rule(text), file, index)
            for file in files
            for index, text in enumerate(as_list(as_mapping(file.values.get("permissions")).get("deny")))
            if isinstance(text, str)
        ]

    def of_tool(self, tool: str) -> Place | None:
        return next((_place(file, index) for rule, file, index in self._on(tool) if rule.is_whole_tool), None)

    def of_agent(self, name: str) -> Place | None:
        """Only its exact name hides an agent."""
        rules = (found for found in self._on("Agent") if found[0].is_whole_tool or found[0].specifier == name)
        return next((_place(file, index) for _, file, index in rules), None)

    def of_reading(self, path: str) -> Place | None:
        found = first_unlifted(
            [each for each in self._on("Read") if self._matches(*each[:2], path)],
            lambda each: RuleSpot(each[1].path, each[2], (each[0].specifier or "").startswith("!")),
            lambda each: self._matches(*each[:2], os.path.dirname(path)),
        )
        return _place(*found[1:]) if found else None

    def _on(self, tool: str) -> Iterator[tuple[RuleText, SettingsFile, int]]:
        for found in self.rules:
            name = self.aliases.get(found[0].tool, found[0].tool)
            if name == tool or (found[0].specifier is None and wildcard_matches(name, tool)):
                yield found

    def _matches(self, rule: RuleText, file: SettingsFile, path: str) -> bool:
        if rule.is_whole_tool:
            return True
        folders = AnchorFolders(self.home, file.rule_folder, self.working)
        pattern = path_pattern((rule.specifier or "").removeprefix("!"), restricts=True)
        # `check` has no home folder.
        return all(pattern.bases(path, folders)) and pattern.matches(path, folders)


def session_denials(launch: Launch, settings: Settings) -> Denials:
    return Denials(
        settings.permission_files, launch.client, launch.machine.home, (launch.project, *launch.add_dirs)
    )


def _place(file: SettingsFile, index: int) -> Place:
    return file.document.place("permissions", "deny", index)
