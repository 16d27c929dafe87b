"""`cchealth vet`."""

import argparse
import os

from cchealth.api.vet import vet
from cchealth.checking.gate import FAILING
from cchealth.cli.options import add_launch, add_output, add_verbose, launch_arguments
from cchealth.cli.streams import emit, note, progress_bar, terminal
from cchealth.output.vet import json, markdown, text
from cchealth.syntax.wording import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target", metavar="TARGET", help="a path, NAME@MARKETPLACE, or a git address with an optional #BRANCH"
    )
    parser.add_argument("--plugin", metavar="NAME", help="vet only this one of the plugins there")
    parser.add_argument("--fail-on", choices=FAILING, default="never", help="exit with 1 on such a finding")
    add_output(parser, ("text", "json", "md"))
    add_verbose(parser)
    add_launch(parser)


def run(arguments: argparse.Namespace) -> int:
    with progress_bar("Vetting") as progress:
        result = vet(
            arguments.target, plugin=arguments.plugin, progress=progress, **launch_arguments(arguments)
        )
    if arguments.format == "json":
        shown = json.render(result, os.getcwd())
    elif arguments.format == "md":
        shown = markdown.render(result)
    else:
        shown = text.render(result, terminal(arguments.output), verbose=arguments.verbose)
    emit(shown, arguments.output)
    failing = FAILING[arguments.fail_on]
    if count := sum(each.severity in failing for plugin in result.plugins for each in plugin.findings):
        note(f"Failed: {counted(count, 'finding')} (fail-on is {arguments.fail_on}).")
    return 1 if count else 0
