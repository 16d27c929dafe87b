"""`cchealth assess`."""

import argparse
import gc
import os
from collections.abc import Iterator
from importlib import import_module

from cchealth.api.assess import assess
from cchealth.assessment.results import AssessResult
from cchealth.checking.config import score_limit
from cchealth.cli.judge_options import add_judge, judge_of, show_requests
from cchealth.cli.options import add_assessment, add_output, add_verbose
from cchealth.cli.streams import emit, note, progress_bar, terminal
from cchealth.output.assess import text as assess_text
from cchealth.output.repositories import checked_folder
from cchealth.syntax.wording import counted

_LARGE_COLLECTION = 2000
_RENDERERS = {"json": "assess.json", "yaml": "assess.yaml", "md": "assess.markdown"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="skills, or trees of them (default: this folder)"
    )
    add_output(parser, ("text", *_RENDERERS, "html"))
    add_verbose(parser)
    add_assessment(parser)
    parser.add_argument("--since", metavar="REF", help="compare with a git revision")
    parser.add_argument(
        "--apply", nargs="*", metavar="ID", help="make the automatic proposals: all, or these"
    )
    parser.add_argument("--record", action="store_true", help="append the scores to .cchealth/history.jsonl")
    parser.add_argument(
        "--min-score", type=float, metavar="N", help="exit with 1 if a skill scores below this"
    )
    add_judge(parser, "the items that take reading")


def run(arguments: argparse.Namespace) -> int:
    judge = judge_of(arguments, "--record", writing=("--apply",))
    least = score_limit(arguments.min_score or 0)
    # `--apply` takes every word after it, and `cchealth assess --apply skills/` means a path.
    paths = arguments.paths or [word for word in arguments.apply or () if os.path.exists(word)]
    ids = [word for word in arguments.apply or () if arguments.paths or word not in paths]
    with progress_bar("Assessing") as progress:
        result = assess(
            *paths,
            profile=arguments.profile,
            as_of=arguments.as_of,
            since=arguments.since,
            apply=ids or arguments.apply is not None,
            record=arguments.record,
            judge=judge,
            progress=progress,
        )
    if judge and arguments.judge_dry_run:
        return show_requests(judge)
    if len(result.skills) > _LARGE_COLLECTION:
        # Frees the skills' texts, which refer to each other, before the output needs as much again.
        gc.collect()
    failing = sum(skill.score < least for skill in result.skills)
    if arguments.format == "html":
        failures = [f"{counted(failing, 'skill')} below the minimum score of {least:g}"] if failing else []
        page = import_module("cchealth.output.assess.page")
        emit(page.render(result, checked_folder(paths), failures), arguments.output)
    else:
        emit(_rendered(result, arguments), arguments.output)
    for text in result.notes:
        note(text)
    if failing:
        note(f"Below the minimum score of {least:g}: {counted(failing, 'skill')}.")
    return 1 if failing else 0


def _rendered(result: AssessResult, arguments: argparse.Namespace) -> str | Iterator[str]:
    if arguments.format == "text":
        return assess_text.render(result, terminal(arguments.output), os.getcwd(), verbose=arguments.verbose)
    render = import_module(f"cchealth.output.{_RENDERERS[arguments.format]}").render
    text: str | Iterator[str] = render(result, os.getcwd())
    return text
