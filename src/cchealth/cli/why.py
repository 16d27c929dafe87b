"""`cchealth why`."""

import argparse

from cchealth.api.why import why
from cchealth.cli.options import add_launch, add_output, launch_arguments
from cchealth.cli.streams import emit, terminal
from cchealth.errors import UsageError
from cchealth.model.session import Machine
from cchealth.output.json_document import json_document, plain
from cchealth.output.why import text as why_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        metavar="NAME",
        help="a skill, command, agent, server or plugin; a hook's event or script; a settings key; a path",
    )
    add_output(parser, ("text", "json"))
    parser.add_argument("--no-transcripts", action="store_true", help="don't read transcripts")
    add_launch(parser)


def run(arguments: argparse.Namespace) -> int:
    machine = Machine.current()
    result = why(
        arguments.name,
        **launch_arguments(arguments),
        transcripts=not arguments.no_transcripts,
        machine=machine,
    )
    if arguments.format == "json":
        emit(json_document(plain(result)), arguments.output)
    elif result.matches:
        emit(why_text.render(result, terminal(arguments.output), machine.home), arguments.output)
    if not result.matches:
        raise UsageError(why_text.no_match(result))
    return 0
