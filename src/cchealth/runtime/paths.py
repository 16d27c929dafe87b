"""Reading and changing files: path rules, the working folders and the protected paths."""

import os
import re
from itertools import pairwise, takewhile

from cchealth.files.system import is_within
from cchealth.runtime.policy import Policy
from cchealth.runtime.rules import PermissionRule, RuleIndex
from cchealth.runtime.rulings import Decision, Ruling, by_rule
from cchealth.syntax.path_rules import Anchor, RuleSpot, first_unlifted, is_plain

_CLIENTS_OWN = Ruling(Decision.UNKNOWN, "The client approves some of its own files here, such as memory.")


class PathRules:
    """A link has two paths. A deny or ask rule holds if it matches either, and an allow only for both."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._through_links = [
            (rule, *link)
            for rule in policy.rules.all
            if rule.tool in ("Read", "Edit") and rule.effect != "allow" and (link := self._link_in(rule))
        ]

    def read(self, path: str, tool: str = "Read") -> Ruling:
        if rule := self.restriction("deny", "Read", path) or self.restriction("ask", "Read", path):
            return by_rule(rule)
        if self.is_inside(path):
            return Ruling(Decision.ALLOW, "Reading inside the working folders needs no approval.")
        if rule := self.policy.rules.whole("allow", tool) or self.approval("Read", path):
            return by_rule(rule)
        if (rule := self.approval("Edit", path)) and self.edit(path).decision is Decision.ALLOW:
            return by_rule(rule, "changing it, and so reading it too")
        if self._is_clients_own(path):
            return _CLIENTS_OWN
        if self.policy.mode.name == "auto":
            return Ruling(Decision.ALLOW, "Auto mode approves reading.")
        return Ruling(Decision.ASK, "It is outside the working folders, and no rule allows reading it.")

    def edit(self, path: str, tool: str = "Edit") -> Ruling:
        if rule := self.restriction("deny", "Edit", path) or self.restriction("ask", "Edit", path):
            return by_rule(rule)
        if self._is_clients_own(path):
            return _CLIENTS_OWN
        if protection := self.protection(path):
            return protection
        if self.policy.mode.name == "plan":
            return Ruling(Decision.ASK, "Plan mode asks before any change to a file.")
        if rule := self.policy.rules.whole("allow", tool) or self.approval("Edit", path):
            return by_rule(rule)
        if not self.policy.accepts_edits:
            return Ruling(Decision.ASK, "No rule allows changing this file.")
        if self.is_inside(path):
            return Ruling(Decision.ALLOW, f"`{self.policy.mode.name}` approves edits in the working folders.")
        return Ruling(Decision.ASK, "It is outside the working folders, and no rule allows changing it.")

    def is_inside(self, path: str) -> bool:
        working = self.policy.working
        return all(any(is_within(one, folder) for folder in working) for one in self.spellings(path))

    def spellings(self, path: str) -> tuple[str, ...]:
        real = self.policy.files.real(path)
        return (path,) if real == path else (path, real)

    def restriction(self, effect: str, tool: str, path: str) -> PermissionRule | None:
        for one in self.spellings(path):
            if rule := self.matching(self.policy.rules, effect, tool, one):
                return rule
            for rule, link, target in self._through_links:
                linked = link + one[len(target) :]
                if (
                    (rule.effect, rule.tool) == (effect, tool)
                    and is_within(one, target)
                    and self._fits(rule, linked)
                ):
                    return rule
        return None

    def approval(self, tool: str, path: str) -> PermissionRule | None:
        rules = [self.matching(self.policy.rules, "allow", tool, one) for one in self.spellings(path)]
        return rules[-1] if all(rules) else None

    def matching(self, index: RuleIndex, effect: str, tool: str, path: str) -> PermissionRule | None:
        rules = [
            rule
            for rule in index.candidates(effect, tool, path.lower().split(os.sep))
            if self._fits(rule, path)
        ]
        return first_unlifted(rules, _spot, lambda rule: self._fits(rule, os.path.dirname(path)))

    def protection(self, path: str) -> Ruling | None:
        facts = self.policy.client.permissions
        for one in self.spellings(path):
            names = one.lower().split(os.sep)
            for name, pair in ((first, f"{first}/{second}") for first, second in pairwise([*names, ""])):
                folder = next((part for part in (name, pair) if part in facts.protected_folders), None)
                if folder and pair not in facts.unprotected_folders:
                    return _protected(f"`{folder}` is a protected folder")
            if names[-1] in facts.protected_files:
                return _protected(f"`{names[-1]}` is a protected file")
            if re.search(facts.ambiguous_name, names[-1]):
                return _protected("On Windows this name could stand for another")
        return None

    def _is_clients_own(self, path: str) -> bool:
        config, facts = self.policy.session.launch.machine.config, self.policy.client.permissions
        return any(is_within(path, os.path.join(config, name)) for name in facts.session_folders)

    def _fits(self, rule: PermissionRule, path: str) -> bool:
        return rule.path.matches(path, self.policy.folders(rule.file))

    def _link_in(self, rule: PermissionRule) -> tuple[str, str] | None:
        """A rule that names a link also holds at the link's target."""
        if rule.specifier is None or rule.is_exception or rule.path.anchor is Anchor.WORKING:
            return None
        names = takewhile(is_plain, rule.specifier.removeprefix(rule.path.anchor).split("/"))
        base = rule.path.bases(self.policy.project, self.policy.folders(rule.file))[0]
        link = os.path.join(base, *filter(None, names))
        target = self.policy.files.real(link)
        return (link, target) if target != os.path.normpath(link) else None


def _protected(why: str) -> Ruling:
    return Ruling(Decision.ASK, f"{why}, so no allow rule approves a change.", protected=True)


def _spot(rule: PermissionRule) -> RuleSpot:
    return RuleSpot(rule.file.path, rule.position, rule.is_exception)
