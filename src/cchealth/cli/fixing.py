"""`cchealth check --fix` and `--diff`."""

import argparse
import os
import sys

from cchealth.api.client_name import client_named
from cchealth.checking.fixes import Fixer
from cchealth.checking.job import Job
from cchealth.cli.streams import emit, note
from cchealth.errors import UsageError
from cchealth.files.system import relative
from cchealth.model.session import Machine
from cchealth.output.terminal import printable_lines
from cchealth.rules.findings import Finding
from cchealth.syntax.wording import counted


def run_fixes(arguments: argparse.Namespace) -> int | list[Finding]:
    """An exit code, or the findings that were fixed where the check should go on."""
    if not (arguments.fix or arguments.diff):
        raise UsageError("--unsafe-fixes goes with --fix or --diff.")
    job = Job.of(
        arguments.paths,
        client_named(arguments.client)[0],
        Machine.current(),
        config=arguments.config,
        baseline=False if arguments.write_baseline else arguments.baseline,
        rubric=arguments.rubric,
        profile=arguments.profile,
    )
    fixer = Fixer(job, unsafe=arguments.unsafe_fixes, write=not arguments.diff)
    fixer.run()
    for (path, rule), harm in fixer.declined.items():
        note(f"not fixed {relative(path, os.getcwd())}, because {harm} ({rule})")
    if arguments.diff:
        shown = printable_lines(fixer.diff.replace("\r\n", "\n"))
        emit(shown if sys.stdout.isatty() and not arguments.output else fixer.diff, arguments.output)
        note(f"Would fix {counted(len(fixer.fixed), 'finding')}.")
        return 1 if fixer.fixed else 0
    for finding in fixer.fixed:
        title = finding.edit.title if finding.edit else ""
        note(f"fixed {relative(finding.path, os.getcwd())}:{finding.line}: {title} ({finding.rule})")
    note(f"Fixed {counted(len(fixer.fixed), 'finding')}.")
    if fixer.failures:
        raise UsageError(" ".join([*fixer.failures, "No file was left half written."]))
    # A fix may have moved the very file that was named.
    arguments.paths = [_nearest_existing(path) for path in arguments.paths]
    return list(fixer.fixed)


def _nearest_existing(path: str) -> str:
    while path and not os.path.lexists(path):
        path = os.path.dirname(path)
    return path or "."
