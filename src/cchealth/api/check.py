"""`check`: findings and grades."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cchealth.api.client_name import client_named
from cchealth.checking.baseline import Baseline
from cchealth.checking.gate import gated
from cchealth.checking.job import Job
from cchealth.checking.results import CheckResult
from cchealth.checking.run import Executor, Progress
from cchealth.errors import NothingToCheck, UsageError
from cchealth.files.system import AnyPath
from cchealth.model.session import Machine

if TYPE_CHECKING:
    from cchealth.llm.model import ModelJudge


def check(
    *paths: AnyPath,
    rubric: str | None = None,
    profile: str | None = None,
    config: AnyPath | bool = True,
    baseline: AnyPath | bool = True,
    write_baseline: AnyPath | None = None,
    since: str | None = None,
    fail_on: str | None = None,
    min_score: float | None = None,
    grades: bool = True,
    client: str | None = None,
    judge: ModelJudge | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> CheckResult:
    """Check files, skills, plugins, marketplaces, projects or trees of them; by default, the working folder.

    `config` and `baseline` each take a file, True for the repository's own, or False for none. The other
    options overrule the configuration. The result's `failures` is empty if the gate passed.
    With `grades=False` it gives findings alone, sooner, unless a minimum score or a judge needs the grades.
    `client` is the version of Claude Code to check for; by default, the newest that is recorded.
    A `judge` decides the judgement checks in place of the heuristics.
    Work goes to `executor` if one is given; its workers must see the same paths.
    Raises `UsageError` if a path, option or ref is wrong, or nothing was found to check.
    """
    followed, unrecorded = client_named(client)
    job = Job.of(
        paths,
        followed,
        Machine.current(),
        config=config,
        rubric=rubric,
        profile=profile,
        baseline=False if write_baseline else baseline,
        fail_on=fail_on,
        min_score=min_score,
        grades=grades or judge is not None,
    )
    if since is None:
        result = job.result(executor=executor, progress=progress)
    elif judge:
        raise UsageError("`--since` compares offline grades, so it can't be combined with `--judge`.")
    elif write_baseline:
        raise UsageError("A baseline accepts all of today's findings, so it can't be written with `--since`.")
    else:
        from cchealth.checking.since import result_since

        result = result_since(job, since, executor, progress)
    if job.config.exclude:
        from cchealth.checking.excluded import exclusion_notes

        result = result._replace(notes=(*result.notes, *exclusion_notes(job)))
    if not (result.checked or result.findings or (result.since and result.since.capabilities)):
        named = ", ".join(os.fspath(path) for path in paths) or "."
        excluded = f" outside what {job.config.path} excludes" if job.config.exclude else ""
        text = f"Found no skill, agent, command, plugin, marketplace or project in {named}{excluded}."
        raise NothingToCheck(" ".join([text, *result.notes]))
    if unrecorded:
        result = result._replace(notes=(*result.notes, unrecorded))
    if judge:
        from cchealth.checking.judged import judged

        result = gated(judged(result, job.given_paths, job.client, judge), job.config)
    if write_baseline:
        written = Baseline(os.fspath(write_baseline), job.given_paths, must_exist=False)
        notes = (*result.notes, written.write(result.findings))
        return gated(
            result._replace(findings=tuple(written.applied(result.findings)), notes=notes), job.config
        )
    return result
