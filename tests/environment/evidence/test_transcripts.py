import json
import os
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cchealth.environment.evidence import last_session
from cchealth.environment.evidence.transcripts import Uses, read_transcripts
from cchealth.model.components import server_key


def read(config):
    return read_transcripts(str(config), str(config / "projects" / "-my-bakery"))


def call(identity, tool, arguments, day=1):
    block = {"type": "tool_use", "id": identity, "name": tool, "input": {"args": "MARKER", **arguments}}
    return {"type": "assistant", "timestamp": f"2026-03-0{day}T00:00:00Z", "message": {"content": [block]}}


def typed(identity, content, **more):
    stamp = "2026-03-05T00:00:00Z"
    return {"type": "user", "uuid": identity, "timestamp": stamp, "message": {"content": content}, **more}


def reply(model, **more):
    return {"type": "assistant", "version": "2.1.9", "message": {"model": model, "content": "MARKER"}, **more}


def listing(content, names, **more):
    return {"attachment": {"type": "skill_listing", "content": content, "names": names, **more}}


def write(config, name, *lines, modified=1):
    path = config / "projects" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
    path.write_text(text, encoding="utf-8")
    os.utime(path, (modified, modified))


def test_uses_count_once_across_forks_and_include_subagents(tmp_path):
    first = call("1", "Skill", {"skill": "kit:knead"})
    manual = typed("u", "<command-name>/kit:knead</command-name><command-args>MARKER</command-args>")
    write(tmp_path, "a/1.jsonl", first, first, manual, call("2", "mcp__my_db__put", {}, day=2))
    write(tmp_path, "a/fork.jsonl", first, manual, call("3", "Agent", {"subagent_type": "baker"}))
    write(
        tmp_path, "b/1/subagents/x.jsonl", call("4", "Skill", {"skill": "/kit:knead"}), call("5", "Task", {})
    )
    found = read(tmp_path)
    assert found.skills == {"kit:knead": Uses(2, 1, datetime(2026, 3, 5, tzinfo=UTC))}
    assert sorted(found.agents) == ["baker", "general-purpose"]
    assert found.mcp_servers == {server_key("my.db"): Uses(1, 0, datetime(2026, 3, 2, tzinfo=UTC))}
    assert found.files_read == 3
    assert "MARKER" not in repr(vars(found))


def test_quoted_and_repeated_uses_are_not_uses(tmp_path):
    tag = "<command-name>/knead</command-name>"
    write(
        tmp_path,
        "a/1.jsonl",
        call("1", "Skill", {"skill": "knead"}) | {"type": "api-request-blob"},
        typed("a", [{"type": "tool_result", "content": tag}]),
        typed("b", tag, isMeta=True),
        typed("c", tag, isCompactSummary=True),
    )
    assert read(tmp_path).skills == {}


def test_the_newest_answered_session_of_this_project(tmp_path):
    write(tmp_path, "-my-bakery/old.jsonl", reply("old"))
    write(
        tmp_path,
        "-my-bakery/new.jsonl",
        listing("- gone: MARKER", ["gone"]),
        listing("- a (b): MARKER\n- kit:c\n- d (e)\n- kit: x", ["a", "kit:c", "d", "kit"], isInitial=True),
        listing("- late: MARKER", ["late"], isInitial=False),
        reply("sonnet", requestedModel="sonnet[1m]"),
        reply("haiku", isSidechain=True),
        reply("<synthetic>"),
        modified=2,
    )
    write(tmp_path, "-my-bakery/unanswered.jsonl", typed("u", "hi"), modified=3)
    write(tmp_path, "-my-bakery/new/subagents/x.jsonl", reply("subagent"), modified=4)
    write(tmp_path, "-my-bakery-two/x.jsonl", reply("other"), modified=5)
    session = read(tmp_path).newest
    assert (session.model, session.client_version) == ("sonnet[1m]", "2.1.9")
    assert session.listing == {"a": True, "kit:c": False, "d": False, "kit": True, "late": True}


def test_bad_lines_are_counted_and_their_neighbours_read(tmp_path, monkeypatch):
    monkeypatch.setattr(last_session, "MAX_LINE_BYTES", 500)
    use = json.dumps(call("1", "Skill", {"skill": "knead"}))
    write(tmp_path, "a/1.jsonl", use[:40], "", use[:-1], typed("u", "x" * 2000), use + "\r")
    found = read(tmp_path)
    assert (found.unreadable_lines, found.skills["knead"].by_model) == (2, 1)


@pytest.mark.skipif(os.name != "posix", reason="needs FIFOs and links")
def test_fifos_and_loops_are_never_opened(tmp_path):
    write(tmp_path, "-my-bakery/1.jsonl", reply("opus"))
    folder = tmp_path / "projects/-my-bakery"
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "loop.jsonl").symlink_to("loop.jsonl")
    (folder / "up").symlink_to("..")
    found = read(tmp_path)
    assert (found.files_read, found.unreadable_files, found.newest.model) == (1, 2, "opus")


def test_no_transcripts(tmp_path):
    assert not any(vars(read(tmp_path / "gone")).values())


KEYS = "type message content name input skill id timestamp attachment names model text".split()  # noqa: SIM905
WORDS = ["assistant", "user", "tool_use", "Skill", "mcp__", "skill_listing", "0001-01-01T00:00+09:00"]
JUNK = st.recursive(
    st.none() | st.integers() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
)


@given(key=st.sampled_from(KEYS), value=JUNK)
def test_a_changed_format_never_hides_good_lines(tmp_path, key, value):
    def changed(node):
        if isinstance(node, dict):
            return {name: value if name == key else changed(child) for name, child in node.items()}
        return [changed(child) for child in node] if isinstance(node, list) else node

    odd = [
        call("1", "Skill", {"skill": "x"}),
        reply("m"),
        listing("- x", ["x"]),
        typed("u", "<command-name>"),
    ]
    write(tmp_path, "-my-bakery/1.jsonl", *changed(odd), call("2", "Skill", {"skill": "knead"}))
    assert read(tmp_path).skills["knead"].by_model == 1
