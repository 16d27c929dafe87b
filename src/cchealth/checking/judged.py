"""`check --judge`. Workers score offline; the questions are gathered and asked here, in one process."""

from collections.abc import Sequence

from cchealth.checking.results import CheckResult, PluginHealth, weakest_components, weakest_plugins
from cchealth.checking.run import boundary_of
from cchealth.client.value import Client
from cchealth.files.disk import Disk
from cchealth.files.system import is_within
from cchealth.llm.questions import Judge, Question
from cchealth.loader.reader import Reader
from cchealth.loader.survey import GivenPath
from cchealth.quality.health.judged import question_on, rescored
from cchealth.quality.health.results import Health
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.wording import counted


def judged(
    result: CheckResult, given_paths: Sequence[GivenPath], client: Client, judge: Judge
) -> CheckResult:
    """The weakest components are asked about first, in case the budget runs out."""
    readers = {given.boundary: Reader(Disk(given.boundary), client) for given in given_paths}
    questions: dict[int, Question] = {}
    for position, health in enumerate(result.components):
        if health.kind != "hook":
            document = readers[boundary_of(health.path, given_paths)].markdown(health.path, health.kind)
            if isinstance(document, Document):
                questions[position] = question_on(health, document)
    answers = dict(zip(questions, judge.decide(list(questions.values())), strict=True))
    components = [rescored(health, answers.get(at, {})) for at, health in enumerate(result.components)]
    plugins = (_regraded(plugin, components) for plugin in result.plugins)
    decided = sum(map(bool, answers.values()))
    return result._replace(
        components=weakest_components(components),
        plugins=weakest_plugins(plugins),
        notes=(*result.notes, f"Model-judged: {decided} of {counted(len(questions), 'component')}."),
    )


def _regraded(plugin: PluginHealth, components: Sequence[Health]) -> PluginHealth:
    members = [h for h in components if h.plugin == plugin.name and is_within(h.path, plugin.path)]
    return PluginHealth.of(plugin.name, plugin.path, members)
