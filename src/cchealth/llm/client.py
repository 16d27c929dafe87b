"""One call through the `anthropic` SDK, with every failure put into words. Nothing else imports the SDK."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from cchealth.llm.answers import BadAnswerError
from cchealth.llm.prompts import Json

TIMEOUT_SECONDS = 180.0
_API = "https://api.anthropic.com"
_WAITS = (1.0, 4.0)
_LONGEST_WAIT = 30.0
_RATE_LIMITED, _OVERLOADED = 429, 529
_REFUSALS = {
    401: "the API key was rejected",
    402: "the account has no credit",
    403: "the API key may not do this",
    404: "the API knows no such model",
    413: "the request was too large",
    _RATE_LIMITED: "the API's rate limit was reached",
    _OVERLOADED: "the API is overloaded",
}
_STOPS = {
    "refusal": "the model refused",
    "max_tokens": "the answer was cut off",
    "model_context_window_exceeded": "the answer was cut off",
}


class UnavailableError(Exception):
    """No further request is worth sending. The text never quotes the server."""


class Reply(NamedTuple):
    content: str
    stop_reason: str
    tokens: tuple[int, int] | None
    """Input and output, if the API says."""

    @property
    def text(self) -> str:
        """Raises `BadAnswerError` unless the model finished."""
        if self.stop_reason != "end_turn":
            raise BadAnswerError(_STOPS.get(self.stop_reason, "the answer was malformed"))
        return self.content


class ApiClient:
    def __init__(self, variables: Mapping[str, str]) -> None:
        """Raises `UnavailableError` without the SDK or a key."""
        try:
            import anthropic
        except ImportError as error:
            raise UnavailableError(
                "the `anthropic` package is missing (install `cchealth[judge]`)"
            ) from error
        # An explicit credential keeps the SDK from looking for others on disk.
        key, token = variables.get("ANTHROPIC_API_KEY"), variables.get("ANTHROPIC_AUTH_TOKEN")
        if not (key or token):
            raise UnavailableError("ANTHROPIC_API_KEY is not set")
        try:
            # The SDK's own retries wait as long as `retry-after` says, and repeat a timed-out
            # request that may have been billed. Either would break a promise made here.
            self._sdk = anthropic.Anthropic(
                api_key=key or None,
                auth_token=None if key else token,
                base_url=variables.get("ANTHROPIC_BASE_URL") or _API,
                timeout=anthropic.Timeout(TIMEOUT_SECONDS, connect=10.0),
                max_retries=0,
                open_telemetry=False,
            )
        except Exception as error:
            raise UnavailableError(f"the SDK can't start ({type(error).__name__})") from error
        self.host = self._sdk.base_url.host

    def close(self) -> None:
        self._sdk.close()

    def send(self, request: Json) -> Reply:
        """Only a request that the API turned away unbilled is tried again."""
        import anthropic

        waits = list(_WAITS)
        while True:
            try:
                return _reply(self._sdk.messages.create(**request))
            except anthropic.APIStatusError as error:
                status = error.status_code
                may_retry = waits and status in (_RATE_LIMITED, _OVERLOADED)
                wait = _wait(error.response.headers, waits.pop(0)) if may_retry else None
                if wait is None:
                    raise UnavailableError(_REFUSALS.get(status, f"the API answered {status}")) from error
                time.sleep(wait)
            except anthropic.APITimeoutError as error:
                raise UnavailableError("the request timed out") from error
            except anthropic.APIConnectionError as error:
                raise UnavailableError(f"{self.host} can't be reached") from error
            except Exception as error:
                # A proxy's page in place of JSON, or a key that no header can hold.
                raise UnavailableError(f"the call failed ({type(error).__name__})") from error


def _wait(headers: Mapping[str, str], usual: float) -> float | None:
    """None where waiting wouldn't help, or would take too long."""
    try:
        seconds = float(headers.get("retry-after", usual))
    except ValueError:
        seconds = usual
    return seconds if 0 <= seconds <= _LONGEST_WAIT and headers.get("x-should-retry") != "false" else None


def _reply(message: Any) -> Reply:
    """The SDK doesn't validate a response, so any field may be absent."""
    content = "".join(block.text for block in message.content or () if block.type == "text")
    tokens = (getattr(message.usage, "input_tokens", None), getattr(message.usage, "output_tokens", None))
    counted = [count for count in tokens if isinstance(count, int) and count >= 0]
    return Reply(content, str(message.stop_reason), (counted[0], counted[1]) if len(counted) == 2 else None)
