"""`cchealth env`."""

import argparse
import os
import shlex
import sys

from cchealth.api.env import env
from cchealth.api.launch import launch_of
from cchealth.cli.delivery import deliver
from cchealth.cli.judge_options import add_judge, judge_of, show_requests
from cchealth.cli.options import add_launch, add_output, add_verbose, launch_arguments
from cchealth.cli.streams import emit, note, progress_bar
from cchealth.environment.areas.overlaps import collision_entries
from cchealth.environment.evidence.instructions_log import create_log, logging_command
from cchealth.environment.facts import Facts
from cchealth.environment.report import Report
from cchealth.files.saved_text import MAX_SAVED_BYTES
from cchealth.model.session import Machine
from cchealth.output.delivery.exchange import Exchange
from cchealth.output.json_document import json_document
from cchealth.quality.inspector import inventory_text
from cchealth.store.folder import data_folder


def configure(parser: argparse.ArgumentParser) -> None:
    add_output(parser, ("text", "json", "md", "html"), default=None)
    add_verbose(parser)
    parser.add_argument(
        "--fail-on", choices=("critical", "attention"), help="exit 1 if an area or an error is this bad"
    )
    add_launch(parser)

    truth = parser.add_argument_group("ground truth")
    measured = truth.add_mutually_exclusive_group()
    measured.add_argument("--context", metavar="FILE", help="the output of /context; - for stdin")
    measured.add_argument("--live", action="store_true", help="run your `claude -p /context`")
    truth.add_argument("--no-transcripts", action="store_true", help="don't read transcripts")
    truth.add_argument(
        "--use-instructions-loaded-hook",
        action="store_true",
        help="print a command that logs which instruction files a session loads",
    )
    truth.add_argument("--instructions-log", metavar="FILE", help="read that log back")

    pairs = parser.add_argument_group("trigger collisions")
    pairs.add_argument(
        "--inventory", action="store_true", help="print the descriptions, for a model to judge"
    )
    pairs.add_argument("--collisions", metavar="FILE", help="show that model's verdict")
    pairs.add_argument(
        "--exchange",
        metavar="ID",
        help="for a model: with --inventory, open a temporary folder; without, read what was left in it",
    )
    pairs.add_argument("--semantic", action="store_true", help="use embeddings; downloads a model once")
    add_judge(parser, "the trigger collisions")

    page = parser.add_argument_group("the dashboard (each of the first four implies --format html)")
    page.add_argument("--artifact", action="store_true", help="a fragment for a claude.ai Artifact")
    page.add_argument("--local", action="store_true", help="a whole page; wins over --artifact")
    page.add_argument("--screenshot", action="store_true", help="render a PNG of the page with Chrome")
    page.add_argument("--open", action="store_true", help="open the page in a browser")
    page.add_argument(
        "--handoff",
        action="store_true",
        help="for a model: print JSON that says what was saved and what to do next; defaults to --artifact",
    )


def run(arguments: argparse.Namespace) -> int:
    machine = Machine.current()
    judge = judge_of(arguments, "--collisions", "--inventory")
    if arguments.use_instructions_loaded_hook:
        log = create_log(os.path.join(data_folder(machine.variables), "logs"))
        emit(logging_command(log) + "\n", arguments.output)
        note(f"Run that, send one prompt, then: cchealth env --instructions-log {shlex.quote(log)}")
        return 0
    exchange = None if arguments.exchange is None else Exchange(machine.home, arguments.exchange)
    if arguments.inventory:
        launch = launch_of(
            **launch_arguments(arguments), machine=machine, transcripts=not arguments.no_transcripts
        )
        facts = Facts(launch, transcripts=False)
        inventory = inventory_text(collision_entries(facts.session))
        text = json_document(exchange.open(inventory, machine.now)) if exchange else inventory
        emit(text, arguments.output)
        return 0
    if exchange:
        arguments.context = arguments.context or exchange.left("context")
        arguments.collisions = arguments.collisions or exchange.left("collisions")
    if arguments.live:
        from cchealth.environment.evidence.live import LIVE_NOTICE

        note(LIVE_NOTICE)
    context = _paste() if arguments.context == "-" else arguments.context
    with progress_bar("Reading the environment"):
        report = env(
            **launch_arguments(arguments),
            context=context,
            live=arguments.live,
            transcripts=not arguments.no_transcripts,
            instructions_log=arguments.instructions_log,
            collisions=arguments.collisions,
            semantic=arguments.semantic,
            judge=judge,
            machine=machine,
        )
    if judge and arguments.judge_dry_run:
        return show_requests(judge)
    failures = _failures(report, arguments.fail_on)
    deliver(report, arguments, machine, failures)
    return int(bool(failures))


def _paste() -> bytes:
    if sys.stdin.isatty():
        note("Paste the output of /context, then press Ctrl-D.")
    return sys.stdin.buffer.read(MAX_SAVED_BYTES)


def _failures(report: Report, level: str | None) -> list[str]:
    severities = {item.severity for item in report.recommendations}
    severities |= {area.status for area in report.areas.values() if area.status}
    if level is None or severities.isdisjoint({"critical", level}):
        return []
    worst = "is critical" if "critical" in severities else "needs attention"
    return [f"an area or an error that {worst} (fail-on is {level})"]
