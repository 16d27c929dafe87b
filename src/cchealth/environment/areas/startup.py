"""§2 Start-up context: the bill."""

from collections import Counter
from collections.abc import Iterable, Iterator

from cchealth.client.context import BuiltIn
from cchealth.environment.areas.servers import tool_search
from cchealth.environment.areas.session_start import injected
from cchealth.environment.evidence.context import ContextUsage
from cchealth.environment.facts import Facts
from cchealth.environment.report import AREA_TITLES, Area, Cost, Startup
from cchealth.environment.scan import AgentRow, Scan
from cchealth.environment.tokens import UNKNOWN, Basis, Tokens
from cchealth.loader.tokens import estimate_tokens
from cchealth.model.components import Agent
from cchealth.model.session import ChosenStyle, Listed, Model, Session, State
from cchealth.syntax.wording import counted, listed, percent

_LABELS = {
    "system_prompt": "System prompt",
    "tools": "Built-in tools",
    "listing": "Skill listing",
    "agents": "Agent descriptions",
    "instructions": "Instructions and imports",
    "rules": "Unscoped rules",
    "memory": "Memory",
    "output_style": "Output style",
    "session_start": "SessionStart hooks",
    "memory_files": "Instructions, rules and memory",
    "mcp": "MCP tools",
    "bodies": "Skill bodies",
    "scoped_rules": "Scoped rules",
    "nested": "Nested instructions",
}
_SOURCES_OF_CATEGORIES = {
    "system_tools": "tools",
    "skills": "listing",
    "custom_agents": "agents",
    "mcp_tools": "mcp",
}
_SOURCES_OF_FILES = {"rule": "rules", "memory": "memory"}
_NOT_AT_START = ("messages", "free_space", "buffer")
_CAVEAT = "Estimated. For measured figures, run `/context` and pass its output with `--context`."
_Bill = dict[str, Tokens]


def built_in(session: Session) -> BuiltIn:
    """In an interactive session."""
    model, client = session.model, session.client
    own = BuiltIn(*client.context.built_in[client.models.recorded_as(model.id)])
    return own._replace(tools=own.tools + client.context.interactive_tools[model.characters_per_token])


def loads_upfront(session: Session) -> bool:
    """Under `auto`, only the built-in schemas can be held against the threshold."""
    search = tool_search(session)
    room = (search.threshold_percent or 0) * session.model.window / 100
    return search.mode == "upfront" or built_in(session).deferred_tools < room


def text_load(session: Session) -> Counter[str]:
    """By source: `listing`, `agents`, `instructions`, `rules`, `memory` and `output_style`."""
    found, model = session.inventory, session.model
    load = Counter(
        listing=sum(_entry_tokens(entry, model) for entry in session.listing.entries),
        agents=sum(_agent_tokens(agent, model) for agent in found.agents if not agent.skip),
    )
    for item in found.instructions:
        if item.at_start:
            source = _SOURCES_OF_FILES.get(item.kind, "instructions")
            load[source] += estimate_tokens(item.text, model.characters_per_token)
    if session.managed_text:
        load["instructions"] += estimate_tokens(session.managed_text, model.characters_per_token)
    if session.style:
        load["output_style"] = _style_tokens(session.style, session)
    return load


def _style_tokens(style: ChosenStyle, session: Session) -> int:
    per_token = session.model.characters_per_token
    if style.own:
        return estimate_tokens(style.own.document.body, per_token)
    return session.client.fields.built_in_styles[style.name] // per_token


def startup(facts: Facts, scan: Scan) -> Startup:
    sources, deferred = _measured(facts, facts.measured, scan) if facts.measured else _estimated(facts, scan)
    sources["session_start"] = injected(facts).total
    total = sum(size.tokens or 0 for size in sources.values())
    is_measured = facts.measured and not facts.unmeasured
    on_demand: Counter[str] = Counter(bodies=sum(body.tokens.tokens or 0 for body in scan.skill_bodies))
    for row in (*scan.claude_md.files, *scan.rules):
        if row.load_mode != "always":
            on_demand["nested" if row.scope == "nested" else "scoped_rules"] += row.tokens.tokens or 0
    return Startup(
        total=Tokens(total, Basis.MEASURED if is_measured else Basis.ESTIMATED),
        share=round(total / facts.session.model.usable_window, 4),
        caveat=None if is_measured else _CAVEAT,
        sources=_costs(sources),
        plugins=_ordered(_plugin_costs(facts)),
        deferred=_costs(deferred),
        on_demand=_costs({name: Tokens(size) for name, size in on_demand.items()}),
    )


def agent_rows(facts: Facts) -> tuple[AgentRow, ...]:
    measured = {item.name: item.tokens for item in facts.measured.agents} if facts.measured else {}

    def row(agent: Agent) -> AgentRow:
        shown, origin = measured.get(agent.name), agent.origin
        estimate = Tokens(_agent_tokens(agent, facts.session.model))
        tokens = estimate if shown is None else Tokens(shown, Basis.MEASURED)
        uses = facts.usage.of_agent(agent.name) if facts.usage.is_recorded else None
        return AgentRow(agent.name, origin.scope, origin.plugin, agent.path, tokens, uses)

    rows = (row(agent) for agent in facts.found.agents if not agent.skip)
    return tuple(sorted(rows, key=lambda each: (-(each.tokens.tokens or 0), each.name)))


