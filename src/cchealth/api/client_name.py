"""The version of the client that the user names."""

from cchealth.client.value import Client
from cchealth.client.versions import NEWEST, RECORDED, nearest, version_in
from cchealth.errors import UsageError
from cchealth.syntax.wording import listed


def version_asked(given: str, flag: str = "--client") -> str:
    if version := NEWEST.version if given == "latest" else version_in(given):
        return version
    raise UsageError(
        f"{flag} takes `latest` or a version of Claude Code, as `claude --version` prints it. "
        f"Recorded: {listed(RECORDED, most=len(RECORDED))}."
    )


def client_named(given: str | None) -> tuple[Client, str]:
    """For commands that read no home folder. The note is empty for a recorded version."""
    version = NEWEST.version if given is None else version_asked(given)
    return nearest(version), unrecorded_note(version)


def unrecorded_note(version: str) -> str:
    if version in RECORDED:
        return ""
    return f"Claude Code {version} is not recorded, so this follows the nearest, {nearest(version).version}."
