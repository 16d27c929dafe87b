"""What SessionStart hooks put in the context. Only a transcript can tell, since nothing is run."""

from collections import Counter
from typing import NamedTuple

from cchealth.environment.facts import Facts
from cchealth.environment.tokens import UNKNOWN, Basis, Tokens
from cchealth.model.components import Hook
from cchealth.runtime.hooks import matcher_accepts
from cchealth.syntax.scalars import as_strings, as_text


class Injected(NamedTuple):
    total: Tokens
    by_plugin: Counter[str | None]
    unseen: int
    """How many of the hooks left no record: they print nothing, or are newer than the transcript."""


def injected(facts: Facts) -> Injected:
    """Of the hooks that run now, as the project's last session shows them."""
    hooks = [
        hook
        for hook in facts.found.active_hooks
        if hook.event == "SessionStart"
        and not hook.handler.get("if")
        and matcher_accepts(hook.matcher, "startup", facts.client) is not False
    ]
    last = facts.usage.transcripts.newest
    outputs = last.hook_outputs if last else ()
    labels = {output.label for output in outputs}
    unseen = [hook for hook in hooks if _label(hook) not in labels]
    by_plugin: Counter[str | None] = Counter()
    for output in outputs:
        # Plugins often have the same command, and then share what it printed.
        sources = [hook for hook in hooks if _label(hook) == output.label] if output.label else unseen
        share, rest = divmod(facts.estimate(output.text), len(sources) or 1)
        for index, hook in enumerate(sources):
            by_plugin[hook.origin.plugin] += share + (index < rest)
    if hooks and not by_plugin:
        return Injected(UNKNOWN, by_plugin, len(hooks))
    return Injected(Tokens(by_plugin.total(), Basis.MEASURED), by_plugin, 0 if "" in labels else len(unseen))


def _label(hook: Hook) -> str:
    """As a transcript names it."""
    command = " ".join([hook.command or "", *as_strings(hook.handler.get("args"))])
    return as_text(hook.handler.get("statusMessage")) or command or hook.type
