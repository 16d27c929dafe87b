"""`cchealth rule`."""

import argparse

from cchealth.api.rule import rule
from cchealth.cli.options import add_output
from cchealth.cli.streams import emit, terminal
from cchealth.output.json_document import json_document, plain
from cchealth.output.rule import reference as rule_reference


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to explain (default: list all)")
    add_output(parser, ("text", "json", "md"))


def run(arguments: argparse.Namespace) -> int:
    rules = rule(arguments.name)
    if arguments.format == "json":
        text = json_document({"rules": plain(rules)})
    elif arguments.format == "md":
        text = rule_reference.markdown(rules)
    elif arguments.name:
        text = rule_reference.page(rules[0], terminal(arguments.output))
    else:
        text = rule_reference.listing(rules, terminal(arguments.output))
    emit(text, arguments.output)
    return 0
