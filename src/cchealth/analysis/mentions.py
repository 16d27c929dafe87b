"""What a body refers to: files, and other skills, commands and agents. Each is worked out once a run."""

from cchealth.analysis.context import Context
from cchealth.analysis.mentioned_components import ComponentMention, find_components
from cchealth.analysis.mentioned_files import FileMention, find_files
from cchealth.model.components import Agent, Skill
from cchealth.syntax.frontmatter import Document

__all__ = ["FileMention", "component_mentions", "file_mentions", "may_name", "missing_pages"]


def file_mentions(component: Skill | Agent, context: Context) -> list[FileMention]:
    """Each file that the body refers to and that can be judged from here, once, in order."""
    return context.once(
        ("file mentions", component.path), lambda: find_files(component.document, component, context)
    )


def missing_pages(reference: Document, skill: Skill, context: Context) -> list[FileMention]:
    """The pages that one of a skill's references points to, and that aren't there."""
    mentions = find_files(reference, skill, context, only_pages=True)
    return [mention for mention in mentions if not mention.exists]


def may_name(text: str, relative: str) -> bool:
    """Whether a model could find a known file from this text: by its name, or by its folder as a whole."""
    parent, _, name = relative.rpartition("/")
    at = text.find(name)
    while at > 0 and (text[at - 1].isalnum() or text[at - 1] in "-_") and text[at - 1].isascii():
        at = text.find(name, at + 1)
    return at >= 0 or (bool(parent) and any(f"{parent}/{mark}" in text for mark in "`)<{*[ "))


def component_mentions(component: Skill | Agent, context: Context) -> list[ComponentMention]:
    """Each skill, command and agent that the frontmatter or the body names, resolved or not."""
    return context.once(("component mentions", component.path), lambda: find_components(component, context))
