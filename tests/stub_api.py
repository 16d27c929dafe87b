"""A Messages API on loopback, for tests that go through the real SDK."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "stub-key"


class Response(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


def message(answer, stop_reason="end_turn", tokens=(1000, 200)):
    """`answer` is the model's text, or a value to send as JSON."""
    text = answer if isinstance(answer, str) else json.dumps(answer)
    content = [{"type": "thinking", "thinking": "", "signature": ""}, {"type": "text", "text": text}]
    usage = dict(zip(("input_tokens", "output_tokens"), tokens, strict=True))
    return Response({"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage})


def error(status, retry_after="0"):
    body = {"type": "error", "error": {"type": "api_error", "message": "The server's own words."}}
    return Response(body, status, (("retry-after", retry_after),))


def items_of(request):
    return json.loads(request["messages"][0]["content"])["items"]


def verdicts(request, status="fail", reason="Too vague.", **changes):
    """An answer that gives every topic of every item the same verdict."""
    row = {"status": status, "reason": reason, "better_kind": "none"}
    answers = [
        {"id": item["id"], "results": [{"topic": topic, **row, **changes} for topic in item["criteria"]]}
        for item in items_of(request)
    ]
    return {"answers": answers}


class StubApi:
    """`respond` takes a request's body. It gives a Response, or None to leave the caller waiting."""

    def __init__(self):
        self.respond = lambda request: message(verdicts(request))
        self.requests = []
        self.closing = threading.Event()


@contextlib.contextmanager
def serving(monkeypatch):
    """Yields a StubApi, with the API's variables pointing at it."""
    api = StubApi()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            api.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            has_key = self.headers["authorization"] == f"Bearer {KEY}"
            response = api.respond(api.requests[-1]) if has_key else error(401)
            if response is None:
                api.closing.wait()
                return
            body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
            self.send_response(response.status)
            for header in (("content-type", "application/json"), ("content-length", len(body))):
                self.send_header(*header)
            for header in response.headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield api
        finally:
            api.closing.set()
            server.shutdown()
