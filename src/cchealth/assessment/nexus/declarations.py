"""What one skill declares: its partners, flows and handoffs."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from itertools import accumulate

from cchealth.analysis.page import Page
from cchealth.assessment.nexus import markers
from cchealth.assessment.nexus.markers import INPUT, OUTPUT, Block, Flow, Partners
from cchealth.assessment.profile import Profile
from cchealth.quality.reading import ComponentReading
from cchealth.syntax.source import Place

_RECEIVES_OR_SENDS = {
    INPUT: ("Receives", "Inbound", "INBOUND", "Receive from", "Input Partners"),
    OUTPUT: ("Sends", "Outbound", "OUTBOUND", "Send to", "Output Partners"),
}
_TO_OR_FROM = re.compile(
    r"\n(?:#{2,5} |\*\*)(?:Handoff )?(?:([Ff]rom)|[Tt]o) [A-Z][\w-]{1,40}(?: \(|[:*]|\r?\n)"
)
_PROJECT_TYPE = re.compile(r"\([^()]*\)|(\w[\w-]*)")
_TABLE_FLOW = re.compile(r"\n\|[ `*]*([\w/ -]{1,80}?)[ `*]*(?:→|->)[ `*]*([\w/ -]{1,80}?)[ `*]*\|[^\n]{8}")


@lru_cache(maxsize=1 << 16)
def key_of(name: str) -> str:
    """A name as partners compare it: `Code Review`, `code-review` and `CODE_REVIEW` are one."""
    return name.rpartition(":")[2].lower().replace("_", "-").replace(" ", "-")


class Declarations:
    def __init__(self, reading: ComponentReading, label: str | None, profile: Profile) -> None:
        self.page, self.references, self.profile = reading.page, reading.references, profile
        self.keys = {key_of(name) for name in (reading.component.name, label) if name}
        """The names by which others may declare it."""

    def states(self, marker: str) -> Place | None:
        """In its own text, or in a reference that it reaches."""
        if place := self.page.states(marker):
            return place
        for path, text in self.references():
            if marker in text and (place := Page.of(path, text).states(marker)):
                return place
        return None

    def block(self, role: str) -> Block | None:
        marker = self.profile.markers.get(role)
        return markers.block(self.page, marker) if marker else None

    @cached_property
    def partners(self) -> dict[str, Partners]:
        declared = self.block("partners")
        return markers.partners(self.page, declared) if declared else {}

    @cached_property
    def partner_keys(self) -> dict[str, set[str]]:
        return {side: set(map(key_of, declared.names)) for side, declared in self.partners.items()}

    @property
    def project_types(self) -> set[str]:
        """The kinds of project that the hub routes to it: `SaaS(H) CLI(M)` gives `saas` and `cli`."""
        declared = self.block("affinity")
        text = " ".join(line.text for line in declared.entries) if declared else ""
        return set(_PROJECT_TYPE.findall(text.lower())) - {""}

    @cached_property
    def flows(self) -> list[Flow]:
        declared = self.block("collaboration")
        return markers.flows(self.page, declared) if declared else []

    @cached_property
    def handoffs(self) -> dict[str, dict[str, int]]:
        """By side, the handoff names in its text that it sends or receives, with their offsets."""
        return self.own_handoffs(self.page.text)

    def own_handoffs(self, text: str) -> dict[str, dict[str, int]]:
        joint = self.profile.markers.get("handoff")
        found: dict[str, dict[str, int]] = {INPUT: {}, OUTPUT: {}}
        for name, offset in markers.handoffs(text, joint).items() if joint else ():
            source, _, target = name.partition(joint or "")
            if key_of(source) in self.keys:
                found[OUTPUT][name] = offset
            elif any(f"{key_of(target)}-".startswith(f"{key}-") for key in self.keys):
                found[INPUT][name] = offset
        return found

    def handoff_at(self, side: str) -> Place | None:
        """Where it says what it receives or sends: a named handoff, a table row or a labelled list."""
        names = (*self.handoffs[side], *_RECEIVES_OR_SENDS[side])
        if place := next(filter(None, map(self.page.states, names)), None):
            return place
        for label in _TO_OR_FROM.finditer(self.page.text):
            if bool(label[1]) == (side == INPUT) and (place := self.page.states(label[0].strip())):
                return place
        for row in _TABLE_FLOW.finditer(self.page.text):
            if key_of(row[2 if side == INPUT else 1]) in self.keys:
                return self.page.place(row.start() + 1)
        for path, text in self.references():
            for name in self.own_handoffs(text)[side]:
                if place := Page.of(path, text).states(name):
                    return place
        return None

    def works_with(self, other: Declarations, side: str) -> bool:
        """Whether a flow or a handoff of its own has `other` on that side."""
        return not other.keys.isdisjoint(self._counterparts[side])

    @cached_property
    def _counterparts(self) -> dict[str, set[str]]:
        steps = [(key_of(sender), key_of(receiver)) for flow in self.flows for sender, receiver in flow.steps]
        joint = self.profile.markers.get("handoff", " ")
        found = {
            INPUT: {sender for sender, receiver in steps if receiver in self.keys},
            OUTPUT: {receiver for sender, receiver in steps if sender in self.keys},
        }
        found[INPUT] |= {key_of(name.partition(joint)[0]) for name in self.handoffs[INPUT]}
        for name in self.handoffs[OUTPUT]:
            # Any suffix may follow the receiver's name.
            found[OUTPUT].update(accumulate(key_of(name.partition(joint)[2]).split("-"), "{}-{}".format))
        return found
