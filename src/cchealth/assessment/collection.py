"""Skills that belong together, and what they share: a template and common files."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from cchealth.analysis.context import Context, RuleOptions
from cchealth.analysis.page import Page
from cchealth.analysis.references import MOST_HOPS, text_of
from cchealth.assessment.member import CollectionMember, shared_paths
from cchealth.assessment.nexus.graph import PartnerGraph
from cchealth.assessment.profile import Profile, detected_profile
from cchealth.assessment.rubric import ITEM_RULES
from cchealth.assessment.timeline import Timeline
from cchealth.files.system import FileSystem, is_within, joined, lineage
from cchealth.llm.collisions import Collision, CollisionEntry
from cchealth.llm.questions import Verdict
from cchealth.loader.reader import Reader
from cchealth.loader.survey import Target
from cchealth.loader.targets import load_target
from cchealth.model import plugins
from cchealth.quality.collisions import find_collisions
from cchealth.quality.health.evidence import CAPPING_RULES
from cchealth.quality.reading import home_of
from cchealth.quality.substance.questions import as_judged
from cchealth.quality.substance.results import Substance
from cchealth.quality.substance.templates import Sharing, Templates
from cchealth.quality.substance.weigh import weigh
from cchealth.rules.engine import run_rules
from cchealth.rules.findings import Finding
from cchealth.rules.registry import Rule, all_rules
from cchealth.security.review import forget_reviews
from cchealth.syntax.frontmatter import Document

_BOILERPLATE_SHARE = 0.8
_BOILERPLATE_SAMPLE = 50
_FEWEST_TO_SHARE = 3
_WORD = re.compile(r"[\w-]+")


class CollectionSetup(NamedTuple):
    """What stays the same while a collection's files change."""

    target: Target
    neighbours: Mapping[str, plugins.Entry]
    options: RuleOptions
    timeline: Timeline
    verdicts: dict[str, dict[str, Verdict]]
    """A model's verdicts, by a member's `home` and then by topic."""
    templates: Callable[[], Templates]
    """The lines that skills share, across all the collections of the run."""


