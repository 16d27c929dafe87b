"""The skills one by one, §4a Body size and §4b After compaction."""

from collections.abc import Iterator

from cchealth.client.constants import DOCS
from cchealth.environment.facts import Facts
from cchealth.environment.report import AREA_TITLES, Area, Status
from cchealth.environment.scan import Body, Preload, SkillRow
from cchealth.environment.tokens import Tokens
from cchealth.loader.listing import full_text
from cchealth.model.components import Skill, Workflow
from cchealth.model.session import Listed
from cchealth.syntax.scalars import as_tools, code_units
from cchealth.syntax.source import line_count
from cchealth.syntax.wording import counted

_MANY_BODIES = 3


def skill_rows(facts: Facts) -> list[SkillRow]:
    return [_row(facts, entry, entry.skill) for entry in facts.session.listing.entries if entry.skill]


def bodies(facts: Facts) -> tuple[Body, ...]:
    rows = (_body(facts, skill) for skill in facts.found.skills if not skill.skip)
    return tuple(sorted(rows, key=lambda body: -(body.tokens.tokens or 0)))


def preloads(facts: Facts) -> Iterator[Preload]:
    skills = {skill.name: skill for skill in facts.found.skills if not skill.skip and not skill.manual_only}
    for agent in facts.found.agents:
        if not agent.skip and (names := as_tools(agent.document.fields.get("skills"))):
            named = (skills.get(f"{agent.origin.plugin}:{name}") or skills.get(name) for name in names)
            loaded = {skill.name: facts.estimate(skill.document.body) for skill in named if skill}
            yield Preload(agent.name, agent.path, tuple(loaded), Tokens(sum(loaded.values())))


def size_area(facts: Facts, rows: tuple[Body, ...]) -> Area:
    over = f"over {facts.client.context.skill_lines} lines"
    long = sorted((body for body in rows if body.over_line_limit), key=lambda body: -body.lines)
    status, summary = Status.of(critical=len(long) >= _MANY_BODIES, attention=long), f"No SKILL.md {over}"
    if long:
        summary = f"{counted(len(long), 'skill')} {over}; `{long[0].name}` has {long[0].lines:,}"
    threshold = f"Attention at 1 or 2 files {over}; critical at {_MANY_BODIES} or more."
    return Area("4a", AREA_TITLES["4a"], status, summary, (), threshold, DOCS + "skills#add-supporting-files")


def compaction_area(facts: Facts, rows: tuple[Body, ...]) -> Area:
    each, in_all = facts.client.context.compacted_skill_tokens, facts.client.context.compacted_skills_tokens
    sizes = [body.tokens.tokens or 0 for body in rows if body.cut_after_compaction]
    status = Status.of(critical=len(sizes) >= _MANY_BODIES and sum(sizes) > in_all, attention=sizes)
    summary = f"No body over {each:,} tokens"
    if sizes:
        summary = f"{counted(len(sizes), 'body', 'bodies')} over {each:,} tokens, ~{sum(sizes):,} in all"
    note = (
        f"After compaction an invoked skill keeps its first {each:,} tokens, and all of them {in_all:,}. "
        "The skill listing is not restored."
    )
    threshold = (
        f"Attention at any body over {each:,} tokens; critical at {_MANY_BODIES} or more "
        f"that together pass {in_all:,}."
    )
    source = DOCS + "context-window#what-survives-compaction"
    return Area("4b", AREA_TITLES["4b"], status, summary, (note,), threshold, source)


def _row(facts: Facts, entry: Listed, skill: Skill | Workflow) -> SkillRow:
    use = facts.usage.of_skill(skill.name, skill.label)
    return SkillRow(
        name=skill.name,
        kind=skill.kind,
        source=skill.origin.scope,
        plugin=skill.origin.plugin,
        path=skill.path,
        state=entry.state,
        held_by=entry.held,
        desc_chars=code_units(skill.description),
        when_to_use_chars=code_units(skill.when_to_use),
        combined_chars=code_units(full_text(skill)),
        disabled=skill.manual_only,
        user_invocable=skill.user_invocable,
        uses=use.total if facts.usage.is_recorded else None,
        last_used=use.last,
    )


def _body(facts: Facts, skill: Skill) -> Body:
    lines, tokens = line_count(skill.document.source.text), facts.estimate(skill.document.body)
    is_long = skill.kind == "skill" and lines > facts.client.context.skill_lines
    is_cut = tokens > facts.client.context.compacted_skill_tokens
    return Body(skill.name, skill.origin.plugin, skill.path, lines, Tokens(tokens), is_long, is_cut)
