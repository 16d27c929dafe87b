"""Times the language server's answer to a keystroke and the hook's to an edit, and watches memory."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import inputs
from measure import CCHEALTH, Command, in_turns

_HOOK = Path(__file__).resolve().parents[1] / "plugin-watch" / "hooks" / "after-edit.sh"
_KEYSTROKES = 200
_EDITS = 10_000
_EDITS_BETWEEN_PAUSES = 500
# Long enough for the server to start on the file's surroundings, and too short to finish among 400 skills.
_SHORT_PAUSE = 0.45


class Typist:
    """Has one file open in a server, and types a new sentence at its end."""

    def __init__(self, file: Path, home: Path) -> None:
        self._uri, self._saved, self._versions = file.as_uri(), file.read_text(encoding="utf-8"), count(1)
        self._server = subprocess.Popen(
            [CCHEALTH, "server"], env={"HOME": str(home)}, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._send(id=1, method="initialize", params={"capabilities": {}})
        self._receive()
        opened = {"uri": self._uri, "languageId": "markdown", "version": 0, "text": self._saved}
        self._send(method="textDocument/didOpen", params={"textDocument": opened})

    def keystroke(self) -> float:
        """The seconds until the diagnostics of a text that the server has never seen, with a fault in it."""
        version = next(self._versions)
        missing = f"references/gone-{version}.md"
        change = {"text": f"{self._saved}\nRead [this]({missing}).\n"}
        params = {"textDocument": {"uri": self._uri, "version": version}, "contentChanges": [change]}
        started = time.perf_counter()
        self._send(method="textDocument/didChange", params=params)
        while (answer := self._receive().get("params", {})).get("version") != version:
            pass
        seconds = time.perf_counter() - started
        if missing not in str(answer["diagnostics"]):
            sys.exit(f"The server missed the link to {missing}: {answer}")
        return seconds

    def wait_for_rest(self) -> None:
        """Until the server has checked all that is around the file."""
        before = -1
        while (ticks := sum(map(int, self._about("stat").split()[13:15]))) - before > 10 or before < 0:
            before = ticks
            time.sleep(0.7)

    def megabytes(self) -> float:
        return int(self._about("status").split("VmRSS:")[1].split()[0]) / 1024

    def leave(self) -> None:
        self._server.communicate()

    def _about(self, topic: str) -> str:
        return Path(f"/proc/{self._server.pid}/{topic}").read_text()

    def _send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _receive(self) -> Any:
        headers = dict(line.split(b":") for line in iter(lambda: self._server.stdout.readline().strip(), b""))
        if not headers:
            sys.exit("The server has ended.")
        return json.loads(self._server.stdout.read(int(headers[b"Content-Length"])))


def after_edit(file: Path, before: str, home: Path) -> tuple[float, bytes]:
    """The seconds that the hook of cchealth-watch takes, and what it says."""
    event = {"tool_input": {"file_path": str(file)}, "tool_response": {"originalFile": before}}
    variables = {"HOME": str(home), "PATH": f"{Path(CCHEALTH).parent}:/usr/bin:/bin"}
    started = time.perf_counter()
    said = subprocess.check_output(["sh", _HOOK], input=json.dumps(event).encode(), env=variables)
    return time.perf_counter() - started, said


def rows(corpus: Path, skill: Path, scratch: Path, rounds: int) -> Iterator[tuple[str, str, str]]:
    """What was measured, the figure, and its ratio. Needs Linux."""
    project = inputs.project_of_skills(corpus, scratch / "project", 399)
    file = inputs.copy(skill, project / ".claude" / "skills" / skill.name) / "SKILL.md"
    check = Command([CCHEALTH, "check", "--no-grades", "--format", "json", str(file)], project, scratch)
    cold = in_turns({"cold": check}, 3 * rounds)["cold"].seconds
    yield "A cold `check --no-grades` of the file", f"{cold * 1000:.0f} ms", "1"

    text = file.read_text(encoding="utf-8")
    for name, edited in {"that file": file, "any other file": project / "src" / "main.py"}.items():
        times, answers = zip(*(after_edit(edited, text, scratch) for _ in range(3 * rounds)), strict=True)
        if any(answers):
            sys.exit(f"The hook spoke of an edit that changed nothing: {answers}")
        seconds = statistics.median(times)
        yield f"The hook, after an edit of {name}", f"{seconds * 1000:.0f} ms", f"{seconds / cold:.2f}"

    typist = Typist(file, scratch)
    typist.wait_for_rest()
    steady = [typist.keystroke() for _ in range(_KEYSTROKES)]
    after_pauses = [time.sleep(_SHORT_PAUSE) or typist.keystroke() for _ in range(6 * rounds)]
    for name, seconds in {
        "Keystroke to diagnostics": statistics.median(steady),
        "The same, 95th percentile": statistics.quantiles(steady, n=20)[-1],
        "The same, while the other skills are being checked": statistics.median(after_pauses),
    }.items():
        yield name, f"{seconds * 1000:.1f} ms", f"{seconds / cold:.2f}"

    sizes = {}
    for edit in range(1, _EDITS + 1):
        typist.keystroke()
        if edit % _EDITS_BETWEEN_PAUSES == 0:
            typist.wait_for_rest()
            sizes[edit] = typist.megabytes()
    typist.leave()
    for edit in (_EDITS // 10, _EDITS // 2, _EDITS):
        yield (
            f"Memory after {edit:,} edits",
            f"{sizes[edit]:.0f} MB",
            f"{sizes[edit] / sizes[_EDITS // 10]:.2f}",
        )
