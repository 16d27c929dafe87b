"""Integration: whether its declared partners, flows and handoffs hold."""

import re
from collections.abc import Iterator

from cchealth.assessment.collection import Collection
from cchealth.assessment.items.integration import DEAD_PARTNER_CURE
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.nexus.declarations import key_of
from cchealth.assessment.nexus.graph import DeclaredPartner
from cchealth.assessment.nexus.markers import INPUT, OPPOSITE, OUTPUT, Flow
from cchealth.assessment.results import LinkState
from cchealth.changes.edit import Edit, Replace
from cchealth.quality.answers import Answer, Credit, Gap
from cchealth.syntax.source import Place, Span
from cchealth.syntax.wording import counted, named

_TASK_TYPES = re.compile(r"\n\s{0,8}(?:- )?[Tt]ask_[Tt]ype: *[\"\[]*([\w-]+(?: *\| *[\w-]+)+)")


def partners(member: CollectionMember, collection: Collection) -> Answer:
    marker = member.profile.markers["partners"]
    declared, facts = member.declared.block("partners"), list[Gap | Credit]()
    place = declared.place if declared else member.page.start
    if not declared:
        cure = f"Add `{marker}:` in a comment after the frontmatter."
        facts.append(Gap(f"`{marker}` is missing.", place, 0, "partners", cure))
    declared_partners = list(collection.graph.partners_of(member))
    for side in (INPUT, OUTPUT):
        own = [partner for partner in declared_partners if partner.side == side]
        if not own and not (side in member.declared.partners and member.declared.partners[side].everyone):
            facts.append(_undeclared(member, collection, side, place))
            continue
        if sound := sum(partner.state in (LinkState.MUTUAL, LinkState.NAMED) for partner in own) or not own:
            text = (
                f"{side}: {sound} of {len(own)} partners hold." if own else f"{side} is open to every skill."
            )
            facts.append(Credit(text, member.declared.partners[side].place))
        for partner in own:
            if partner.state is LinkState.MISSING:
                facts.append(_dead(partner.name, partner, 0.5 / len(own)))
            elif partner.other and partner.state is LinkState.ONE_WAY:
                facts.append(_one_way(member, partner, partner.other, 0.25 / len(own)))
    return Answer(facts)


def _undeclared(member: CollectionMember, collection: Collection, side: str, place: Place) -> Gap:
    if expected := collection.graph.expected_by(member, side):
        cure = f"Write `- {side}: {', '.join(expected[:12])}`: those declare the link from their end."
    else:
        cure = f"List as `- {side}:` whom it {'takes work from' if side == INPUT else 'hands work to'}."
    return Gap(f"It declares no {side} partner.", place, 0.5, "partners", cure)


def _dead(name: str, at: DeclaredPartner | Flow, share: float) -> Gap:
    return Gap(f"No skill is named `{name}`.", at.place, share, "dead-partners", DEAD_PARTNER_CURE)


def _one_way(
    member: CollectionMember, partner: DeclaredPartner, other: CollectionMember, share: float
) -> Gap:
    """The edit is made only where the partner's own flows or handoffs already count on this skill."""
    side = OPPOSITE[partner.side]
    text = f"It is missing from the {side} partners of `{other.short_name}`."
    back = other.declared.partners.get(side)
    name = member.short_name
    if partner.name.istitle() and name.islower():
        name = name.title()
    if back and other.declared.works_with(member.declared, side):
        step = Replace(other.path, Span(back.end, back.end), back.joint + name)
        cure = f"Add `{name}` there: that skill's own flows or handoffs already name it."
        edit = Edit("Declare the partner", (step,))
        return Gap(text, partner.place, share, "one-way", cure, edit, back.place)
    cure = f"Where the handoff is real, add `{name}` there. Where it isn't, remove the link from this skill."
    return Gap(text, partner.place, share, "one-way", cure, None, back.place if back else other.page.top)


