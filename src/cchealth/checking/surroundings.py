"""Checks a file that is being edited, and the plugin or project around it.

`check FILE` takes any named file for a component. Here nobody has named it, so a file counts only if a check
of its whole repository would come to it.
"""

import os
from collections.abc import Iterable, Sequence

from cchealth.analysis.context import Context
from cchealth.checking.baseline import Baseline
from cchealth.checking.config import Config
from cchealth.checking.config_file import found_config
from cchealth.checking.inspect import Batch, inspect_target
from cchealth.checking.job import Job
from cchealth.checking.run import Work, merged
from cchealth.client.value import Client
from cchealth.files.system import is_within
from cchealth.loader.marketplaces import marketplace_file
from cchealth.loader.reader import Reader
from cchealth.loader.survey import GivenPath, Target, survey
from cchealth.loader.targets import load_target
from cchealth.model.inventory import Inventory
from cchealth.model.session import Machine
from cchealth.rules.findings import Finding


def job_for(given: GivenPath, client: Client, machine: Machine, config: Config | None = None) -> Job:
    """Unlike `Job.of`, it takes a file that isn't saved yet. Raises `UsageError` on a bad configuration."""
    given = given.on(machine)
    config = config or found_config([given])[0]
    baseline = Baseline(config.baseline, [given]) if config.baseline else None
    return Job((given,), client, config, baseline, grades=False)


class Surroundings:
    def __init__(self, job: Job, reader: Reader) -> None:
        """The job's one path is the file."""
        self.job, self.reader = job, reader
        [given] = job.given_paths
        self.path = path = given.focus
        above = os.path.dirname(os.path.dirname(path))
        # A marketplace's file decides how each of its plugins loads.
        self._governed = above if path == marketplace_file(above) else path
        top = given._replace(focus=given.boundary, anchor=given.boundary)
        self._survey = survey(reader, top, self._is_off_the_way)
        self.targets = () if job.config.excludes(path) else self._nearest(self._survey.targets)

    def findings(self, about: Iterable[str] | None = None) -> list[Finding]:
        """Those that nothing hides: on the components at these paths, or else on all that is around."""
        config, files = self.job.config, self.reader.files
        batch = Batch(
            *(files, (), self.path, self._survey.neighbours, config.options, config.rubric, self.job.client),
            with_grades=False,
        )
        inspections = [
            inspect_target(self.reader, target, batch._replace(focus=focus))
            for target in self.targets
            for focus in ([target.root] if about is None else about)
        ]
        result = merged(inspections, Work((), (), config.rubric, config.excludes))
        return [f for f in self.job.configured(result, lambda _: files).findings if not f.hidden_by]

    def context(self) -> Context:
        """All that loads around the file."""
        inventory = Inventory()
        for target in self.targets:
            inventory.extend(load_target(self.reader, target))
        return Context(self.reader, inventory, self.job.config.options, self._survey.neighbours)

    def _is_off_the_way(self, folder: str) -> bool:
        is_near = is_within(self.path, folder) or is_within(folder, self._governed)
        return not is_near or self.job.config.excludes(folder)

    def _nearest(self, targets: Sequence[Target]) -> tuple[Target, ...]:
        """The innermost that hold the file, their marketplace, and the plugins that the file lists."""
        holding = list(filter(self._holds, targets))
        innermost = max((target.root for target in holding), key=len, default="")
        near = [target for target in holding if target.root == innermost or target.kind == "marketplace"]
        listed = (t for t in targets if any(entry.document.path == self.path for entry in t.entries))
        return (*near, *(target for target in listed if target not in near))

    def _holds(self, target: Target) -> bool:
        places = target.paths if target.kind in ("skills", "agents", "commands") else [target.root]
        return any(is_within(self.path, place) for place in places)
