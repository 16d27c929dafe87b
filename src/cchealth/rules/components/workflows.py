"""Workflows that don't load, or don't say what their author meant."""

from collections.abc import Iterator

from cchealth.model.components import Workflow
from cchealth.model.skips import Cause, Skip
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax import javascript

_DOCS = "workflows"


@rule("workflow-meta", Severity.ERROR, causes=(Cause.WORKFLOW_META,), docs=_DOCS)
def workflow_meta(subject: Skip | Workflow) -> Iterator[Problem]:
    """A workflow must begin with `export const meta = {…}`, holding a name and a description.

    The client reads that object without running the script, so it may hold only plain values.
    Another spelling of `whenToUse` is ignored; that is a warning.

    Bad `.claude/workflows/brew.js`:
        export const meta = { name: 'brew', description: 'Brews ' + 'tea' }
    Good `.claude/workflows/brew.js`:
        export const meta = { name: 'brew', description: 'Brews tea' }
    """
    if isinstance(subject, Skip):
        yield Problem.of(subject)
        return
    for key in subject.fields:
        if key.lower().replace("_", "").replace("-", "") == "whentouse" and not subject.when_to_use:
            text = f"The client reads only text under `whenToUse`, so the model never sees this `{key}`."
            cure = "Write `whenToUse: '…'`."
            yield Problem(subject.place(key), text, cure, severity=Severity.WARNING, field=key)


@rule("workflow-ending", Severity.INFO, causes=(Cause.WORKFLOW_ENDING,), docs=_DOCS)
def workflow_ending(skip: Skip) -> Iterator[Problem]:
    """Only a file that ends in lower-case `.js` is listed as a workflow.

    This is advice, because a skill may start such a script by its path.

    Bad `.claude/workflows/brew.mjs`:
        export const meta = { name: 'brew', description: 'Brews tea' }
    Good `.claude/workflows/brew.js`:
        export const meta = { name: 'brew', description: 'Brews tea' }
    """
    yield Problem.of(skip)


@rule("workflow-syntax", Severity.WARNING, docs=_DOCS)
def workflow_syntax(workflow: Workflow) -> Iterator[Problem]:
    """The client reads only `meta` to list a workflow, so a later syntax error shows when it runs.

    So does an import: a workflow can load no module.

    Bad `.claude/workflows/brew.js`:
        export const meta = { name: 'brew', description: 'Brews tea' }
        const cups: number = 2
    Good `.claude/workflows/brew.js`:
        export const meta = { name: 'brew', description: 'Brews tea' }
        const cups = 2
    """
    if not workflow.fields:
        return
    source, program = workflow.source, javascript.parse(workflow.source.text)
    nodes = javascript.walk(program) if "import" in source.text else ()
    if node := javascript.first_error(program):
        problem, cure = "has a syntax error", "Correct it. A workflow is plain JavaScript, without types."
    elif node := next((node for node in nodes if node.type == "import"), None):
        problem, cure = "imports a module", "Put the work that needs it in an agent's task."
    else:
        return
    place = source.place(javascript.span_of(node, source.text).start)
    yield Problem(place, f"The script {problem}, so this workflow is listed but fails when it runs.", cure)
