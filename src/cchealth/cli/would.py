"""`cchealth would`."""

import argparse

from cchealth.api.would import would
from cchealth.cli.options import add_launch, add_output, add_verbose, launch_arguments
from cchealth.cli.streams import emit, terminal
from cchealth.model.session import Machine
from cchealth.output.json_document import json_document, plain
from cchealth.output.would.text import render


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("call", nargs="*", metavar="CALL", help="such as 'Bash(git push)' or 'Read(.env)'")
    parser.add_argument("--calls", metavar="FILE", help="JSON lines of tool, input and expect; - for stdin")
    parser.add_argument(
        "--expect",
        action="append",
        default=[],
        metavar="DECISION",
        help="exit 1 unless it is allow, ask, deny or unknown; may be repeated",
    )
    parser.add_argument("--permission-mode", metavar="MODE", help="as for claude")
    parser.add_argument(
        "--trust",
        action=argparse.BooleanOptionalAction,
        help="whether the project is trusted (default: as you answered the client)",
    )
    parser.add_argument("--run-hooks", action="store_true", help="really run the hooks that could decide")
    add_output(parser, ("text", "json"))
    add_verbose(parser)
    add_launch(parser)


def run(arguments: argparse.Namespace) -> int:
    machine = Machine.current()
    result = would(
        *arguments.call,
        calls_file=arguments.calls,
        expect=arguments.expect,
        permission_mode=arguments.permission_mode,
        trust=arguments.trust,
        run_hooks=arguments.run_hooks,
        machine=machine,
        **launch_arguments(arguments),
    )
    if arguments.format == "json":
        text = json_document(plain(result))
    else:
        text = render(result, terminal(arguments.output), machine.home, verbose=arguments.verbose)
    emit(text, arguments.output)
    return 0 if result.passed else 1
