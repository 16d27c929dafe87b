"""The flags of `--judge`, which `check`, `env` and `assess` share."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from cchealth.cli.streams import emit, note
from cchealth.errors import UsageError

if TYPE_CHECKING:
    from cchealth.llm.model import ModelJudge


def add_judge(parser: argparse.ArgumentParser, decides: str) -> None:
    group = parser.add_argument_group("a model as judge (needs cchealth[judge] and ANTHROPIC_API_KEY)")
    group.add_argument("--judge", action="store_true", help=f"let Claude decide {decides}; this costs money")
    group.add_argument("--judge-model", metavar="MODEL", help="an alias or a model id (default: sonnet)")
    group.add_argument("--judge-budget", type=float, metavar="USD", help="the most to spend (default: 1)")
    group.add_argument(
        "--judge-dry-run", action="store_true", help="print the requests as JSON in place of the result"
    )


def judge_of(
    arguments: argparse.Namespace, *excluded: str, writing: tuple[str, ...] = ()
) -> ModelJudge | None:
    """None unless it was asked for. It can't go with the `excluded` flags, nor a dry run with `writing`."""
    given = {"model": arguments.judge_model, "budget": arguments.judge_budget}
    options = {name: value for name, value in given.items() if value is not None}
    if not (arguments.judge or arguments.judge_dry_run):
        if options:
            raise UsageError(f"--judge-{next(iter(options))} needs --judge.")
        return None
    own = "--judge-dry-run" if arguments.judge_dry_run else "--judge"
    for flag in (*excluded, *(writing if arguments.judge_dry_run else ())):
        if getattr(arguments, flag.removeprefix("--").replace("-", "_")) not in (None, False):
            raise UsageError(f"{own} can't be combined with {flag}.")
    from cchealth.llm.model import ModelJudge

    return ModelJudge(**options, dry_run=arguments.judge_dry_run, notify=note)


def show_requests(judge: ModelJudge) -> int:
    """The end of a dry run. It goes to stdout, so that it never replaces a report at `--output`."""
    from cchealth.output.json_document import json_document

    emit(json_document({"requests": judge.requests}), None)
    return 0
