"""What runs although the configuration's `exclude` keeps it from being checked."""

import os
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.checking.footprint import files_that_run
from cchealth.checking.inspect import Focus
from cchealth.checking.job import Job
from cchealth.checking.run import boundary_of
from cchealth.loader.reader import Reader
from cchealth.loader.targets import load_target
from cchealth.syntax.wording import named


def exclusion_notes(job: Job) -> list[str]:
    hidden = sorted(filter(job.config.excludes, set(_running(job))))
    names = [os.path.relpath(path, boundary_of(path, job.given_paths)) for path in hidden]
    text = f"Excluded, so not checked for security findings, although it runs: {named(names)}."
    return [text] if names else []


def _running(job: Job) -> Iterator[str]:
    """All is loaded again as if nothing were excluded, but no rule is run."""
    for batch in job._replace(config=job.config._replace(exclude=())).plan().batches:
        for target in batch.targets:
            reader = Reader(batch.files, batch.client)
            inventory = load_target(reader, target)
            context = Context(reader, inventory, batch.options, batch.neighbours)
            for thing in filter(Focus(batch.focus, target, inventory), inventory.everything):
                yield from files_that_run(thing, context)
