"""`make demo`: shows the main jobs on the example marketplace, and in a made-up home that uses it.

With arguments, it runs that one command in the made-up home: `demo.py why migrate`.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from example_home import make_home

CHECKOUT = Path(__file__).resolve().parents[1]
REPORT = CHECKOUT / "build" / "demo" / "report.html"
JOBS = {
    "What fills my context, and what isn't working?": ["env"],
    "How do I slim it down?": ["tune"],
    "Why doesn't this skill fire?": ["why", "migrate"],
    "Would this call be allowed?": ["would", "Bash(npm test && git push -f origin main)"],
    "Should I install this plugin?": ["vet", "notes@bazaar"],
}


def run(home: Path, folder: Path, words: list[str]) -> int:
    kept = {name: os.environ[name] for name in ("PATH", "TERM", "LANG", "NO_COLOR") if name in os.environ}
    variables = kept | {"HOME": str(home), "CCHEALTH_MANAGED_DIR": str(home / "managed")}
    command = [sys.executable, "-m", "cchealth", *words]
    return subprocess.run(command, cwd=folder, env=variables, check=False).returncode


def show(question: str, home: Path, folder: Path, words: list[str]) -> None:
    print(f"\n\n# {question}\n$ cchealth {shlex.join(words)}\n", flush=True)
    # 1 is the failed check that the example is there to show.
    if (status := run(home, folder, words)) not in (0, 1):
        sys.exit(status)


def main(words: list[str]) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        project = make_home(home)
        if words:
            return run(home, project, words)
        show("Is my marketplace ready for a release?", home, CHECKOUT, ["check", "examples/marketplace"])
        for question, job in JOBS.items():
            show(question, home, project, job)
        status = run(home, project, ["env", "--format", "html", "--output", str(REPORT)])
    if status == 0:
        print(f"\nThe dashboard is in {REPORT}")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
