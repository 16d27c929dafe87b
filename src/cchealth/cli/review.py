"""`cchealth review`."""

import argparse
import os

from cchealth.api.review import review
from cchealth.cli.options import add_assessment, add_output, add_verbose
from cchealth.cli.streams import emit, note, progress_bar, terminal
from cchealth.output.review import json as review_json
from cchealth.output.review import markdown as review_markdown
from cchealth.output.review import text as review_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", default=".", metavar="PATH", help="the skills (default: this folder)"
    )
    add_output(parser, ("text", "json", "md"))
    add_verbose(parser)
    add_assessment(parser)


def run(arguments: argparse.Namespace) -> int:
    with progress_bar("Assessing") as progress:
        result = review(arguments.path, profile=arguments.profile, as_of=arguments.as_of, progress=progress)
    if arguments.format == "json":
        text = review_json.render(result, os.getcwd())
    elif arguments.format == "md":
        text = review_markdown.render(result)
    else:
        text = review_text.render(result, terminal(arguments.output), os.getcwd(), verbose=arguments.verbose)
    emit(text, arguments.output)
    for remark in result.notes:
        note(remark)
    return 0
