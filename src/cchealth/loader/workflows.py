"""Workflows: from a folder of scripts to values."""

import os
import re
from collections.abc import Sequence

from cchealth.client.value import Client
from cchealth.files.system import Kind, Unreadable
from cchealth.loader.containment import contained
from cchealth.loader.names import name_refusal, qualified
from cchealth.loader.order import dictionary_order
from cchealth.loader.precedence import first_of_each_name, shadowed
from cchealth.loader.reader import Reader, obstructed
from cchealth.loader.workflow_meta import InvalidMeta, read_meta
from cchealth.model.components import Origin, Workflow
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.source import Place, Source

_ENDING = ".js"
_NEAR_ENDINGS = (_ENDING, ".mjs", ".cjs", ".ts", ".mts")
_NAME = r"""\bname["']?\s*:\s*["'`]([\w:. -]+)["'`]"""
_DECLARES_META = r"(?m)^[ \t]*export\s+(?:const|let|var)\s+meta\b|^const meta\s*=\s*\{\s*name:"
# At the top level, only a workflow has these functions.
_RUNS_AGENTS = r"(?m)^(?:(?:(?:const|let|var) [^=\n]++= *|return )?await (?:agent|parallel|pipeline)|phase)\("


def add_own_workflows(found: Inventory, reader: Reader, folders: Sequence[tuple[str, Origin]]) -> None:
    """`folders` are `.claude` folders, strongest first. Within one, the later file of a name wins."""
    workflows = []
    for folder, origin in folders:
        inside = Inventory()
        add_workflows_folder(inside, reader, os.path.join(folder, "workflows"), origin)
        workflows += reversed(inside.workflows)
        found.other_skips += inside.other_skips
    found.workflows += sorted(first_of_each_name(workflows), key=lambda item: dictionary_order(item.name))


@contained
def add_workflows_folder(found: Inventory, reader: Reader, folder: str, origin: Origin) -> None:
    files = reader.files
    if files.is_folder(folder) and (obstacle := files.obstacle(folder)):
        found.other_skips.append(obstructed(folder, "workflow", obstacle))
    for name in files.entries(folder):
        if name.lower().endswith(_NEAR_ENDINGS) and files.kind(os.path.join(folder, name)) is not Kind.FOLDER:
            add_workflow(found, reader, os.path.join(folder, name), origin)


@contained
def add_workflow(found: Inventory, reader: Reader, path: str, origin: Origin) -> None:
    name, (stem, ending) = qualified(origin, _stem(path)), os.path.splitext(path)
    is_read = path.endswith(_ENDING)
    try:
        workflow = _workflow(Source(path, reader.files.read(path)), origin, reader.client)
    except Unreadable as error:
        found.other_skips += [obstructed(path, "workflow", error.kind, name)] if is_read else []
        return
    if is_read and workflow:
        found.workflows.append(workflow)
    elif is_read:
        reason, cure = "This script exports no `meta`, so it is not a workflow.", "Add `meta`, if it is one."
        found.other_skips.append(Skip(Place(path), "workflow", Cause.NOT_A_COMPONENT, reason, cure, name))
    elif workflow and not workflow.skip and not reader.files.exists(stem + _ENDING):
        reason = f"The file name ends in `{ending}`, and only `.js` is read, so this workflow isn't listed."
        skip = Skip(Place(path), "workflow", Cause.WORKFLOW_ENDING, reason, "Change the ending to `.js`.")
        found.workflows.append(workflow._replace(skip=skip._replace(name=workflow.name)))


def settle_workflows(found: Inventory, reader: Reader) -> None:
    """A visible skill or command beats a workflow, which beats a plugin's. So does a built-in command."""
    own_first = sorted(found.workflows, key=lambda workflow: bool(workflow.origin.plugin))
    settled = first_of_each_name(own_first)
    found.workflows = sorted(settled, key=lambda workflow: not workflow.origin.plugin)
    visible = (s for s in found.skills if not (s.skip or s.origin.plugin or s.manual_only or s.paths))
    skills = {skill.name: skill for skill in visible}
    for index, workflow in enumerate(found.workflows):
        if not workflow.skip and workflow.name in skills:
            found.workflows[index] = workflow._replace(skip=shadowed(workflow, skills[workflow.name]))
        elif not workflow.skip and workflow.name in reader.client.fields.commands_over_workflows:
            reason = f"The client's own `/{workflow.name}` has the same name, so this workflow isn't listed."
            skip = Skip(workflow.place("name"), "workflow", Cause.SHADOWED, reason, "Rename it.")
            found.workflows[index] = workflow._replace(skip=skip._replace(name=workflow.name))
    winners = {workflow.name: workflow for workflow in found.workflows if not workflow.skip}
    for index, skill in enumerate(found.skills):
        if skill.origin.plugin and not skill.skip and skill.name in winners:
            found.skills[index] = skill._replace(skip=shadowed(skill, winners[skill.name]))


def _workflow(source: Source, origin: Origin, client: Client) -> Workflow | None:
    """None for a script that neither tries to export `meta` nor runs agents."""
    text = source.data.decode(source.wide_encoding, "replace") if source.wide_encoding else source.text
    place, most = Place(source.path), client.limits.workflow_bytes
    if source.wide_encoding:
        cause, problem, cure = Cause.ENCODING, "This file is not saved as UTF-8", "Save it as UTF-8."
    elif len(source.data) > most:
        cause, problem, cure = Cause.OVER_LIMIT, f"This file has more than {most:,} bytes", "Shorten it."
    else:
        try:
            fields, places = read_meta(source)
        except InvalidMeta as flaw:
            place, cause, problem, cure = flaw.place, Cause.WORKFLOW_META, flaw.problem, flaw.cure
        else:
            workflow = Workflow(qualified(origin, fields["name"]), origin, source, fields, places)
            return workflow._replace(skip=name_refusal(workflow, places["name"], client))
    if not (attempt := re.search(_DECLARES_META, text) or re.search(_RUNS_AGENTS, text)):
        return None
    meant = re.search(_NAME, text[attempt.start() : attempt.end() + 500])
    name = qualified(origin, meant[1] if meant else _stem(source.path))
    skip = Skip(place, "workflow", cause, f"{problem}, so this workflow doesn't load.", cure, name)
    return Workflow(name, origin, source, {}, {}, skip)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]
