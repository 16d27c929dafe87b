"""The points of each item, and the kinds of proposal."""

from functools import lru_cache
from typing import NamedTuple

from cchealth.assessment.results import Priority
from cchealth.syntax.secrets import mask


class Weight(NamedTuple):
    part: str
    points: int
    title: str


RUBRIC = {
    "well-formed": Weight("structure", 10, "Well-formed"),
    "references": Weight("structure", 8, "Reference delivery"),
    "contract": Weight("structure", 4, "Handoff contract"),
    "sections": Weight("structure", 5, "Standard sections"),
    "size": Weight("structure", 3, "Size"),
    "capabilities": Weight("content", 5, "Capabilities"),
    "boundaries": Weight("content", 5, "Boundaries"),
    "confirmation": Weight("content", 5, "Confirmation"),
    "depth": Weight("content", 5, "Depth"),
    "workflow": Weight("content", 5, "Workflow"),
    "partners": Weight("integration", 5, "Partners"),
    "collaboration": Weight("integration", 5, "Collaboration"),
    "handoffs": Weight("integration", 5, "Handoffs"),
    "autorun": Weight("integration", 3, "Autorun"),
    "hub": Weight("integration", 2, "Hub"),
    "logging": Weight("activity", 5, "Logging"),
    "journal": Weight("activity", 5, "Journal"),
    "git": Weight("activity", 5, "Git guidelines"),
    "recent": Weight("freshness", 4, "Recent"),
    "alignment": Weight("freshness", 3, "Alignment"),
    "deprecated": Weight("freshness", 3, "Nothing deprecated"),
}

# The rules of `check` whose findings cost points, by the remedy that they lead to.
ITEM_RULES = {
    "loading": ("file-name",),
    "frontmatter": (
        "wrong-encoding",
        "frontmatter-lost",
        "frontmatter-cut",
        "no-description",
        "nobody-can-invoke",
    ),
    "fields": ("frontmatter-repaired", "duplicate-key", "misspelt-key", "bad-value", "description-cut"),
    "references": ("unreplaced-variable",),
    "delegation": ("manual-only-call",),
    "stale": ("unknown-tool",),
}


class ProposalKind(NamedTuple):
    title: str
    priority: Priority
    after: tuple[str, ...] = ()


P1, P2, P3 = Priority

# Each comes after all that it depends on.
PROPOSAL_KINDS = {
    "loading": ProposalKind("Make it load", P1),
    "security": ProposalKind("Make it safe to use", P1),
    "frontmatter": ProposalKind("Repair the frontmatter", P1, ("loading",)),
    "fields": ProposalKind("Correct the frontmatter's fields", P3, ("frontmatter",)),
    "repairs": ProposalKind("Make the repairs that `check --fix` offers", P3),
    "outcome": ProposalKind("Say what it delivers", P1, ("frontmatter",)),
    "references": ProposalKind("Repair paths that lead nowhere", P1),
    "variables": ProposalKind("Give its paths a variable that is replaced", P2),
    "dead-partners": ProposalKind("Replace partners that don't exist", P1),
    "partners": ProposalKind("Declare its partners", P1),
    "capabilities": ProposalKind("List its capabilities for routing", P1),
    "description": ProposalKind("Make the description match the body", P2, ("frontmatter", "outcome")),
    "merge": ProposalKind("Merge it with its twin", P2),
    "template": ProposalKind("Replace the template text", P2),
    "instructions": ProposalKind("Turn topics and slogans into instructions", P2),
    "stubs": ProposalKind("Fill or drop its hollow references", P2, ("references",)),
    "boundaries": ProposalKind("State its boundaries", P2),
    "workflow": ProposalKind("Make the workflow executable", P2, ("outcome",)),
    "confirmation": ProposalKind("Say when to stop and ask", P2, ("boundaries",)),
    "envelope": ProposalKind("Make its handoff format reachable", P1),
    "delegation": ProposalKind("Call only what can be called", P1),
    "one-way": ProposalKind("Settle one-way partner links", P2, ("partners", "dead-partners")),
    "flows": ProposalKind("Give each flow an owner", P2, ("partners", "dead-partners")),
    "overlap": ProposalKind("Set it apart from its siblings", P2, ("description",)),
    "handoffs": ProposalKind("Define its handoffs", P2, ("partners", "dead-partners")),
    "recipes": ProposalKind("List every recipe among its capabilities", P3, ("capabilities",)),
    "interface": ProposalKind("Say what it hands on", P3),
    "autorun": ProposalKind("Define the autorun contract", P1),
    "task-types": ProposalKind("Cover each autorun task type", P2, ("autorun",)),
    "hub": ProposalKind("Return results through the hub", P1),
    "operations": ProposalKind("State its logging and journal duties", P2),
    "git": ProposalKind("Point to the git guidelines", P3),
    "roster": ProposalKind("Add it to the roster", P2),
    "counts": ProposalKind("Correct what disagrees with the collection", P3),
    "stale": ProposalKind("Replace stale names", P3, ("dead-partners",)),
    "depth": ProposalKind("Give it knowledge to act on", P3, ("references",)),
    "filler": ProposalKind("Cut what says nothing", P3),
    "listings": ProposalKind("Shorten its program listings", P3),
    "textbook": ProposalKind("Trade its general sections for particular ones", P3),
    "shorten": ProposalKind("Keep only what every use needs", P3),
    "sections": ProposalKind("Complete the standard sections", P3, ("boundaries", "workflow")),
    "size": ProposalKind("Move detail into references", P3),
}


# Gaps name what a skill's author wrote, and the same ones come up in skill after skill.
masked = lru_cache(maxsize=1 << 14)(mask)
