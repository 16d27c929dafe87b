"""What a body refers to: files, and other skills, commands and agents. Each is worked out once a run."""

from __future__ import annotations

import os

from cchealth.analysis.context import Context
from cchealth.analysis.mentioned_components import ComponentMention, find_components
from cchealth.analysis.mentioned_files import ComponentFolders, FileMention, find_files
from cchealth.model.components import Agent, Scope, Skill
from cchealth.syntax.frontmatter import Document

__all__ = ["FileMention", "component_mentions", "document_mentions", "file_mentions"]


def file_mentions(component: Skill | Agent, context: Context) -> list[FileMention]:
    """Each file that the body refers to and that can be judged from here, once, in order."""
    return document_mentions(component.document, component, context)


def document_mentions(document: Document, component: Skill | Agent, context: Context) -> list[FileMention]:
    """The same for any Markdown document that is read on behalf of `component`, such as a reference."""
    return context.once(
        ("file mentions", document.path, component.path),
        lambda: find_files(document, _home(component), context),
    )


def component_mentions(component: Skill | Agent, context: Context) -> list[ComponentMention]:
    """Each skill, command and agent that the frontmatter or the body names, resolved or not."""
    return context.once(("component mentions", component.path), lambda: find_components(component, context))


def _home(component: Skill | Agent) -> ComponentFolders:
    origin = component.origin
    return ComponentFolders(
        skill=os.path.dirname(component.path) if component.kind == "skill" else None,
        plugin=origin.root if origin.plugin else None,
        project=origin.root if origin.scope in (Scope.PROJECT, Scope.LOCAL) else None,
        root=origin.root,
    )
