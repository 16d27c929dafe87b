import os
import sys

import pytest

from cchealth.llm.collisions import CollisionEntry
from cchealth.quality import semantic
from cchealth.quality.collisions import find_collisions

ENTRIES = [
    CollisionEntry("a", None, "Make photos smaller so that web pages load faster."),
    CollisionEntry("b", None, "Reduce image size to speed up website loading."),
    CollisionEntry("c", None, "Draft a rental contract for a flat."),
    CollisionEntry("d", None, "Draft a rental contract for a flat."),
    CollisionEntry("e", None, "議事録を要約する"),
    CollisionEntry("f", None, "脆弱性を検査する"),
]


def names(result):
    return [(pair.skill_a, pair.skill_b) for pair in result.collisions]


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    result = find_collisions(ENTRIES, semantic=True)
    assert (result.method, names(result)) == ("tf-idf", [("c", "d")])
    assert "cchealth[semantic]" in result.notice


def test_a_failed_download(monkeypatch):
    def refuse(_):
        raise ConnectionError("MARKER")

    pytest.importorskip("onnxruntime")
    monkeypatch.setattr(semantic, "_model_file", refuse)
    result = find_collisions(ENTRIES, semantic=True)
    assert (result.method, names(result)) == ("tf-idf", [("c", "d")])
    assert "could not be downloaded" in result.notice and "MARKER" not in result.notice


@pytest.mark.skipif(
    os.environ.get("CCHEALTH_TEST_MODEL") != "1", reason="set CCHEALTH_TEST_MODEL=1 to download"
)
def test_the_real_model_finds_a_paraphrase():
    result = find_collisions(ENTRIES, semantic=True)
    assert (result.method, result.notice) == ("embeddings", None)
    assert names(result) == [("c", "d"), ("a", "b")]
