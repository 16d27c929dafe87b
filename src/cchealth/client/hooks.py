"""Hook events, handlers and matchers."""

from collections.abc import Mapping
from typing import NamedTuple

from cchealth.client.shapes import POSITIVE, STRINGS, URL, Fields, ListOf, MapOf, Shape, one_of

_ALL = one_of("command http mcp_tool prompt agent")
_WITHOUT_MODEL = one_of("command http mcp_tool")
_AT_START = one_of("command mcp_tool")
_SHARED: dict[str, Shape] = {"if": str, "timeout": POSITIVE, "statusMessage": str, "once": bool}
_ON_FAILURE = one_of("continue block")
_ASKS_MODEL = Fields({**_SHARED, "prompt": str, "model": str}, required=("prompt",))


class HookFacts(NamedTuple):
    tool_events: frozenset[str] = one_of(
        "PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied"
    )
    # A malformed hook on one of these events takes its whole settings file or plugin down with it.
    guard_events: frozenset[str] = one_of("PreToolUse PermissionRequest")
    # So does such an event's name out of its place, down to this many keys deep.
    guard_search_depth: int = 3

    # Every event, with the types of handler that it takes.
    events: Mapping[str, frozenset[str]] = {
        **dict.fromkeys(tool_events, _ALL),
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
    handlers: Mapping[str, Fields] = {
        "command": Fields(
            {
                **_SHARED,
                "command": str,
                "args": STRINGS,
                "async": bool,
                "asyncRewake": bool,
                "rewakeMessage": str,
                "rewakeSummary": str,
                "onFailure": _ON_FAILURE,
                "shell": one_of("bash powershell"),
            },
            required=("command",),
        ),
        "http": Fields(
            {
                **_SHARED,
                "url": URL,
                "headers": MapOf(str),
                "allowedEnvVars": STRINGS,
                "onFailure": _ON_FAILURE,
            },
            required=("url",),
        ),
        "mcp_tool": Fields(
            {**_SHARED, "server": str, "tool": str, "input": dict}, required=("server", "tool")
        ),
        "prompt": _ASKS_MODEL._replace(known={**_ASKS_MODEL.known, "continueOnBlock": bool}),
        "agent": _ASKS_MODEL,
    }
    # What a plugin's hooks file may hold beside `hooks`.
    plugin_file: Fields = Fields({"description": str, "modules": ListOf(str, most=1)})

    # A matcher of only these characters is a list of exact names. Any other is a JavaScript regex.
    name_list: str = r"[A-Za-z0-9_ ,|-]+"
    ignores_matcher: frozenset[str] = one_of(
        "UserPromptSubmit PostToolBatch Stop TeammateIdle TaskCreated TaskCompleted CwdChanged "
        "WorktreeCreate WorktreeRemove MessageDisplay"
    )
    matcher_values: Mapping[str, frozenset[str]] = {
        "SessionStart": one_of("startup resume clear compact fork"),
        "Setup": one_of("init maintenance"),
        "SessionEnd": one_of("clear resume logout prompt_input_exit other"),
        "Notification": one_of(
            "permission_prompt idle_prompt auth_success elicitation_dialog elicitation_url_dialog "
            "elicitation_complete elicitation_response agent_needs_input agent_completed"
        ),
        "PreCompact": one_of("manual auto"),
        "PostCompact": one_of("manual auto"),
        "ConfigChange": one_of("user_settings project_settings local_settings policy_settings skills"),
        "DirectoryAdded": one_of("slash_command register_repo_root"),
        "StopFailure": one_of(
            "rate_limit overloaded authentication_failed oauth_org_not_allowed billing_error invalid_request "
            "model_not_found server_error max_output_tokens unknown"
        ),
        "InstructionsLoaded": one_of("session_start nested_traversal path_glob_match include compact"),
    }

    # Hooks are often written as if these were set. The client sends such data as JSON on standard input.
    never_set: frozenset[str] = one_of(
        "CLAUDE_FILE_PATH CLAUDE_FILE_PATHS CLAUDE_FILE CLAUDE_TOOL_NAME CLAUDE_TOOL_INPUT "
        "CLAUDE_TOOL_OUTPUT CLAUDE_TOOL_RESULT CLAUDE_TOOL_ARGS CLAUDE_TOOL_COMMAND CLAUDE_TOOL_FILE_PATH "
        "CLAUDE_COMMAND CLAUDE_NOTIFICATION CLAUDE_PROMPT CLAUDE_USER_PROMPT CLAUDE_SESSION_ID "
        "CLAUDE_SKILL_DIR CLAUDE_PLUGIN_DIR CLAUDE_PROJECT_ROOT TOOL_NAME TOOL_INPUT TOOL_OUTPUT TOOL_RESULT "
        "TOOL_RESPONSE"
    )
    never_set_prefixes: tuple[str, ...] = ("CLAUDE_TOOL_INPUT_", "TOOL_INPUT_")
