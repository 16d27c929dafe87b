"""Vets copies of plugins for one user, and compares each with the one that is installed."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.analysis.context import Context, RuleOptions
from cchealth.checking.inline import is_security
from cchealth.files.system import FileSystem, Unreadable, is_within, relative
from cchealth.loader.targets import load_target
from cchealth.model.inventory import Inventory
from cchealth.model.kinds import COMPONENT_KINDS
from cchealth.model.session import Session
from cchealth.rules.engine import RULE_FAILED, run_rules
from cchealth.rules.findings import Finding, Severity
from cchealth.syntax.secrets import mask
from cchealth.syntax.wording import counted, named
from cchealth.vetting.abilities import Abilities, is_anothers
from cchealth.vetting.copies import Copy, Shelf, elsewhere
from cchealth.vetting.cost import cost_of
from cchealth.vetting.results import Concern, Update, VettedPlugin

_LONGEST_DETAIL = 500


class _Vetted(NamedTuple):
    plugin: VettedPlugin
    running: dict[str, bytes | None]
    """The content of each file that runs, by its path from the plugin's root."""


def vetted(copy: Copy, session: Session, shelf: Shelf, only: str | None) -> Iterator[VettedPlugin]:
    """Marketplace entries that share a folder are a plugin each, and share one run of the rules."""
    whole = _context(copy)
    findings = None
    for entry in copy.target.entries or (None,):
        is_shared = entry and len(copy.target.entries) > 1
        context = (
            _context(copy._replace(target=copy.target._replace(entries=(entry,))))
            if entry and is_shared
            else whole
        )
        found = context.inventory
        if only not in (None, _name(copy, found), entry and entry.name):
            continue
        findings = _findings(whole) if findings is None else findings
        earlier = shelf.earlier(found.plugins[0]) if copy.target.kind == "plugin" and found.plugins else None
        new = _vet(copy, context, findings, session, is_update=earlier is not None)
        if earlier:
            before = _context(earlier)
            yield _compared(new, _vet(earlier, before, _findings(before), session, is_update=False))
        elif found.everything or new.plugin.findings:
            yield new.plugin


def unfetched(copy: Copy, only: str | None) -> Iterator[str]:
    """A note on the plugins that a marketplace lists but doesn't hold."""
    for marketplace in load_target(copy.reader, copy.target).marketplaces:
        if marketplace.skip:
            yield f"The marketplace is faulty: {marketplace.skip.reason}"
        remote = [entry for entry in marketplace.entries if not entry.folder and only in (None, entry.name)]
        if len(remote) == 1:
            yield f"`{remote[0].name}` is kept elsewhere. {elsewhere(remote[0])}"
        elif remote:
            names = named(entry.name for entry in remote)
            yield (
                f"The marketplace lists {counted(len(remote), 'plugin')} that it doesn't hold: {names}. "
                "`--plugin NAME` says where one is."
            )


def _context(copy: Copy) -> Context:
    found = load_target(copy.reader, copy.target)
    # A stranger's files were published, whatever their .gitignore says.
    return Context(copy.reader, found, RuleOptions(), copy.neighbours, heeds_ignore_files=False)


def _name(copy: Copy, found: Inventory) -> str:
    if copy.target.kind == "plugin" and found.plugins:
        return found.plugins[0].name
    is_single = copy.target.kind != "project" and len(found.definitions) == 1
    return found.definitions[0].name if is_single else os.path.basename(copy.target.root)


def _findings(context: Context) -> list[Finding]:
    """Security first. A rule that failed is among them, as its silence would otherwise reassure."""
    kept = (
        finding
        for finding in run_rules(context)
        if finding.severity is Severity.ERROR
        or (finding.severity is Severity.WARNING and (is_security(finding) or finding.rule == RULE_FAILED))
    )
    return sorted(kept, key=lambda finding: not is_security(finding))


def _vet(
    copy: Copy, context: Context, findings: list[Finding], session: Session, *, is_update: bool
) -> _Vetted:
    found, target = context.inventory, copy.target
    abilities, cost = Abilities(context), cost_of(found, session, is_update=is_update)
    others = {skill.path for skill in found.skills if is_anothers(skill)}
    plugin = VettedPlugin(
        name=mask(_name(copy, found)),
        kind=target.kind if target.kind in ("plugin", "project") else "loose",
        version=found.plugins[0].version if target.kind == "plugin" and found.plugins else None,
        path=target.paths[0] if target.kind == "skills" and len(target.paths) == 1 else target.root,
        contents=_contents(found),
        startup_tokens=cost.tokens,
        displaced=cost.displaced,
        name_only=cost.name_only,
        capabilities=tuple(
            each._replace(detail=mask(each.detail)[:_LONGEST_DETAIL]) for each in abilities.all()
        ),
        findings=tuple(
            Concern(each.rule, each.severity, each.unquoted, each.path, each.line)
            for each in findings
            if each.subject not in others
        ),
    )
    running = (path for path in abilities.files_that_run() if is_within(path, target.root))
    return _Vetted(plugin, {relative(path, target.root): _content(context.files, path) for path in running})


def _contents(found: Inventory) -> dict[str, int]:
    counts = {
        kind.noun: sum(not is_anothers(item) for item in found.of_kind(kind)) for kind in COMPONENT_KINDS
    }
    counts["hook"] = sum(len(config.hooks) for config in found.hook_configs)
    return {noun: count for noun, count in counts.items() if count}


def _content(files: FileSystem, path: str) -> bytes | None:
    try:
        return files.read(path)
    except Unreadable:
        return None


def _compared(new: _Vetted, old: _Vetted) -> VettedPlugin:
    now, then = new.plugin, old.plugin
    had, has = ({(each.kind, each.detail) for each in plugin.capabilities} for plugin in (then, now))
    known = Counter((each.rule, each.message, relative(each.path, then.path)) for each in then.findings)
    findings = []
    for finding in now.findings:
        known[key := (finding.rule, finding.message, relative(finding.path, now.path))] -= 1
        findings.append(finding._replace(new=known[key] < 0))
    # A file that can't be read can't be shown to be the same.
    changed = (name for name, data in new.running.items() if data is None or data != old.running.get(name))
    return now._replace(
        capabilities=tuple(
            each._replace(new=(each.kind, each.detail) not in had) for each in now.capabilities
        ),
        findings=tuple(findings),
        update=Update(
            installed_version=then.version,
            added_tokens=now.startup_tokens - then.startup_tokens,
            removed=tuple(each.detail for each in then.capabilities if (each.kind, each.detail) not in has),
            changed_files=tuple(os.path.join(now.path, *name.split("/")) for name in changed),
        ),
    )
