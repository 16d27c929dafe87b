"""Rules that someone may have expected to decide a call, and why each didn't."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from cchealth.runtime import programs
from cchealth.runtime.decide import Decider
from cchealth.runtime.names import host_of, name_matches, named_rule
from cchealth.runtime.rules import EFFECTS, PermissionRule, RuleIndex
from cchealth.runtime.rulings import Decision, Ruling, ToolCall
from cchealth.syntax.path_rules import path_pattern
from cchealth.syntax.shell_call import ShellCall

_MOST = 5


class NearRule(NamedTuple):
    rule: PermissionRule
    why_not: str


def near_rules(decider: Decider, call: ToolCall, ruling: Ruling) -> list[NearRule]:
    rulings = (ruling, *(part for _, part in ruling.parts))
    seen = {one.rule.identity for one in rulings if one.rule}
    found = []
    for near in _all(decider, call, ruling):
        if near.rule.identity not in seen:
            seen.add(near.rule.identity)
            found.append(near)
            if len(found) == _MOST:
                break
    return found


def _all(decider: Decider, call: ToolCall, ruling: Ruling) -> Iterator[NearRule]:
    policy = decider.policy
    if policy.ignored.all:
        for rule in _matching(decider, policy.ignored, call):
            yield NearRule(rule, f"It matches. {policy.why_ignored(rule)}")
    # Where it is allowed, nothing stronger matched.
    is_settled = ruling.decision is Decision.ALLOW and call.tool not in ("Skill", "Agent")
    for rule in () if is_settled else _matching(decider, policy.rules, call):
        if rule.effect == "ask" and call.tool in ("Skill", "Agent") and rule.specifier:
            yield NearRule(rule, f"The client doesn't consult an ask rule that names a `{call.tool}`.")
        elif rule.effect != ruling.decision and ruling.rule:
            exact = "an ask rule for the exact command beats a wildcard"
            why = exact if rule.effect == "deny" else f"{ruling.rule.effect} beats {rule.effect}"
            yield NearRule(rule, f"It matches, but {why}.")
        elif rule.effect == "allow" and ruling.decision is not Decision.ALLOW:
            yield NearRule(rule, "It matches, but that isn't enough here.")
    if shell := decider.shell(call):
        yield from _same_program(decider, shell, ruling)
    elif path := decider.path(call):
        yield from _miswritten(decider, call.tool, path)
    elif call.tool == "WebFetch":
        host = host_of(decider.subject(call))
        for rule in (rule for effect in EFFECTS for rule in policy.rules.candidates(effect, "WebFetch")):
            domain = (rule.specifier or "").removeprefix("domain:").removeprefix("*.")
            if f".{host}".endswith(f".{domain}") and not name_matches(rule, host):
                yield NearRule(rule, f"`{domain}` and `*.{domain}` each need a rule of their own.")


def _matching(decider: Decider, index: RuleIndex, call: ToolCall) -> Iterator[PermissionRule]:
    shell, path = decider.shell(call), decider.path(call)
    facts = decider.policy.client.programs
    commands = [programs.allow_spellings(command, facts) for command in shell.commands] if shell else []
    for effect in EFFECTS:
        found = [index.whole(effect, call.tool)]
        if shell:
            found += [index.for_command(effect, spellings) for spellings in commands]
        elif path:
            found.append(decider.paths.matching(index, effect, _owner(decider, call.tool), path))
        elif call.tool in ("Skill", "Agent", "WebFetch"):
            subject = decider.subject(call)
            found.append(named_rule(index, effect, call.tool, host_of(subject) or subject))
        yield from filter(None, found)


def _same_program(decider: Decider, shell: ShellCall, ruling: Ruling) -> Iterator[NearRule]:
    """Rules for another effect whose first words, options aside, are all in the command."""
    facts = decider.policy.client.programs
    for command in islice((command for command in shell.commands if command.words), 2 * _MOST):
        program, *rest = (word.value for word in programs.launched(command.words, facts)[-1])
        program = os.path.basename(program)
        for effect in (effect for effect in EFFECTS if effect != ruling.decision):
            for rule in decider.rules.by_word(effect, "Bash", program):
                second = rule.command.second_word
                if second and second not in rest and not (second[0] == "-" and "-" in "".join(rest)):
                    continue
                if rule.command.matches(command.written):
                    continue
                if rule.command.matches(" ".join([program, *rest])):
                    yield NearRule(rule, "An allow rule doesn't see past quotes, a folder or this prefix.")
                elif rule.command.is_exact:
                    yield NearRule(rule, "Without a `*`, it matches only that exact command.")
                else:
                    yield NearRule(rule, "The command's words differ from it, or come in another order.")


def _miswritten(decider: Decider, tool: str, path: str) -> Iterator[NearRule]:
    policy, owner, is_inside = decider.policy, _owner(decider, tool), decider.paths.is_inside(path)
    for effect in EFFECTS:
        for rule in policy.rules.candidates(effect, tool) if tool != owner else ():
            if rule.path.matches(path, policy.folders(rule.file)):
                yield NearRule(rule, f"The client never consults a path on `{tool}`. Write `{owner}(…)`.")
        for rule in policy.rules.candidates(effect, owner, path.lower().split(os.sep)):
            specifier, folders = rule.specifier or "", policy.folders(rule.file)
            is_reached = not specifier.startswith("/") and is_inside
            if is_reached or specifier.startswith(("//", "~/")) or rule.path.matches(path, folders):
                continue
            if specifier.startswith("/"):
                if path_pattern("/" + specifier, restricts=True).matches(path, folders):
                    yield NearRule(rule, "One slash is not the root of the disk. Start it with `//`.")
                elif rule.path.matches(path, folders._replace(source=policy.project)):
                    yield NearRule(rule, "In the user's settings, `/` is the `.claude` folder. Leave it out.")
            elif rule.path.matches(path, folders._replace(working=(os.sep,))):
                yield NearRule(
                    rule, "A relative path reaches only the working folders. Start it with `//**/`."
                )


def _owner(decider: Decider, tool: str) -> str:
    return "Read" if tool in decider.facts.reading_tools else "Edit"
