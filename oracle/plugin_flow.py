#!/usr/bin/env python3
"""Install the plugin with the published client, and play its skills through against the stub API.

The commands come from each skill's text as the client sent it. They run in the default permission mode, where
print mode refuses whatever would need a prompt. No model takes part, so the skills' prose is not tested.
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import Any

from client import VERSION, Client, installed, isolated
from scenario import DEFAULT_MODEL, HERE, Case, arguments, environment, lay_out

Script = Generator[tuple[str, dict[str, Any]], str, None]
"""Yields a tool's name and input, and is sent its result."""

PLUGIN = "cchealth@cchealth"
INSPECTOR = "cchealth:trigger-collision-inspector"
GIT_URL = "https://git.invalid/cchealth.git"
ARTIFACT_URL = "https://artifact.invalid/1"
PAIR = {"skill_a": "brew", "skill_b": "steep", "classification": "DUPLICATE", "note": "Both make one tea."}
VERDICT = json.dumps({"total_descriptions_analyzed": 5, "collisions": [PAIR]})
CONTEXT = "Context Usage\n⛁ System prompt:\N{NO-BREAK SPACE}4321 tokens (2.2%)\n"
BREW = "project/.claude/skills/brew/SKILL.md"
FILES = {
    BREW: "---\ndescription: Brews tea: green\nwhen-to-use: For tea\n---\nBoil the water.\n",
    "project/.claude/skills/steep/SKILL.md": "---\ndescription: Steeps tea\n---\nWait.\n",
    "bin/cchealth": {"script": f'#!/bin/sh\nexec "{sys.executable}" -m cchealth "$@"\n'},
    "bin/browser": {"script": '#!/bin/sh\necho "$1" > "$HOME/opened"\n'},
    "home/.gitconfig": f'[url "{{ROOT}}/source"]\n\tinsteadOf = {GIT_URL}\n',
}
CASE: Case = {"files": FILES, "env": {"PATH": "{ROOT}/bin:/usr/bin:/bin", "BROWSER": "browser"}}


def expect(holds: object, claim: str, evidence: object = "") -> None:
    if not holds:
        raise RuntimeError(f"not true: {claim}\n{evidence}")
    print(f"  {claim}", file=sys.stderr)


