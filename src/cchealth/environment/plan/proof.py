"""The check that a plan takes nothing from any project that the project uses."""

from collections.abc import Iterator

from cchealth.changes.edit import EditError
from cchealth.environment.plan.draft import Draft, WhatIf, names_of
from cchealth.environment.plan.history import Project
from cchealth.environment.plan.tidying import hook_identity
from cchealth.model.session import Session, State


def require_harmless(draft: Draft, outcome: WhatIf) -> None:
    """Loads every project with the steps taken. Raises `EditError` at the first loss."""
    about = {name for step in outcome.steps for name in step.names}
    for project, before in draft.sessions_at_start():
        left = set(_needed(draft, project, outcome.session(project), about))
        if lost := next((each for each in _needed(draft, project, before, about) if each not in left), None):
            raise EditError(f"`{project.name}` would lose {lost[0]}")


def _needed(
    draft: Draft, project: Project, session: Session, about: set[str]
) -> Iterator[tuple[str, object]]:
    """Each thing in words, and what else tells it from its like."""
    found, history = session.inventory, draft.history

    def is_used_here(names: list[tuple[str, str]]) -> bool:
        use = history.use_of(names)
        return history.is_current(use) and not use.roots.isdisjoint({project.root, None})

    for file in session.settings.files:
        yield f"the settings in `{file.path}`", None
    for plugin in found.plugins:
        if not plugin.skip and plugin.name not in about:
            yield f"the plugin `{plugin.name}`", plugin.id
    for entry in session.listing.entries:
        if entry.state is not State.UNLISTED and is_used_here(names_of(entry)):
            yield f"the model's use of `{entry.name}`", None
    for item in found.definitions:
        if not item.skip and is_used_here(names_of(item)):
            yield f"the {item.kind} `{item.name}`", item.path
    for server in found.servers:
        if not server.skip and is_used_here([("server", server.name)]):
            yield f"the server `{server.name}`", None
    for hook in found.active_hooks:
        yield f"a `{hook.event}` hook", hook_identity(hook)
    if session.style:
        yield f"the output style `{session.style.name}`", None
