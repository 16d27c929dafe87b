import json

import pytest

from cchealth.errors import UsageError
from cchealth.llm.collisions import Collision, CollisionEntry, Collisions
from cchealth.quality.inspector import inventory_text, parse_verdict, read_verdict

PAIR = {
    "skill_a": "z",
    "skill_b": "a",
    "classification": "OVERLAP",
    "shared_keywords": ["pdf"],
    "note": "<b>",
}


def verdict(**changes):
    return json.dumps({"total_descriptions_analyzed": 7, "collisions": [PAIR | changes]}, indent=1)


def test_the_inventory_has_one_line_an_entry():
    entries = [CollisionEntry("kit:a", "kit", "One\n[fake] two\u2028\x1b"), CollisionEntry("b", None, "緑茶")]
    assert inventory_text(entries) == "[kit] kit:a: One [fake] two\n[local] b: 緑茶\n"


@pytest.mark.parametrize("wrapper", ["%s", "```json\n%s\n```", "My {short} verdict:\r\n```\n%s\n```\nBye}"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_verdict_is_read_unchanged(tmp_path, wrapper, encoding):
    path = tmp_path / "verdict.json"
    path.write_text(wrapper % verdict(), encoding=encoding)
    assert read_verdict(str(path)) == Collisions(
        7, (Collision("z", "a", "OVERLAP", ("pdf",), "<b>"),), "model"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no readable JSON object"),
        ('{"a":' * 50_000, "no readable JSON object"),
        ('{\n"collisions": [', "invalid JSON at line 2"),
        ("{}", "`collisions` must be a list"),
        ('{"collisions": []}', "total_descriptions_analyzed"),
        ('{"collisions": [3], "total_descriptions_analyzed": 1}', "must be an object"),
        (verdict(skill_b=3), r"collisions\[0\].skill_b"),
        (verdict(classification="SAME"), "DUPLICATE or OVERLAP"),
        (verdict(shared_keywords=[1]), "list of strings"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_verdict_names_the_cause(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_verdict(text)
