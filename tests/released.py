"""What a release promises: its public surface, and the files that it stores.

At a release, `python tests/released.py` keeps both in `tests/release/VERSION/`, where tests hold every later
version to them.
"""

import argparse
import hashlib
import inspect
import json
import os
import sys
import tempfile
import typing
from enum import Enum
from importlib import import_module, resources
from pathlib import Path

import pytest
from repositories import committed
from rule_examples import lay_out
from stub_api import serving
from trees import build, cli, skill

import cchealth
from cchealth.cli.main import COMMANDS

FOLDER = Path(__file__).parent / "release"
ROOT = "{ROOT}"
DAY = "2026-01-05"
BREW = "skills/brew/SKILL.md"
WORDY, TIGHT = (skill(body="Boil the water and warm the pot.\n" * times) for times in (9, 1))
PAGE_ADDRESS = "https://example.invalid/page"

CONFIGURATION = """version = 1
fail-on = "warning"
min-score = 1
rubric = "default"
profile = "agentskills"
exclude = ["skills/draft-*"]
inline-suppressions = "non-security"

[severity]
misspelt-key = "error"

[known]
tools = ["NewTool"]
events = ["NewEvent"]
models = ["new-model"]
keys = ["new-key"]

[[suppress]]
rule = "prompt-injection"
paths = ["skills/samples"]
reason = "Samples."
"""
PROFILE = """version = 1
name = "kitchen"
extends = "nexus"
skip = ["journal"]
max_lines = 300
recent_days = 20
sections = ["Purpose", "Examples (optional)"]
shared_folders = ["pantry"]
outsiders = ["Guest"]

[aliases]
Purpose = ["Aim"]

[markers]
partners = "WORKS_WITH"
hub = ""

[files]
template = "pantry/TEMPLATE.md"

[deprecated]
"api/v1" = "`api/v2`"
"""


def surface():
    """One line for each thing that a program can rely on."""
    lines = {f"rule {rule.name}" for rule in cchealth.rule()}
    for name in COMMANDS:
        parser = argparse.ArgumentParser()
        import_module(f"cchealth.cli.{name}").configure(parser)
        lines.update(_flags(f"command {name}", parser))
    for name in cchealth.__all__:
        lines.update(_public(name, getattr(cchealth, name)))
    for file in resources.files("cchealth").joinpath("schemas").iterdir():
        schema = json.loads(file.read_bytes())
        lines.update(_json_fields(f"json {file.name.removesuffix('.schema.json')}", schema, schema))
    return lines


def _flags(command, parser):
    yield command
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _flags(f"{command} {name}", inner)
        for flag in action.option_strings:
            yield f"{command} {flag}{'' if action.nargs == 0 else ' VALUE'}"
            yield from (f"{command} {flag} {choice}" for choice in action.choices or ())


def _public(name, thing):
    yield f"python {name}"
    if isinstance(thing, type) and issubclass(thing, Exception):
        return
    for position, parameter in enumerate(inspect.signature(thing).parameters.values()):
        yield f"python {name}({parameter.name})"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"python {name}({parameter.name}) at {position}"
        if parameter.default is not parameter.empty:
            yield f"python {name}({parameter.name}) is optional"
    if inspect.isfunction(thing):
        yield from _attributes(f"python {name}()", _hints(thing)["return"])


def _hints(thing):
    """Of the names that are imported for type checking alone, only `Health` is part of a result."""
    from cchealth.quality.health.results import Health

    unknown = {"Health": Health}
    while True:
        try:
            return typing.get_type_hints(thing, localns=unknown)
        except NameError as error:
            unknown[error.name] = object


def _attributes(path, kind, within=()):
    if typing.get_origin(kind):
        for inner in typing.get_args(kind):
            yield from _attributes(path, inner, within)
    elif isinstance(kind, type) and issubclass(kind, Enum):
        yield from (f"{path} = {member.value}" for member in kind)
    elif hasattr(kind, "_fields") and kind not in within:
        properties = {name: None for name in dir(kind) if isinstance(getattr(kind, name), property)}
        for name, inner in (properties | _hints(kind)).items():
            yield f"{path}.{name}"
            yield from _attributes(f"{path}.{name}", inner, (*within, kind))


def _json_fields(path, node, schema, within=()):
    if not isinstance(node, dict):
        return
    if (reference := node.get("$ref")) and reference not in within:
        target = schema["$defs"][reference.rpartition("/")[2]]
        yield from _json_fields(path, target, schema, (*within, reference))
    yield from (f"{path} = {value}" for value in node.get("enum", ()))
    for name, inner in node.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _json_fields(f"{path}.{name}", inner, schema, within)
    choices = (inner for word in ("anyOf", "oneOf", "allOf") for inner in node.get(word, ()))
    for inner in (node.get("items"), node.get("additionalProperties"), *choices):
        yield from _json_fields(path, inner, schema, within)


def _baselines(scratch):
    """Each rule's bad example, with the baseline that accepts it."""
    for rule in cchealth.rule():
        root = lay_out(scratch / rule.name, rule, "bad")
        baseline = scratch / rule.name / "baseline.json"
        cchealth.check(root, profile=rule.profile, write_baseline=baseline)
        examples = [example._asdict() for example in rule.examples if example.side != "good"]
        if json.loads(text := baseline.read_text(encoding="utf-8"))["findings"]:
            yield {"rule": rule.name, "profile": rule.profile, "examples": examples, "baseline": text}


def _stored(root):
    """The files of a user who has used every feature that stores something."""
    project = committed(root / "project", {BREW: WORDY})
    build(root, {"home/.claude/skills/pour/SKILL.md": skill("Pours tea")})
    cli("assess", "--record", "--as-of", DAY, cwd=project)
    with pytest.MonkeyPatch.context() as monkeypatch, serving(monkeypatch):
        cli("check", "--judge", cwd=project)
    cli("config", "set", "default_format", "md")
    cli("config", "set", "auto_open", "false")
    cli("env", cwd=project)
    (report,) = cli("report", "list", "--format", "json").json["reports"]
    cli("report", "published", report["path"], "--url", PAGE_ADDRESS, "--title", "Tea", "--favicon", "T")
    before, after = (hashlib.sha256(text.encode()).hexdigest() for text in (WORDY, TIGHT))
    trial = json.dumps({"version": 1, "before": before, "after": after, "equivalent": True})
    written = {".cchealth.toml": CONFIGURATION, "profile.toml": PROFILE, ".cchealth/equivalence.jsonl": trial}
    files = (path for path in build(project, written).parent.rglob("*") if path.is_file())
    return {
        path.relative_to(root).as_posix(): path.read_text(encoding="utf-8").replace(str(root), ROOT)
        for path in sorted(files)
        if ".git" not in path.parts
    }


def keep(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface())), encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        root, path = Path(scratch).resolve(), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=f"{root}/user/home", CCHEALTH_MANAGED_DIR=f"{root}/managed")
        os.environ["XDG_DATA_HOME"] = f"{root}/user/data"
        lines = (json.dumps(case) + "\n" for case in _baselines(root / "examples"))
        (folder / "baselines.jsonl").write_text("".join(lines), encoding="utf-8")
        stored = json.dumps(_stored(root / "user"), indent=2)
        (folder / "stored.json").write_text(stored + "\n", encoding="utf-8")


if __name__ == "__main__":
    keep(Path(sys.argv[1]) if sys.argv[1:] else FOLDER / cchealth.__version__)
