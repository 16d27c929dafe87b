"""The reading of one skill, under its collection's profile."""

import os
import re
from functools import cached_property
from itertools import chain

from cchealth.analysis.context import Context
from cchealth.analysis.mentioned_components import ComponentMention
from cchealth.analysis.mentions import component_mentions
from cchealth.assessment.nexus.declarations import Declarations
from cchealth.assessment.profile import Profile
from cchealth.assessment.results import ScoredItem
from cchealth.assessment.rubric import ITEM_RULES
from cchealth.files.system import relative
from cchealth.loader.tokens import estimate_tokens
from cchealth.model.components import Skill
from cchealth.quality.answers import Gap
from cchealth.quality.health.evidence import is_danger
from cchealth.quality.reading import ComponentReading, home_of
from cchealth.quality.substance.results import Substance
from cchealth.rules.findings import Finding, Severity
from cchealth.syntax.source import Place


class CollectionMember(ComponentReading):
    def __init__(self, skill: Skill, context: Context, profile: Profile) -> None:
        super().__init__(skill, context)
        self.skill, self.profile = skill, profile
        self.name, self.path, self.home = skill.name, skill.path, home_of(skill)
        self.findings: list[Finding] | None = None
        """Its collection fills these in, for many members at once."""
        self.substance: Substance | None = None
        """Its collection works this out, once."""
        self.items: dict[str, tuple[ScoredItem, list[Gap]]] = {}
        """Its items as last rated. Most hold for as long as its own files do."""

    @cached_property
    def declared(self) -> Declarations:
        return Declarations(self, self.skill.label, self.profile)

    def forget(self) -> None:
        super().forget()
        if self.items:  # It is rated.
            self.__dict__.pop("sorted_body", None)

    def relative(self, path: str) -> str:
        return relative(path, os.path.dirname(self.path))

    def tokens(self, text: str) -> int:
        return estimate_tokens(text, self.context.client.models.characters_per_token)

    def gaps_from_rules(self, remedy: str, share: float) -> list[Gap]:
        """Its findings that call for this remedy, each at the cost of `share`."""
        return [
            Gap(each.problem, Place(each.path, each.line), share, remedy, each.cure, each.edit)
            for each in self.findings or ()
            if each.rule in ITEM_RULES[remedy] and each.severity is not Severity.INFO
        ]

    def dangers(self) -> list[Gap]:
        """The security findings for which `check` gives it an F."""
        return [
            Gap(each.problem, Place(each.path, each.line), 1, "security", each.cure)
            for each in filter(is_danger, self.findings or ())
        ]

    def repairs(self, share: float) -> list[Gap]:
        """Whatever else `check --fix` would repair."""
        return [
            Gap(each.problem, Place(each.path, each.line), share, "repairs", each.cure, each.edit)
            for each in self.findings or ()
            if each.edit and (each.edit.safe or each.severity is not Severity.INFO) and not _is_scored(each)
        ]

    @cached_property
    def named_components(self) -> list[ComponentMention]:
        """The skills, agents and commands that it names, where one can tell whether they exist."""
        return [each for each in component_mentions(self.skill, self.context) if each.target or each.missing]

    @cached_property
    def shared_paths(self) -> dict[str, Place]:
        """The files of shared folders that it names, as written."""
        found = shared_paths(self.page.text, self.profile)
        return {path: self.page.place(offset) for path, offset in found.items()}


def _is_scored(finding: Finding) -> bool:
    """A path in the wrong letter case is found with the other references."""
    rules = (*chain.from_iterable(ITEM_RULES.values()), "missing-file")
    return finding.rule in rules and finding.severity is not Severity.INFO


def shared_paths(text: str, profile: Profile) -> dict[str, int]:
    found: dict[str, int] = {}
    for folder in profile.shared_folders:
        if f"{folder}/" in text:
            for match in re.finditer(re.escape(folder) + r"/[\w./-]{0,200}\.md\b", text):
                found.setdefault(match[0], match.start())
    return found
