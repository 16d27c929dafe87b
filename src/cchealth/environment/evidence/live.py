"""`--live`: ask the user's own client for `/context`."""

from collections.abc import Mapping, Sequence

from cchealth.environment.evidence.context import ContextUsage, NoContext, parse_context
from cchealth.files.programs import find_program, run_program

LIVE_NOTICE = "Running `claude -p /context`, which starts your hooks and MCP servers."

# The stream form has exact counts where the Markdown rounds them.
_ARGUMENTS = ("-p", "/context", "--output-format", "stream-json", "--verbose", "--no-session-persistence")
_ADVICE = "Run /context yourself and pass its output with --context."


def measure_context(
    cwd: str, variables: Mapping[str, str], *, client_flags: Sequence[str] = (), timeout: float = 60
) -> ContextUsage | NoContext:
    """Run the `claude` on the `PATH` of `variables` in `cwd`. It leaves no session behind.

    Show `LIVE_NOTICE` first. `client_flags` are the user's `--model`, `--plugin-dir` and `--add-dir`.
    Nothing is raised: every failure is a `NoContext` whose note holds none of the client's output.
    """
    client = find_program("claude", variables)
    if client is None:
        return NoContext(f"--live found no `claude` program on PATH. {_ADVICE}")
    run = run_program([client, *_ARGUMENTS, *client_flags], variables, cwd=cwd, timeout=timeout)
    usage = parse_context(run.output)
    if isinstance(usage, ContextUsage):
        return usage
    return NoContext(f"`claude -p /context` {run.failure or 'printed no context usage'}. {_ADVICE}")
