"""Runs the published Claude Code client as a black box.

It gets a scratch home, a dummy key, an empty network namespace with a stub API on loopback, and a
private mount namespace in which /etc is a throw-away overlay. Needs Linux, npm, unshare and ip.
"""

from __future__ import annotations

import http.server
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from scenario import BUNDLED_FILE, Case, arguments, environment, lay_out

Model = Callable[[dict[str, Any]], dict[str, Any]]
"""From a request to the one block that answers it: `text`, or `tool_use`."""

VERSION = os.environ.get("CLIENT_VERSION") or json.loads(BUNDLED_FILE.read_bytes())["client"]
MANAGED = Path("/etc/claude-code")
_NO_EXECUTION = ["--settings", '{"disableAllHooks":true}', "--strict-mcp-config"]
_ISOLATION = """set -e
ip link set lo up
mount -t tmpfs scratch "$0"
mkdir "$0/upper" "$0/work"
mount -t overlay -o "lowerdir=/etc,upperdir=$0/upper,workdir=$0/work" overlay /etc
mkdir -p /etc/claude-code
mount -t tmpfs managed /etc/claude-code
exec "$@"
"""


def installed() -> Path:
    home = Path(tempfile.gettempdir()) / f"cchealth-client-{VERSION}"
    pattern = "node_modules/@anthropic-ai/claude-code-linux-*/claude"
    if not any(home.glob(pattern)):
        package = f"@anthropic-ai/claude-code@{VERSION}"
        install = ["npm", "install", "--ignore-scripts", "--prefix", str(home), package]
        subprocess.run(install, check=True, stdout=sys.stderr)
    return min(home.glob(pattern))


def isolated(command: list[str], given: str) -> str:
    """Run a command that will start a `Client` in namespaces of its own, and return its output."""
    unshare = ["unshare", "--net", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    with tempfile.TemporaryDirectory(prefix="overlay") as scratch:
        words = [*unshare, "sh", "-c", _ISOLATION, scratch, *command]
        return subprocess.run(words, input=given, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


class Client:
    def __init__(self, model: Model = lambda _: {"type": "text", "text": "ok"}) -> None:
        mounts = Path("/proc/self/mounts").read_text(encoding="utf-8")
        if f"managed {MANAGED} tmpfs" not in mounts:
            raise RuntimeError("The client runs only inside `isolated`.")
        _StubApi.model = model
        self.warnings = ""
        """What the last call wrote to stderr."""
        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _StubApi)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        self.port = self._server.server_port

    def run(self, case: Case, root: Path) -> dict[str, Any]:
        """The client's events, its requests to the API and its debug log."""
        cwd, log = lay_out(case, root), root / "debug.log"
        _mirror(root / "managed", MANAGED)
        words = ["-p", case.get("prompt", "hi"), "--verbose", "--output-format", "stream-json"]
        words += ["--debug-file", str(log), *arguments(case, root)]
        _StubApi.requests.clear()
        output = self.call(words + ([] if case.get("execute") else _NO_EXECUTION), case, root, cwd)
        return {
            "events": [json.loads(line) for line in output.split("\n") if line],
            "requests": list(_StubApi.requests),
            "log": log.read_text(encoding="utf-8", errors="replace"),
        }

    def call(self, words: list[str], case: Case, root: Path, cwd: Path) -> str:
        """What the client prints for any command line."""
        variables = environment(case, root) | {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self._server.server_port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        done = subprocess.run(
            [installed(), *words],
            cwd=cwd,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        self.warnings = done.stderr
        # In auto mode it ends with an error once the stub has failed it as a classifier.
        if done.returncode and "auto_mode_unchecked" not in done.stdout:
            raise RuntimeError(f"the client failed: {done.stderr or done.stdout[-500:]}")
        return done.stdout


def _mirror(source: Path, target: Path) -> None:
    for path in target.iterdir():
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)


class _StubApi(http.server.BaseHTTPRequestHandler):
    """Keeps each request and answers it as the model says."""

    model: ClassVar[Model]
    requests: ClassVar[list[dict[str, Any]]] = []

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count_tokens" in self.path:
            self.send_error(404)
            return
        self.requests.append(body)
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": f"m{len(self.requests)}",
            "role": "assistant",
            "model": body["model"],
            "content": [],
            "usage": usage,
        }
        block = _StubApi.model(body)
        if block["type"] == "text":
            start, stop = {"text": ""}, "end_turn"
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            start, stop = {"input": {}}, "tool_use"
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events = {
            "message_start": {"message": message},
            "content_block_start": {"index": 0, "content_block": block | start},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": stop}, "usage": usage},
            "message_stop": {},
        }
        stream = "".join(f"event: {k}\ndata: {json.dumps({'type': k, **v})}\n\n" for k, v in events.items())
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write(stream.encode())