class Collection:
    def __init__(
        self,
        setup: CollectionSetup,
        reader: Reader,
        profile: Profile | None,
        earlier: Collection | None = None,
        changed: Iterable[str] = (),
    ) -> None:
        """No `profile` means detect it. `earlier` members are kept, unless a `changed` path is theirs."""
        self.setup, self.reader, self.files = setup, reader, reader.files
        self.key, self.root, self.timeline = setup.target[:2], setup.target.root, setup.timeline
        self.inventory = load_target(self.reader, setup.target)
        self.context = Context(self.reader, self.inventory, setup.options, setup.neighbours)
        skills = {home_of(skill): skill for skill in self.inventory.skills if skill.kind == "skill"}
        self.profile = profile or detected_profile(_body_once(skill.document) for skill in skills.values())
        self._earlier = earlier
        stale = {folder for path in changed for folder in lineage(path)}
        kept = earlier.members if earlier else {}
        self.members: dict[str, CollectionMember] = {
            home: kept[home]
            if home in kept and stale.isdisjoint(map(self.files.real, (home, skill.path)))
            else CollectionMember(skill, self.context, self.profile)
            for home, skill in skills.items()
        }
        self._shared: dict[str, str | None] = {}
        self._pages: dict[str, Page] = {}
        self._onward: dict[str, list[str]] = {}

    def changed(self, files: FileSystem, paths: Iterable[str]) -> Collection:
        return Collection(self.setup, self.reader.over(files), self.profile, self, paths)

    def inspect(self, members: Sequence[CollectionMember]) -> None:
        """Give members the findings that bear on their score."""
        if waiting := [member for member in members if member.findings is None]:
            found = self.check(waiting, _scored_rules())
            for member in waiting:
                member.findings = found[member.home]
            if len(waiting) > 1:
                forget_reviews(self.context)

    def check(
        self, members: Sequence[CollectionMember], rules: Iterable[Rule] | None = None
    ) -> dict[str, list[Finding]]:
        """By member; by default under every rule."""
        homes = {member.path: member.home for member in members}
        found: dict[str, list[Finding]] = {member.home: [] for member in members}
        for finding in run_rules(self.context, lambda subject: subject.path in homes, rules):
            found[homes[finding.subject]].append(finding)
        return found

    def substance(self, member: CollectionMember) -> Substance:
        if member.substance is None:
            body = member.sorted_body
            # Where a profile makes every skill state the same duties, shared lines and headings are no fault.
            is_prescribed = any(map(self.profile.has, ("capabilities", "hub", "log", "journal")))
            sharing = Sharing() if is_prescribed else self.setup.templates().sharing(body)
            offline = weigh(body, sharing, chooses_headings=not (is_prescribed or self.profile.sections))
            member.substance = as_judged(offline, self.setup.verdicts.get(member.home, {}))
        return member.substance

    @cached_property
    def graph(self) -> PartnerGraph:
        return PartnerGraph(self.members.values(), self.context, self.profile)

    def shared(self, relative: str, member: CollectionMember | None = None) -> str | None:
        """The real path of a shared file: through a link in the skill's folder, or in a folder above."""
        if member and (own := self._file_in(member.home, relative)):
            return own
        if relative not in self._shared:
            found = (self._file_in(folder, relative) for folder in self.tops)
            self._shared[relative] = next(filter(None, found), None)
        return self._shared[relative]

    def _file_in(self, folder: str, relative: str) -> str | None:
        if relative.partition("/")[0] not in self.files.entries(folder):
            return None
        return self.files.real(path) if self.files.is_file(path := joined(folder, relative)) else None

    @cached_property
    def tops(self) -> list[str]:
        """The folders that may hold shared files, nearest first."""
        first = next(iter(self.members), self.root)
        above = dict.fromkeys((*lineage(os.path.dirname(first)), *lineage(self.root)))
        return [folder for folder in above if is_within(folder, self.files.boundary or self.root)]

    def page(self, path: str) -> Page:
        if path not in self._pages:
            self._pages[path] = Page.of(path, text_of(self.files, path))
        return self._pages[path]

    def shared_page(self, role: str) -> Page | None:
        path = role in self.profile.files and self.shared(self.profile.files[role])
        return self.page(path) if path else None

    def shared_reach(self, member: CollectionMember) -> set[str]:
        """The real paths of the shared files that it leads to."""
        reached = level = {path for name in member.shared_paths if (path := self.shared(name, member))}
        for _ in range(MOST_HOPS - 1):
            level = {path for source in level for path in self._leads_on(source)} - reached
            reached = reached | level
        return reached

    def _leads_on(self, path: str) -> list[str]:
        if path not in self._onward:
            names = shared_paths(self.page(path).text, self.profile)
            self._onward[path] = list(filter(None, map(self.shared, names)))
        return self._onward[path]

    @cached_property
    def overlaps(self) -> dict[str, list[tuple[CollectionMember, Collision]]]:
        members = list(self.members.values())
        if self._earlier and self._earlier._entries == self._entries:
            return self._earlier.overlaps
        found: dict[str, list[tuple[CollectionMember, Collision]]] = {}
        for collision in find_collisions(self._entries).collisions:
            first, second = (members[position] for position in collision.positions or ())
            found.setdefault(first.home, []).append((second, collision))
            found.setdefault(second.home, []).append((first, collision))
        return found

    @cached_property
    def _entries(self) -> list[CollisionEntry]:
        """A skill that only a person starts competes for no request."""
        skills = (member.skill for member in self.members.values())
        return [
            CollisionEntry(s.name, s.origin.plugin, "" if s.manual_only else s.description) for s in skills
        ]

    @cached_property
    def boilerplate(self) -> set[str]:
        """The lines that 80% of the skills share, going by an even sample of a large collection."""
        members = list(self.members.values())
        sample = members[:: max(1, len(members) // _BOILERPLATE_SAMPLE)]
        counts = Counter(line for member in sample for line in set(anonymous_lines(member)))
        least = max(len(sample) * _BOILERPLATE_SHARE, _FEWEST_TO_SHARE)
        return {line for line, count in counts.items() if count >= least and _WORD.search(line.strip("-`|"))}


def _body_once(document: Document) -> str:
    body = document.body
    document.forget()
    return body


def anonymous_lines(member: CollectionMember) -> list[str]:
    """Its lines without its own name, so that copies of one section compare equal."""
    body = member.skill.document.body
    for name in {member.short_name, member.short_name.title(), member.short_name.lower()}:
        body = body.replace(name, "")
    return list(filter(None, body.splitlines()))


@cache
def _scored_rules() -> list[Rule]:
    names = CAPPING_RULES.union(*ITEM_RULES.values())
    return [rule for rule in all_rules().values() if rule.name in names or rule.fixes]