def startup_area(facts: Facts, bill: Startup) -> Area:
    model, measured = facts.session.model, facts.measured
    total = f"{'' if bill.total.basis is Basis.MEASURED else '~'}{bill.total.tokens:,} tokens"
    notes = [bill.caveat] if bill.caveat else []
    if unknown := [cost.label for cost in bill.sources if cost.basis is Basis.UNKNOWN]:
        notes.append(f"Of unknown size, and not in the total: {listed(unknown)}.")
    if (hooks := injected(facts)).total.basis is Basis.UNKNOWN:
        notes.append("No transcript of this project shows what its SessionStart hooks add.")
    elif hooks.unseen:
        notes.append(
            f"{counted(hooks.unseen, 'SessionStart hook')} left nothing in the last transcript: "
            "silent, or added since."
        )
    if model.usable_window < model.window:
        notes.append(
            f"The client compacts at {model.usable_window:,} tokens, so shares are of that, as in `/context`."
        )
    if measured and measured.total is not None:
        notes.append(f"`/context` showed {measured.total:,} tokens in all, with the conversation's messages.")
    summary = f"{total} ({bill.total.basis}), {percent(bill.share)} of the window"
    return Area("2", AREA_TITLES["2"], None, summary, tuple(notes))


def _estimated(facts: Facts, scan: Scan) -> tuple[_Bill, _Bill]:
    own, is_upfront = built_in(facts.session), loads_upfront(facts.session)
    sources = {
        "system_prompt": Tokens(own.system_prompt),
        "tools": Tokens(own.tools + (own.deferred_tools if is_upfront else 0)),
        **{name: Tokens(size) for name, size in text_load(facts.session).items()},
    }
    deferred = {} if is_upfront else {"tools": Tokens(own.deferred_tools)}
    for server in scan.context_metrics.mcp_servers:
        (sources if is_upfront or server.always_load else deferred)["mcp"] = UNKNOWN
    return sources, deferred


def _measured(facts: Facts, measured: ContextUsage, scan: Scan) -> tuple[_Bill, _Bill]:
    """`/context` doesn't count the output style, and its screen form shows nothing that is deferred."""
    estimates, deferred = _estimated(facts, scan)
    kept = {"output_style", *(_SOURCES_OF_CATEGORIES.get(name, name) for name in facts.unmeasured)}
    if "memory_files" in kept:
        kept |= {"instructions", *_SOURCES_OF_FILES.values()}
    sources = {name: size for name, size in estimates.items() if name in kept}
    if measured.form != "screen" and "tools" not in kept:
        deferred = {}
    for category, size in measured.categories.items():
        name = category.removesuffix("_deferred")
        if not name.endswith(_NOT_AT_START):
            bill = sources if name == category else deferred
            bill[_SOURCES_OF_CATEGORIES.get(name, name)] = Tokens(size, Basis.MEASURED)
    if scan.context_metrics.mcp_servers and "mcp" not in sources | deferred:
        deferred["mcp"] = UNKNOWN
    at_start = [item for item in facts.found.instructions if item.at_start]
    sizes = [facts.file_tokens(item.path, item.text) for item in at_start]
    if len(sizes) == len(measured.memory_files) > 0 and all(size.basis is Basis.MEASURED for size in sizes):
        split: Counter[str] = Counter()
        for item, tokens in zip(at_start, sizes, strict=True):
            split[_SOURCES_OF_FILES.get(item.kind, "instructions")] += tokens.tokens or 0
        sources.pop("memory_files", None)
        sources |= {name: Tokens(size, Basis.MEASURED) for name, size in split.items()}
    return sources, deferred


def _plugin_costs(facts: Facts) -> Iterator[Cost]:
    """`/context` names a skill by its label, where it has one."""
    model, measured = facts.session.model, facts.measured
    skills = {item.name: item.tokens for item in measured.skills} if measured else {}
    agents = {item.name: item.tokens for item in measured.agents} if measured else {}
    sizes: dict[str | None, list[tuple[int | None, int]]] = {}
    for entry in facts.session.listing.entries:
        if (skill := entry.skill) and entry.state is not State.UNLISTED:
            shown = skills.get(skill.name, skills.get(skill.label))
            sizes.setdefault(skill.origin.plugin, []).append((shown, _entry_tokens(entry, model)))
    for agent in facts.found.agents:
        if not agent.skip:
            size = agents.get(agent.name), _agent_tokens(agent, model)
            sizes.setdefault(agent.origin.plugin, []).append(size)
    if (style := facts.session.style) and style.own:
        sizes.setdefault(style.own.origin.plugin, []).append((None, _style_tokens(style, facts.session)))
    for name, tokens in injected(facts).by_plugin.items():
        sizes.setdefault(name, []).append((tokens, tokens))
    for plugin in facts.found.plugins:
        if not plugin.skip and (own := sizes.get(plugin.name)):
            total = sum(estimate if shown is None else shown for shown, estimate in own)
            basis = Basis.ESTIMATED if any(shown is None for shown, _ in own) else Basis.MEASURED
            yield Cost(plugin.id, plugin.name, total, basis)


def _entry_tokens(entry: Listed, model: Model) -> int:
    if entry.state is State.LISTED and entry.text and not entry.text.isascii():
        return estimate_tokens(f"- {entry.name}: {entry.text}", model.characters_per_token)
    return -(-entry.width // model.characters_per_token)


def _agent_tokens(agent: Agent, model: Model) -> int:
    line = f"- {agent.name}: {agent.description} (Tools: {', '.join(agent.tools or ['*'])})"
    return estimate_tokens(line, model.characters_per_token)


def _costs(bill: _Bill) -> tuple[Cost, ...]:
    return _ordered(
        Cost(name, _LABELS.get(name) or name.replace("_", " ").capitalize(), *size)
        for name, size in bill.items()
    )


def _ordered(costs: Iterable[Cost]) -> tuple[Cost, ...]:
    return tuple(sorted((cost for cost in costs if cost.tokens != 0), key=lambda cost: -(cost.tokens or 0)))
