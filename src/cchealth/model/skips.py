"""What the client passes over, and why."""

from enum import StrEnum
from typing import NamedTuple

from cchealth.model.arguments import Arguments
from cchealth.syntax.source import KeyPath, Place


class Cause(StrEnum):
    UNREADABLE = "unreadable"
    DANGLING_LINK = "dangling-link"
    OUTSIDE_LINK = "outside-link"
    OVER_LIMIT = "over-limit"
    INVALID_JSON = "invalid-json"
    ENCODING = "encoding"
    FAILED = "failed"

    SKILL_FILE_CASE = "skill-file-case"
    SKILL_FLAT_FILE = "skill-flat-file"
    SKILL_TOO_DEEP = "skill-too-deep"
    LINK_IN_PLUGIN = "link-in-plugin"
    WRONG_FOLDER = "wrong-folder"
    WRONG_EXTENSION = "wrong-extension"
    RESERVED_NAME = "reserved-name"
    SHADOWED = "shadowed"
    SAME_FILE = "same-file"
    FRONTMATTER_LOST = "frontmatter-lost"
    AGENT_INCOMPLETE = "agent-incomplete"
    AGENT_NAME = "agent-name"
    REFUSED_NAME = "refused-name"
    WORKFLOW_META = "workflow-meta"
    WORKFLOW_ENDING = "workflow-ending"
    NOT_A_COMPONENT = "not-a-component"

    SETTINGS_TYPE = "settings-type"
    HOOK_SHAPE = "hook-shape"
    HOOK_EVENT = "hook-event"
    HOOK_HANDLER = "hook-handler"
    HOOKS_UNWRAPPED = "hooks-unwrapped"
    HOOKS_UNREAD = "hooks-unread"
    MCP_SERVER = "mcp-server"
    MCP_UNREAD = "mcp-unread"

    MANIFEST = "manifest"
    PLUGIN_PATH = "plugin-path"
    HIDDEN_BY_MANIFEST = "hidden-by-manifest"
    NOT_PICKED = "not-picked"
    STRICT_CONFLICT = "strict-conflict"
    DEPENDENCY = "dependency"
    NOT_INSTALLED = "not-installed"
    MARKETPLACE = "marketplace"
    MARKETPLACE_ENTRY = "marketplace-entry"

    IMPORT_MISSING = "import-missing"
    IMPORT_TOO_DEEP = "import-too-deep"
    IMPORT_EXTERNAL = "import-external"
    AGENTS_MD_HIDDEN = "agents-md-hidden"
    READ_DENIED = "read-denied"
    EMPTY = "empty"

    DISABLED = "disabled"
    UNTRUSTED = "untrusted"
    NEXT_START = "next-start"
    FORBIDDEN_FLAG = "forbidden-flag"
    SYNCED = "synced"


class Skip(NamedTuple):
    """`place` is the culprit, `reason` the cause with its consequence. No text holds a setting's value."""

    place: Place
    kind: str
    cause: Cause
    reason: str
    cure: str = ""
    name: str = ""
    """The name that it would have had."""
    key: KeyPath = ()
    """The offending key in the file at `place`."""
    other: str = ""
    """The path that belongs to the cause: where it should be, or what won instead."""
    arguments: Arguments = Arguments()
    """What `reason` names besides the file, the key and the plugin."""
    unquoted: str = ""
    """`reason` for reports, if it quotes instructions."""

    @property
    def path(self) -> str:
        return self.place.path


def failure(path: str, work: str, error: Exception) -> Skip:
    """A bug of our own. The exception's text may quote the inspected file, so only its type is given."""
    reason = f"{work} failed here with {type(error).__name__}, so something may have been missed."
    return Skip(Place(path), "file", Cause.FAILED, reason, "This is a bug in cchealth: please report it.")
