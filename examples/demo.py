"""`make demo`: checks the example marketplace, then reports on a made-up home that uses it."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent
REPORT = EXAMPLES.parent / "build" / "demo" / "report.html"

SKILLS = {
    "api-design": (
        "Designs HTTP endpoints with consistent names, errors and paging",
        "someone adds a route, versions a public interface or argues about status codes",
    ),
    "dependency-update": (
        "Updates libraries one at a time and reads each one's release notes",
        "a lock file is stale, an advisory arrives or a major version is due",
    ),
    "flaky-tests": (
        "Finds why a test passes only sometimes by varying order, seed and clock",
        "CI fails at random, a retry turns it green or it depends on the time of day",
    ),
    "incident-notes": (
        "Turns an outage's chat log into a timeline with causes and follow-up work",
        "a page is resolved, a postmortem is due or customers ask what happened",
    ),
    "pull-request": (
        "Writes a pull request's title and summary from the branch's commits",
        "a branch is ready for review, or reviewers ask what a change is for",
    ),
    "pr-summary": (
        "Writes the title and summary of a pull request from its commits",
        "a branch is ready for review, or a change needs explaining to reviewers",
    ),
    "query-tuning": (
        "Reads a slow query's plan and proposes an index or a rewrite",
        "a dashboard times out, the database runs hot or a table scan shows up",
    ),
    "screen-reader": (
        "Audits a page for keyboard traps, missing labels and poor contrast",
        "a form, dialog or menu is about to ship, or a blind visitor reports a barrier",
    ),
    "translations": (
        "Finds untranslated strings and keeps the locale files in step",
        "interface copy changes, a language is added or plurals look wrong",
    ),
}
SETTINGS_WITH_A_STRAY_COMMA = (
    '{\n  "permissions": {\n    "deny": ["Read(.env)", "Bash(git push *)",]\n  }\n}\n'
)


def make_home(home: Path) -> Path:
    """Built afresh each time, so that no `.claude` folder lies in the repository. Returns the project."""
    files = {
        ".claude/settings.json": json.dumps({"model": "claude-opus-4-6"}),
        ".claude/CLAUDE.md": "Answer briefly, and run the tests before each commit.\n",
        "shop/.claude/settings.json": SETTINGS_WITH_A_STRAY_COMMA,
        "shop/CLAUDE.md": "# The shop\n\nThe endpoints are listed in @docs/endpoints.md\n",
        "shop/docs/endpoints.md": "".join(
            f"- `GET /v1/report/{n}` returns report {n} as JSON, fifty rows a page.\n" for n in range(320)
        ),
    }
    for name, (purpose, occasion) in SKILLS.items():
        text = f"---\ndescription: {purpose}. Use when {occasion}.\n---\n{purpose}.\n"
        files[f".claude/skills/{name}/SKILL.md"] = text
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, encoding="utf-8")
    shutil.copytree(EXAMPLES / "marketplace", home / "workshop")
    return home / "shop"


def run(home: Path, folder: Path, *words: str) -> None:
    print(f"\n$ cchealth {' '.join(words)}\n", flush=True)
    kept = {name: os.environ[name] for name in ("PATH", "TERM", "LANG", "NO_COLOR") if name in os.environ}
    variables = kept | {"HOME": str(home), "CCHEALTH_MANAGED_DIR": str(home / "managed")}
    done = subprocess.run([sys.executable, "-m", "cchealth", *words], cwd=folder, env=variables, check=False)
    # 1 is the failed gate that the example is there to show.
    if done.returncode not in (0, 1):
        sys.exit(done.returncode)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        project = make_home(home)
        plugins = ("--plugin-dir", "../workshop/release", "--plugin-dir", "../workshop/database")
        run(home, EXAMPLES.parent, "check", "examples/marketplace")
        run(home, project, "env", *plugins, "--format", "html", "--output", str(REPORT))
        run(home, project, "env", *plugins)
    print(f"\nThe dashboard is in {REPORT}")


if __name__ == "__main__":
    main()
