"""Questions that take reading to answer, and the interface of whoever answers them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from cchealth.syntax.frontmatter import Document

PASS, WARN, FAIL, NOT_APPLICABLE = "pass", "warn", "fail", "n/a"


class Topic(NamedTuple):
    """`criterion` is what a pass means. `cure` serves where a verdict brings none of its own."""

    criterion: str
    cure: str


class Question(NamedTuple):
    """Topics to decide about one skill, agent or command."""

    kind: str
    name: str
    description: str
    """The text by which the model chooses it."""
    document: Document
    topics: Mapping[str, Topic]
    earlier: Document | None = None
    """The revision to compare it with, for a topic that asks for that."""


class Verdict(NamedTuple):
    status: str
    evidence: str = ""
    cure: str = ""
    better_kind: str | None = None


class Judge(Protocol):
    def decide(self, questions: Sequence[Question]) -> list[dict[str, Verdict]]:
        """For each question, a verdict by topic. A topic that this judge couldn't decide is left out."""


TOPICS = {
    "triggers": Topic(
        "The description gives two or more situations or phrases that call for it.",
        "Name two or more situations or phrases in `description`: “Use when …, or when …”.",
    ),
    "sections": Topic(
        "The body shows how it is used: usage, examples or steps, under any heading.",
        "Add the steps to follow, or a worked example.",
    ),
    "purpose": Topic(
        "It states clearly what it is for.",
        "Say in `description` what it does and what comes of it.",
    ),
    "agent-description": Topic(
        "The description says when to hand work to this agent.",
        "Say in `description` when to use it: the model delegates by that text alone.",
    ),
    "system-prompt": Topic(
        "The body gives instructions that an agent can act on.",
        "Tell the agent what to do, step by step.",
    ),
    "output-format": Topic(
        "The body defines what the agent hands back, and in what form.",
        "Say what the agent returns, and in what form: its caller sees nothing else.",
    ),
    "notes": Topic(
        "The body gives safety or behaviour guidelines.",
        "Say what the agent must never do, and when it should stop and ask.",
    ),
    "command-description": Topic(
        "The description says what the command does, beyond repeating its name.",
        "Say in `description` what the command does: the `/` menu shows that text.",
    ),
    "examples": Topic(
        "It gives two or more different examples of calling it.",
        "Show two calls with real arguments.",
    ),
    "what-happens": Topic(
        "The body explains what happens when it is called.",
        "Spell out what the command does, in order.",
    ),
    "focus": Topic(
        "It has one focused purpose.",
        "Give it one job, and name that job in `description`.",
    ),
    "naming": Topic(
        "Its name reflects its purpose.",
        "Name it after what it does.",
    ),
    "kind": Topic(
        "It is the right kind: a skill for knowledge or guidance, an agent for autonomous multi-step work, "
        "a command or manual-only skill for what a user calls with arguments, a hook for reacting to events.",
        "Make it the kind that fits its job.",
    ),
    "documentation": Topic(
        "What it declares (description, arguments, tools) matches what its body does.",
        "Make the frontmatter and the body agree.",
    ),
}
