from hypothesis import given
from hypothesis import strategies as st

from cchealth.client.versions import NEWEST
from cchealth.loader.listing import build_listing
from cchealth.loader.skills import skill_from
from cchealth.model.components import Origin, Scope
from cchealth.model.session import Model, State
from cchealth.model.settings import Settings
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Source

SIZES = st.lists(st.integers(1, 2000), min_size=1, max_size=12)
BUDGETS = st.integers(1, 15_000)


def listing_of(sizes, budget, usage=None):
    sources = (Source("/SKILL.md", f"---\ndescription: {'x' * size}\n---\n".encode()) for size in sizes)
    origin = Origin(Scope.USER, "/")
    skills = [
        skill_from(Document(source), "skill", f"s{n}", origin, NEWEST) for n, source in enumerate(sources)
    ]
    settings = Settings((), {}, {"SLASH_COMMAND_TOOL_CHAR_BUDGET": str(budget)})
    return build_listing(skills, settings, Model("m", "test", 200_000, 4, 200_000), usage or {}, 0, NEWEST)


@given(SIZES, BUDGETS)
def test_the_budget_is_kept_and_nothing_that_fits_is_left_out(sizes, budget):
    listing = listing_of(sizes, budget)
    bare = [entry for entry in listing.entries if entry.state is State.NAME_ONLY]
    assert listing.sent <= max(budget, listing_of(sizes, 1).sent)
    assert bool(bare) == (listing.wanted > budget)
    assert all(listing.sent + entry.full_width - entry.bare_width > budget for entry in bare)


@given(SIZES, BUDGETS)
def test_the_only_used_skill_is_served_first(sizes, budget):
    last = len(sizes) - 1
    entry = listing_of(sizes, budget, {f"s{last}": {"usageCount": 1, "lastUsedAt": 0}}).entries[last]
    fits = listing_of(sizes, 1).sent + entry.full_width - entry.bare_width <= budget
    assert (entry.state is State.LISTED) == fits
