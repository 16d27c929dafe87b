"""`vet` as Markdown, with everything listed."""

from collections.abc import Iterable, Iterator

from cchealth.output.markdown import code, document, escaped, prose
from cchealth.output.vet import wording
from cchealth.vetting.results import Ability, Concern, VettedPlugin, Vetting


def render(result: Vetting) -> str:
    blocks = (block for plugin in result.plugins for block in _plugin(plugin))
    return document(
        [f"# Vetting {code(wording.origin(result))}", *blocks, *map(prose, (*result.notes, wording.CAVEAT))]
    )


def _plugin(plugin: VettedPlugin) -> Iterator[str]:
    yield f"## {escaped(wording.title(plugin))}"
    yield prose(f"{wording.summary(plugin)} {wording.cost(plugin)} {wording.uncounted(plugin)}".strip())
    if plugin.update:
        heading, changes = wording.update(plugin)
        yield f"### {escaped(heading)}"
        everything: list[Ability | Concern] = [*plugin.capabilities, *plugin.findings]
        yield _items(plugin, (each for each in everything if each.new))
        yield prose(changes)
    for kind, title in wording.TITLES.items():
        if items := _items(plugin, (each for each in plugin.capabilities if each.kind is kind)):
            yield from (f"### {title}", items)
    yield wording.absent(plugin)
    yield from ("### Findings", _items(plugin, plugin.findings) or wording.NO_FINDINGS)


def _items(plugin: VettedPlugin, items: Iterable[Ability | Concern]) -> str:
    return "\n".join(f"- {_words(item)} ({code(wording.place(plugin, item))})" for item in items)


def _words(item: Ability | Concern) -> str:
    if isinstance(item, Concern):
        return f"**{item.severity.capitalize()}**, {code(item.rule)}: {prose(item.message)}"
    lead = "**Always:** " if item.automatic else "On use: " if wording.is_on_use(item) else ""
    return lead + prose(item.detail)
