"""A version's facts reach the rest of the code through the `Client` that is passed in, and no other way."""

import ast
import pickle
import re
from pathlib import Path

from trees import build, hooks, serious, skill

import cchealth
from cchealth.checking.job import Job
from cchealth.client.versions import NEWEST
from cchealth.files.disk import Disk
from cchealth.loader.reader import Reader
from cchealth.loader.session import load_session
from cchealth.model.session import Launch, Machine

SOURCE = Path(cchealth.__file__).parent
FREE_TO_IMPORT = ("cchealth.client.constants", "cchealth.client.shapes", "cchealth.client.versions")
OTHER = NEWEST._replace(
    version="1.0.0",
    listing=NEWEST.listing._replace(entry_characters=5, bundled_widths={"old": 10}),
    hooks=NEWEST.hooks._replace(events={}),
)


def test_other_code_names_the_groups_of_facts_only_as_types():
    """The import contract covers `NEWEST`. This covers getting at a group's defaults."""
    groups = {type(group).__name__ for group in (NEWEST, *NEWEST[1:])}
    misuses = []
    for path in set(SOURCE.rglob("*.py")) - set(SOURCE.glob("client/*.py")):
        if "cchealth.client" not in (text := path.read_text("utf-8")):
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in groups:
                misuses.append((path, node.lineno))
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("cchealth.client"):
                are_classes = all(re.match("[A-Z][a-z]", alias.name) for alias in node.names)
                if not are_classes and node.module not in FREE_TO_IMPORT:
                    misuses.append((path, node.lineno))
    assert misuses == []


def test_it_crosses_to_a_worker():
    assert pickle.loads(pickle.dumps(OTHER)) == OTHER


def test_a_session_follows_the_value(tmp_path):
    build(tmp_path, {".claude/skills/brew/SKILL.md": skill("Brews tea")})
    session = load_session(Reader(Disk(), OTHER), Launch(Machine.current(), str(tmp_path), OTHER))
    assert [(entry.name, entry.text) for entry in session.listing.entries] == [
        ("brew", "Brew…"),
        ("old", None),
    ]


def test_a_check_follows_the_value(tmp_path):
    build(tmp_path, {".claude/settings.json": hooks()})
    assert serious(Job.of([tmp_path], NEWEST, Machine.current()).result()) == []
    result = Job.of([tmp_path], OTHER, Machine.current()).result()
    assert result.client_version == "1.0.0"
    assert ["no event `Stop`" in finding.problem for finding in result.findings] == [True]
