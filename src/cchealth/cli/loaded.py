"""`cchealth loaded`."""

import argparse

from cchealth.api.loaded import loaded
from cchealth.cli.options import add_launch, add_output, launch_arguments
from cchealth.cli.streams import emit, terminal
from cchealth.model.session import Machine
from cchealth.output.json_document import json_document, plain
from cchealth.output.loaded import text as loaded_text


def configure(parser: argparse.ArgumentParser) -> None:
    add_output(parser, ("text", "json"))
    parser.add_argument(
        "--compare-client", metavar="VERSION", help="show only what that version, or `latest`, changes here"
    )
    parser.add_argument("--no-transcripts", action="store_true", help="don't read transcripts")
    add_launch(parser)


def run(arguments: argparse.Namespace) -> int:
    machine = Machine.current()
    result = loaded(
        **launch_arguments(arguments),
        transcripts=not arguments.no_transcripts,
        compare_client=arguments.compare_client,
        machine=machine,
    )
    if arguments.format == "json":
        text = json_document(plain(result))
    else:
        text = loaded_text.render(result, terminal(arguments.output), machine.home)
    emit(text, arguments.output)
    return 0
