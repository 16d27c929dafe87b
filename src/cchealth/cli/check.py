"""`cchealth check`."""

import argparse
import os
from collections.abc import Callable
from importlib import import_module
from typing import Any

from cchealth.api.check import check
from cchealth.checking.config import CHOICES
from cchealth.checking.results import CheckResult
from cchealth.cli.judge_options import add_judge, judge_of, show_requests
from cchealth.cli.options import add_output, add_verbose
from cchealth.cli.streams import emit, note, progress_bar, terminal
from cchealth.cli.workers import Workers
from cchealth.errors import NothingToCheck


def _output(module: str) -> Any:
    return import_module(f"cchealth.output.{module}")


def _text(result: CheckResult, arguments: argparse.Namespace) -> Any:
    render = _output("check.since" if result.since else "check.text").render
    return render(result, terminal(arguments.output), os.getcwd(), verbose=arguments.verbose)


def _page(result: CheckResult, arguments: argparse.Namespace) -> Any:
    folder = _output("repositories").checked_folder(arguments.paths)
    return _output("check.page").render(result, folder, arguments.fixed)


_FORMATS: dict[str, Callable[[CheckResult, argparse.Namespace], str]] = {
    "text": _text,
    "json": lambda result, _: _output("check.json").render(result, os.getcwd()),
    "md": lambda result, given: _output("check.markdown").render(result, os.getcwd(), verbose=given.verbose),
    "html": _page,
    "report": lambda result, _: _output("check.report").render(result, os.getcwd()),
    "sarif": lambda result, _: _output("check.sarif").render(result, os.getcwd()),
    "github": lambda result, given: _output("check.github").render(
        result, os.getcwd(), verbose=given.verbose
    ),
    "badge": lambda result, _: _output("check.badge").render(result),
}
_FORMATS_OF_GRADES = ("report", "badge")
_FORMATS_WITH_NOTES = ("json", "md", "sarif", "github")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="what to check (default: this folder)")
    add_output(parser, tuple(_FORMATS))
    add_verbose(parser)
    parser.add_argument(
        "--grades",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="without grades, give findings alone, sooner, unless a score is asked for",
    )
    parser.add_argument("--rubric", choices=CHOICES["rubric"], help="how to read the checks")
    parser.add_argument(
        "--profile", choices=CHOICES["profile"], help="add the limits of the open Agent Skills specification"
    )
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="the most processes to use (default: the cores)"
    )
    parser.add_argument(
        "--client", metavar="VERSION", help="the version of Claude Code (default: the newest recorded)"
    )
    fixes = parser.add_argument_group("fixes")
    fixes.add_argument("--fix", action="store_true", help="apply the safe fixes, then check")
    fixes.add_argument("--unsafe-fixes", action="store_true", help="also move files and change what loads")
    fixes.add_argument("--diff", action="store_true", help="only show the fixes; exit 1 if there are any")
    parser.set_defaults(fixed=())
    gate = parser.add_argument_group("the gate")
    gate.add_argument(
        "--fail-on", choices=CHOICES["fail-on"], help="the mildest finding that fails (default: error)"
    )
    gate.add_argument("--min-score", type=float, metavar="N", help="fail if the overall score is below this")
    gate.add_argument("--since", metavar="REF", help="compare with a git commit, and count only new findings")
    gate.add_argument("--allow-empty", action="store_true", help="pass where there is nothing to check")
    gate.add_argument("--config", metavar="FILE", default=True, help="use this, not the repository's own")
    gate.add_argument("--no-config", dest="config", action="store_false", help="use no configuration")
    gate.add_argument(
        "--baseline", metavar="FILE", default=True, help="don't count the findings in this file"
    )
    gate.add_argument("--no-baseline", dest="baseline", action="store_false", help="use no baseline")
    gate.add_argument("--write-baseline", metavar="FILE", help="accept today's errors and warnings")
    add_judge(parser, "the judgement checks")


def run(arguments: argparse.Namespace) -> int:
    try:
        return _run(arguments)
    except NothingToCheck as error:
        if not arguments.allow_empty:
            raise
        note(f"cchealth: {error}")
        return 0


def _run(arguments: argparse.Namespace) -> int:
    judge = judge_of(arguments, "--since", writing=("--fix", "--write-baseline"))
    if arguments.fix or arguments.diff or arguments.unsafe_fixes:
        from cchealth.cli.fixing import run_fixes

        if isinstance(outcome := run_fixes(arguments), int):
            return outcome
        arguments.fixed = outcome
    with progress_bar("Checking") as progress:
        result = check(
            *arguments.paths,
            rubric=arguments.rubric,
            profile=arguments.profile,
            config=arguments.config,
            baseline=arguments.baseline,
            write_baseline=arguments.write_baseline,
            since=arguments.since,
            fail_on=arguments.fail_on,
            min_score=arguments.min_score,
            grades=arguments.grades or arguments.format in _FORMATS_OF_GRADES,
            client=arguments.client,
            judge=judge,
            executor=Workers(arguments.jobs),
            progress=progress,
        )
    if judge and arguments.judge_dry_run:
        return show_requests(judge)
    emit(
        _FORMATS[arguments.format](result, arguments),
        arguments.output,
        for_runner=arguments.format == "github",
    )
    for text in () if arguments.format in _FORMATS_WITH_NOTES else result.notes:
        note(f"cchealth: {text}")
    if result.failures:
        note(f"cchealth: failed: {'; '.join(result.failures)}.")
    return 1 if result.failures else 0
