import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cchealth.llm.collisions import CollisionEntry
from cchealth.quality.collisions import find_collisions
from cchealth.quality.similarity import MAX_NEIGHBOURS, stem, terms_of

REVIEW = "Review code changes for bugs, security holes and style problems before a merge."
SIMILAR = "Reviews pull requests and code changes for bugs, security risks and missing tests."
BREAD = CollisionEntry("bread", None, "Use when the user asks to bake sourdough bread.")


def pairs(*entries):
    entries = [CollisionEntry(name, name.rpartition(":")[0] or None, text) for name, text in entries]
    return [(c.skill_a, c.skill_b, c.classification) for c in find_collisions([*entries, BREAD]).collisions]


def test_a_candidate_names_its_evidence():
    result = find_collisions(
        [
            BREAD,
            CollisionEntry("a", None, REVIEW),
            CollisionEntry("x", None, " "),
            CollisionEntry("b", "p", SIMILAR),
        ]
    )
    (pair,) = result.collisions
    assert (result.total_descriptions_analyzed, result.method, result.notice) == (3, "tf-idf", None)
    assert (pair.classification, pair.positions) == ("OVERLAP", (1, 3))
    assert set(pair.shared_keywords) == {"review", "code", "changes", "bugs", "security"}
    assert 0.38 <= pair.similarity < 0.75


@pytest.mark.parametrize("other", [REVIEW, REVIEW.upper(), REVIEW.replace("holes", "flaws")])
def test_duplicates(other):
    assert pairs(("kit:a", REVIEW), ("kit:b", other)) == [("kit:a", "kit:b", "DUPLICATE")]


def test_text_without_spaces():
    first, second = "データベースの性能を分析して改善案を提示する", "データベースの性能を分析して改善する"
    assert [p[:2] for p in pairs(("a", first), ("b", second), ("c", "画像を圧縮して保存する"))] == [
        ("a", "b")
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("a", "Use when the user asks to tune a piano."), ("b", "Use when the user asks to fix a tap.")),
        (("a", "Encrypt files and folders with a key."), ("b", "Decrypt files and folders with a key.")),
        (("a", "Deploy a container service to Azure."), ("b", "Deploy a container service to Heroku.")),
        (
            ("slack:post", "Post chat messages to a Slack channel or thread."),
            ("teams:post", "Post chat messages to a Teams channel quickly."),
        ),
        (
            ("kit:lint", "Lint slide decks and speaker notes for typos."),
            ("kit:print", "Print slide decks and speaker notes on paper."),
        ),
        (("quick", f"{REVIEW} For a whole branch, use `deep`."), ("kit:deep", SIMILAR)),
        (("kit:deep", SIMILAR), ("quick", f"{REVIEW} Otherwise see kit:deep.")),
        (("a", REVIEW), ("b", f"Draw charts. Do not use to {REVIEW}")),
    ],
)
def test_quiet_on_boilerplate_complements_and_referrals(first, second):
    assert pairs(first, second) == []


def test_many_copies_give_linear_output_that_names_every_one():
    same = [(f"s{i}", REVIEW) for i in range(300)]
    alike = [
        (f"a{i}", f"Tune slow database queries, indexes and table plans, edition{i}.") for i in range(300)
    ]
    found = pairs(*same, *alike)
    assert len(found) <= 300 + 300 * MAX_NEIGHBOURS
    assert len({name for pair in found for name in pair[:2]}) == 600


@pytest.mark.parametrize(
    "forms", ["test tests testing tested", "query queries", "generate generator generation generates", "use"]
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_language_names_survive():
    assert list(terms_of("C++ and C# in the API").values()) == ["c++", "c#", "api"]


@given(st.lists(st.lists(st.sampled_from([*REVIEW.split(), "検索", "not for", "\ud800"])).map(" ".join)))
def test_pairs_are_distinct_and_in_range(texts):
    found = find_collisions([CollisionEntry(f"n{i}", None, text) for i, text in enumerate(texts)]).collisions
    assert len({pair.positions for pair in found}) == len(found)
    assert all(pair.positions[0] < pair.positions[1] and 0 < pair.similarity <= 1 for pair in found)


def test_the_default_imports_no_model_code():
    code = "import sys, cchealth.quality.collisions as c; c.find_collisions([]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"numpy", "huggingface_hub", "cchealth.quality.semantic"}.isdisjoint(modules.split())


def test_one_job_for_two_platforms_is_no_duplicate():
    text = "Instrument a {} application with the tracing distribution for automatic spans, metrics and logs."
    assert pairs(("trace-java", text.format("Java")), ("trace-dotnet", text.format(".NET"))) == []
