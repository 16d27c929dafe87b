"""`fix`: makes the fixes that are proven on the overlay."""

from typing import NamedTuple

from cchealth.api.client_name import client_named
from cchealth.checking.fixes import Fixer
from cchealth.checking.job import Job
from cchealth.checking.results import CheckResult
from cchealth.files.system import AnyPath
from cchealth.model.session import Machine
from cchealth.rules.findings import Finding


class FixResult(NamedTuple):
    fixed: tuple[Finding, ...]
    """What was fixed, or with `write=False` would be."""
    diff: str
    """The changes, with secrets masked and paths relative to the working folder."""
    failures: tuple[str, ...]
    """Why a change could not be written. Its files are whole."""
    after: CheckResult


def fix(
    *paths: AnyPath,
    unsafe: bool = False,
    write: bool = True,
    config: AnyPath | bool = True,
    baseline: AnyPath | bool = True,
    rubric: str | None = None,
    profile: str | None = None,
    client: str | None = None,
) -> FixResult:
    """Apply each fix that removes its finding, causes no other and lowers no score.

    `unsafe` adds the fixes that move files or change what the client loads. The other arguments are
    those of `check`.
    """
    followed, _ = client_named(client)
    job = Job.of(
        paths, followed, Machine.current(), config=config, baseline=baseline, rubric=rubric, profile=profile
    )
    fixer = Fixer(job, unsafe=unsafe, write=write)
    before = fixer.run()
    after = job.result(fixer.view) if fixer.fixed or fixer.failures else before
    return FixResult(tuple(fixer.fixed), fixer.diff, tuple(fixer.failures), after)