def text_of(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


class Skill:
    """The commands in a skill's text, each to be run once."""

    def __init__(self, text: str) -> None:
        self.unused: list[str] = re.findall(r"```sh\n *(.+)\n *```", text)

    def command(self, part: str, **values: str) -> tuple[str, dict[str, Any]]:
        line = next(line for line in self.unused if part in line)
        self.unused.remove(line)
        values["model"] = f"{DEFAULT_MODEL}[1m]"
        return "Bash", {"command": re.sub(r"<(\w+)>", lambda name: values[name[1]], line)}


def environment_script(root: Path, skill: Skill) -> Script:
    files = json.loads((yield skill.command("--inventory")))
    yield "Write", {"file_path": files["context"], "content": CONTEXT}
    task = {"description": "Inspect", "prompt": files["inventory"], "run_in_background": False}
    yield "Agent", task | {"subagent_type": INSPECTOR}
    inventory = yield "Read", {"file_path": files["inventory"]}
    expect("brew: Brews tea" in inventory, "the inspector reads the inventory", inventory)
    answer = yield "text", {"text": VERDICT}
    expect(VERDICT in answer, "its verdict comes back", answer)
    yield "Write", {"file_path": files["collisions"], "content": VERDICT}

    fragment = json.loads((yield skill.command("--handoff")))
    page = Path(fragment["path"])
    reports = root / "home/.claude/plugins/data/cchealth-cchealth/reports"
    expect(fragment["channel"] == "artifact" and page.parent == reports, "a fragment is saved", fragment)
    names = {key: fragment["publish"][key] for key in ("title", "favicon")}
    yield skill.command("report published", path=str(page), url=ARTIFACT_URL, **names)
    sidecar = json.loads(Path(f"{page}.artifact.json").read_bytes())
    expect(sidecar.items() >= names.items(), "the sidecar keeps the title and favicon", sidecar)

    local = json.loads((yield skill.command("--local")))
    html = yield "Read", {"file_path": local["path"], "limit": 1}
    expect("<!doctype" in html.lower() and (root / "home/opened").exists(), "the fallback opens a whole page")
    html = Path(local["path"]).read_text(encoding="utf-8")
    expect(PAIR["note"] in html and "4,321" in html, "it shows the verdict and the pasted /context")
    if local["screenshot"]:
        yield "Read", {"file_path": local["screenshot"]}
    yield skill.command("report clean")
    expect(not Path(files["inventory"]).parent.exists(), "the temporary files are gone")
    yield skill.command("tune --diff")
    skill.command("tune --apply")  # It must ask, so it is played by itself.
    yield skill.command(" why ", name="brew")
    yield skill.command(" config ")


def health_script(root: Path, skill: Skill) -> Script:
    findings = yield skill.command(" check ", path=".")
    expect("when-to-use" in findings, "check finds a misspelt key", findings)
    yield skill.command(" rule ", rule="invalid-manifest")
    yield skill.command("--fix", path=".")
    expect('"Brews tea: green"' in (root / BREW).read_text(encoding="utf-8"), "--fix quotes a value")
    # Last, because with fixes left it exits 1, which the client reports as it does a refusal.
    yield skill.command("--diff", path=".")


def improve_script(root: Path, skill: Skill) -> Script:
    ranking = yield skill.command(" assess ", path=".")
    expect("brew" in ranking, "assess ranks the skills", ranking)
    yield skill.command("--apply", path=".", id="brew/fix-fields")
    expect("when_to_use" in (root / BREW).read_text(encoding="utf-8"), "--apply mends the key")
    yield skill.command(" check ", path=".")


class Player:
    """Stands in for the model: answers each request with the script's next step."""

    def play(self, begin: Callable[[Skill], Script]) -> None:
        self._begin = begin
        self._script: Script | None = None
        self._calls = 0
        self.failure: Exception | None = RuntimeError("the script didn't reach its end")

    def __call__(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            name, given = self._next_step(request["messages"])
        except StopIteration:
            self.failure = RuntimeError(f"never run: {self._skill.unused}") if self._skill.unused else None
        except Exception as error:  # This is the server's thread, so the main one raises it.
            self.failure = error
        else:
            self._calls += 1
            call = {"type": "tool_use", "id": f"call{self._calls}", "name": name, "input": given}
            return {"type": "text", **given} if name == "text" else call
        return {"type": "text", "text": "Done."}

    def _next_step(self, messages: list[dict[str, Any]]) -> tuple[str, dict[str, Any]]:
        if self._script is None:
            self._skill = Skill("\n".join(text_of(message["content"]) for message in messages))
            self._script = self._begin(self._skill)
            return next(self._script)
        content = [message for message in messages if message["role"] == "user"][-1]["content"]
        results = [] if isinstance(content, str) else [b for b in content if b["type"] == "tool_result"]
        if any(result.get("is_error") for result in results):
            raise RuntimeError(f"a tool call was refused or failed: {results}")
        text = text_of(results[0]["content"]) if results else ""
        return self._script.send(text.partition("<system-reminder>")[0])


def stray_script(skill: Skill) -> Script:
    _, allowed = skill.command(" rule ", rule="invalid-manifest")
    yield "Bash", {"command": allowed["command"].replace(" rule ", " why ")}


def applying_script(skill: Skill) -> Script:
    yield skill.command("tune --apply")


def copy_marketplace(source: Path) -> None:
    for part in (".claude-plugin", "plugin", "plugin-watch"):
        shutil.copytree(HERE.parent / part, source / part)
    git = ["git", "-C", str(source), "-c", "user.name=test", "-c", "user.email=test@git.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--message", "Copy"]):
        subprocess.run([*git, *words], env=environment(CASE, source.parent), check=True, capture_output=True)


def run_flow(client: Client, player: Player, root: Path, marketplace: str) -> None:
    call = partial(client.call, case=CASE, root=root, cwd=lay_out(CASE, root))
    copy_marketplace(root / "source")
    call(["plugin", "marketplace", "add", marketplace])
    call(["plugin", "install", PLUGIN])
    for folder in ("source", "source/plugin"):
        verdict = call(["plugin", "validate", "--strict", str(root / folder)])
        expect("Validation passed" in verdict, f"{folder} is valid", verdict)

    def play(name: str, script: Callable[[Skill], Script]) -> str:
        player.play(script)
        words = ["-p", f"/cchealth:{name}", "--permission-mode", "default", *arguments(CASE, root)]
        return call([*words, "--verbose", "--output-format", "stream-json"])

    play("health", stray_script)
    expect("requires approval" in str(player.failure), "a command outside allowed-tools is refused")
    play("environment", applying_script)
    expect("requires approval" in str(player.failure), "applying the plan needs the user's approval")
    scripts = {"environment": environment_script, "health": health_script, "improve": improve_script}
    for name, script in scripts.items():
        output = play(name, partial(script, root))
        if player.failure:
            raise player.failure
        events = [json.loads(line) for line in output.split("\n") if line]
        start = next(event for event in events if event.get("subtype") == "init")
        is_listed = f"cchealth:{name}" in start["skills"] and INSPECTOR in start["agents"]
        expect(is_listed, f"{name} is listed with the agent, and ran its commands unprompted", start)


def serve() -> None:
    player = Player()
    client = Client(player)
    for kind in ("folder", "git"):
        print(f"Client {VERSION}, from a {kind} marketplace:", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="plugin flow") as folder:
            root = Path(folder).resolve()
            run_flow(client, player, root, GIT_URL if kind == "git" else str(root / "source"))


if __name__ == "__main__":
    if sys.argv[1:] == ["--isolated"]:
        serve()
    else:
        installed()
        try:
            isolated([sys.executable, "-B", __file__, "--isolated"], "")
        except subprocess.CalledProcessError as error:
            sys.exit(error.returncode)
