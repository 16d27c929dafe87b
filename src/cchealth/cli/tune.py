"""`cchealth tune`."""

import argparse
import sys

from cchealth.api.launch import launch_of
from cchealth.api.tune import checked_plan, undo_tune
from cchealth.changes.diff import unified_diff
from cchealth.cli.options import add_launch, add_output, add_verbose, launch_arguments
from cchealth.cli.streams import emit, note, progress_bar, terminal
from cchealth.environment.plan.applying import apply_plan
from cchealth.environment.plan.build import ProvenPlan, build_plan
from cchealth.environment.plan.choice import Choice
from cchealth.environment.plan.results import Plan
from cchealth.errors import UsageError
from cchealth.model.session import Machine
from cchealth.output.json_document import json_document, plain
from cchealth.output.terminal import printable, printable_lines
from cchealth.output.tune import text as tune_text
from cchealth.store.journal import Journal


def configure(parser: argparse.ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--apply", action="store_true", help="show the diff, ask, and change the files")
    action.add_argument("--diff", action="store_true", help="print the diff, and change nothing")
    action.add_argument("--undo", action="store_true", help="take back the plan that was applied last")
    parser.add_argument("--yes", action="store_true", help="with --apply: don't ask")
    add_output(parser, ("text", "json"))
    add_verbose(parser)
    choosing = parser.add_argument_group("choosing steps (each flag can be repeated)")
    for flag, value, meaning in (
        ("--keep", "NAME", "leave this plugin, skill, agent or server alone"),
        ("--always-keep", "NAME", "the same, and store it for every later plan"),
        ("--stop-keeping", "NAME", "remove a stored name"),
        ("--only", "ID", "take this step, or the steps of this kind, and no other"),
        ("--also", "ID", "take this offered step too"),
        ("--skip", "ID", "leave out this step, or the steps of this kind"),
    ):
        choosing.add_argument(flag, action="append", default=[], metavar=value, help=meaning)
    parser.add_argument("--no-transcripts", action="store_true", help="don't read transcripts")
    add_launch(parser)


def run(arguments: argparse.Namespace) -> int:
    machine = Machine.current()
    if arguments.undo:
        return _undo(arguments, machine)
    if arguments.yes and not arguments.apply:
        raise UsageError("--yes goes with --apply.")
    launch = launch_of(
        **launch_arguments(arguments), machine=machine, transcripts=not arguments.no_transcripts
    )
    journal = Journal(machine.variables)
    _stop_keeping(journal, set(arguments.stop_keeping))
    keep = [*arguments.keep, *arguments.always_keep]
    choice = Choice(keep, arguments.only or None, arguments.also, arguments.skip)
    with progress_bar("Trying each step"):
        proven = checked_plan(launch, choice, transcripts=not arguments.no_transcripts)
    if arguments.always_keep:
        journal.store_kept(journal.kept() | set(arguments.always_keep))
    if arguments.diff:
        emit(_diff(proven), arguments.output)
        if not proven.plan.selected:
            note("The plan selects no step, so there is no diff. `cchealth tune` says why.")
    elif arguments.apply:
        _apply(proven, choice, arguments)
    else:
        _show(proven.plan, arguments)
    return 0


def _show(plan: Plan, arguments: argparse.Namespace) -> None:
    if arguments.format == "json":
        emit(json_document(plain(plan)), arguments.output)
    else:
        emit(tune_text.render(plan, terminal(arguments.output), verbose=arguments.verbose), arguments.output)


def _diff(proven: ProvenPlan) -> str:
    files = proven.draft.now.files
    diff = unified_diff(files.base, files.changes, proven.plan.project)
    return printable_lines(diff.replace("\r\n", "\n"))


def _apply(proven: ProvenPlan, choice: Choice, arguments: argparse.Namespace) -> None:
    can_ask = not arguments.yes and sys.stdin.isatty() and sys.stderr.isatty()
    if can_ask and proven.plan.steps:
        proven = build_plan(proven.draft.facts, Choice(choice.keep, only=_ticked(proven.plan)))
    if proven.plan.selected:
        note(_diff(proven))
        if not (arguments.yes or _agrees(proven.plan)):
            note("Nothing was changed.")
            return
        apply_plan(proven)
    _show(proven.plan._replace(applied=bool(proven.plan.selected)), arguments)


def _ticked(plan: Plan) -> list[str]:
    import questionary
    from prompt_toolkit.output import create_output

    choices = [
        questionary.Choice(
            printable(step.title),
            step.id,
            checked=step.selected,
            description=printable(" ".join(filter(None, (step.held_back, step.effect, step.evidence)))),
        )
        for step in plan.steps
    ]
    question = questionary.checkbox("Which steps?", choices, output=create_output(sys.stderr))
    ticked: list[str] = question.unsafe_ask()
    return ticked


def _agrees(plan: Plan) -> bool:
    note(plan.outcome)
    print("Apply this? [y/N] ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        note("")
        raise UsageError("Nobody answered, so nothing was changed. A script can add --yes.")
    return answer.strip().lower() in ("y", "yes")


def _stop_keeping(journal: Journal, names: set[str]) -> None:
    if names and (unknown := names - journal.kept()):
        raise UsageError(f"`{min(unknown)}` is not a stored name.")
    if names:
        journal.store_kept(journal.kept() - names)


def _undo(arguments: argparse.Namespace, machine: Machine) -> int:
    if arguments.keep or arguments.always_keep or arguments.only or arguments.also or arguments.skip:
        raise UsageError("--undo takes back the last plan whole, so it takes no choice of steps.")
    undone = undo_tune(machine=machine)
    if arguments.format == "json":
        emit(json_document(plain(undone)), arguments.output)
    else:
        emit(tune_text.render_undone(undone, terminal(arguments.output), machine.home), arguments.output)
    return 0
