"""`cchealth check`."""

from __future__ import annotations

import argparse
import os

from cchealth.api.check import check
from cchealth.cli.options import add_output, add_verbose
from cchealth.cli.streams import emit, progress_bar, terminal
from cchealth.output import check_json, check_report, check_text
from cchealth.rules.findings import Severity


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="what to check (default: this folder)")
    add_output(parser, ("text", "json", "report"))
    add_verbose(parser)
    parser.add_argument(
        "--rubric", choices=("default", "literal"), default="default", help="how to read the checks"
    )
    parser.add_argument(
        "--profile", choices=("agentskills",), help="add the limits of the open Agent Skills specification"
    )


def run(arguments: argparse.Namespace) -> int:
    with progress_bar("Checking") as progress:
        result = check(
            *arguments.paths, rubric=arguments.rubric, profile=arguments.profile, progress=progress
        )
    if arguments.format == "json":
        text = check_json.render(result, os.getcwd())
    elif arguments.format == "report":
        text = check_report.render(result, os.getcwd())
    else:
        text = check_text.render(result, terminal(arguments.output), os.getcwd(), verbose=arguments.verbose)
    emit(text, arguments.output)
    return 1 if result.counts[Severity.ERROR] else 0