def collaboration(member: CollectionMember, collection: Collection) -> Answer:
    marker = member.profile.markers["collaboration"]
    page = member.page
    if not member.declared.flows:
        prose = page.filled("collaborat")
        cure = f"Under `{marker}:`, write each flow as `- Sender -> Receiver: what passes`."
        if prose:
            text = f"Its flows are only described in prose, not declared in `{marker}`."
            return Answer([Gap(text, page.place(prose.start), 0.5, "flows", cure)])
        return Answer([Gap("It declares no flow.", page.top, 1, "flows", cure)])
    flows = list({tuple(flow.names): flow for flow in member.declared.flows}.values())
    gaps = [gap for flow in flows for gap in _unowned(flow, member, collection, 1 / len(flows))]
    owned = len(flows) - len({gap.place for gap in gaps})
    return Answer(
        [*gaps, Credit(f"It has {counted(owned, 'flow')} with an owner.", flows[0].place)] if owned else gaps
    )


def _unowned(flow: Flow, member: CollectionMember, collection: Collection, share: float) -> Iterator[Gap]:
    """A lower-case word in a flow is a thing, such as `report`, unless it is declared as a partner."""
    partner_keys = {key for keys in member.declared.partner_keys.values() for key in keys}
    names = [name for name in flow.names if name[0].isupper() or key_of(name) in partner_keys]
    if dead := [name for name in names if not collection.graph.knows(name)]:
        yield from (_dead(name, flow, share / len(dead)) for name in dead)
    elif not any(map(collection.graph.named, flow.names)):
        text = f"The flow at line {flow.place.line} names no skill."
        yield Gap(text, flow.place, share, "flows", "Name the skill at each end.")


def handoffs(member: CollectionMember, collection: Collection) -> Answer:
    joint = member.profile.markers["handoff"]
    facts: list[Gap | Credit] = []
    for side, word, verb in ((INPUT, "inbound", "receives"), (OUTPUT, "outbound", "sends")):
        if place := member.declared.handoff_at(side):
            facts.append(Credit(f"It says what it {verb}.", place))
            continue
        declared = member.declared.partners[side].names if side in member.declared.partners else []
        partner = next(iter(declared or collection.graph.expected_by(member, side)), "Partner")
        ends = (partner, member.short_name) if side == INPUT else (member.short_name, partner)
        name = joint.join(end.upper().replace("-", "_") for end in ends)
        cure = f"Say what it {verb}, as `{verb.title()}:` or in handoffs such as `{name}`."
        at = member.page.section_or_top("collaborat")
        facts.append(Gap(f"It has no {word} handoff.", at, 0.5, "handoffs", cure))
    return Answer(facts)


def autorun(member: CollectionMember, collection: Collection) -> Answer:
    roles = {
        "autorun_input": "Say what it reads from `{}`.",
        "autorun_output": "Give the `{}` that it returns.",
    }
    wanted = {
        member.profile.markers[role]: cure for role, cure in roles.items() if role in member.profile.markers
    }
    facts = [_marker(member, marker, 1 / len(wanted), "autorun", cure) for marker, cure in wanted.items()]
    if types := _TASK_TYPES.search(member.page.text):
        rest = (member.page.text[: types.start()] + member.page.text[types.end() :]).lower()
        names = [name.strip() for name in types[1].split("|")]
        if absent := [n for n in names if not all(word in rest for word in re.split("[_-]", n.lower()))]:
            text = f"Nothing says how to do the task type {named(absent)}."
            cure = "Give each its steps, or take it off the list."
            facts.append(Gap(text, member.page.place(types.start(1)), 1 / 3, "task-types", cure))
    return Answer(facts)


def hub(member: CollectionMember, collection: Collection) -> Answer:
    marker = member.profile.markers["hub"]
    return Answer([_marker(member, marker, 1, "hub", "Say that it returns its results as `{}`.")])


def _marker(member: CollectionMember, marker: str, share: float, remedy: str, cure: str) -> Gap | Credit:
    if place := member.declared.states(marker):
        return Credit(f"It defines `{marker}`.", place)
    at = member.page.section_or_top(remedy)
    return Gap(f"It doesn't define `{marker}`.", at, share, remedy, cure.format(marker))
