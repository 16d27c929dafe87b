"""Hook events and handlers."""

from cchealth.client.shapes import POSITIVE, STRINGS, URL, Fields, MapOf, Shape, one_of

TOOL_EVENTS = one_of("PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied")

# A malformed hook on one of these events takes its whole settings file or plugin down with it.
GUARD_EVENTS = one_of("PreToolUse PermissionRequest")
# So does such an event's name out of its place, down to this many keys deep.
GUARD_SEARCH_DEPTH = 3

_ALL = one_of("command http mcp_tool prompt agent")
_WITHOUT_MODEL = one_of("command http mcp_tool")
_AT_START = one_of("command mcp_tool")

HANDLER_TYPES_BY_EVENT = {
    **dict.fromkeys(TOOL_EVENTS, _ALL),
    **dict.fromkeys(
        one_of(
            "UserPromptExpansion SubagentStop UserPromptSubmit PostToolBatch Stop TeammateIdle "
            "TaskCreated TaskCompleted"
        ),
        _ALL,
    ),
    # The client lists these as valid. Which handlers they take is not recorded, so none is ruled out.
    **dict.fromkeys(one_of("Interrupt PreModelSwitch PostModelSwitch PreSkillShellCommand"), _ALL),
    **dict.fromkeys(one_of("SessionStart Setup"), _AT_START),
    **dict.fromkeys(
        one_of(
            "SessionEnd SubagentStart Notification PreCompact PostCompact ConfigChange DirectoryAdded "
            "FileChanged StopFailure InstructionsLoaded Elicitation ElicitationResult CwdChanged "
            "WorktreeCreate WorktreeRemove MessageDisplay"
        ),
        _WITHOUT_MODEL,
    ),
}
EVENTS = frozenset(HANDLER_TYPES_BY_EVENT)

_SHARED: dict[str, Shape] = {"if": str, "timeout": POSITIVE, "statusMessage": str, "once": bool}
_ASKS_MODEL = Fields({**_SHARED, "prompt": str, "model": str}, required=("prompt",))

HANDLERS = {
    "command": Fields(
        {
            **_SHARED,
            "command": str,
            "args": STRINGS,
            "async": bool,
            "asyncRewake": bool,
            "shell": one_of("bash powershell"),
        },
        required=("command",),
    ),
    "http": Fields(
        {**_SHARED, "url": URL, "headers": MapOf(str), "allowedEnvVars": STRINGS}, required=("url",)
    ),
    "mcp_tool": Fields({**_SHARED, "server": str, "tool": str, "input": dict}, required=("server", "tool")),
    "prompt": _ASKS_MODEL._replace(known={**_ASKS_MODEL.known, "continueOnBlock": bool}),
    "agent": _ASKS_MODEL,
}
