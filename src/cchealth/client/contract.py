"""The hook contract: what each event sends a hook, and what the client makes of its answer.

`oracle/contract.jsonl` records the events that a scripted session can bring about. The others, and the fields
that are only sometimes there, are as the client's published types give them.
"""

from collections.abc import Mapping
from typing import NamedTuple

from cchealth.client.shapes import one_of

_CALL = "tool_name tool_input tool_use_id mcp_server"
_STOP = "stop_hook_active last_assistant_message background_tasks session_crons"
_TASK = "task_id task_subject task_description teammate_name team_name"
_SWITCH = (
    "from_model to_model requested_model source context_tokens prompt_cache_warm cache_ttl "
    "estimated_cache_write_usd pricing"
)
_PERMISSION = "permissionDecision permissionDecisionReason"


def _sets(names: dict[str, str]) -> dict[str, frozenset[str]]:
    return {key: one_of(words) for key, words in names.items()}


class ContractFacts(NamedTuple):
    # Any event may have these. The first four are always there.
    common_input: tuple[str, ...] = (
        *("session_id", "transcript_path", "cwd", "hook_event_name"),
        *("prompt_id", "permission_mode", "agent_id", "agent_type", "effort", "model", "context_window"),
    )
    input: Mapping[str, frozenset[str]] = _sets(
        {
            "PreToolUse": _CALL,
            "PostToolUse": f"{_CALL} tool_response duration_ms",
            "PostToolUseFailure": f"{_CALL} error is_interrupt duration_ms",
            "PostToolBatch": "tool_calls",
            "PermissionRequest": "tool_name tool_input permission_suggestions mcp_server",
            "PermissionDenied": f"{_CALL} reason",
            "PreSkillShellCommand": "tool_name tool_input tool_use_id command_name command_source invoked_by",
            "UserPromptSubmit": "prompt source session_title attachments",
            "UserPromptExpansion": "prompt expansion_type command_name command_args command_source",
            "SessionStart": "source session_title seconds_since_last_response context_tokens "
            "prompt_cache_likely_expired estimated_cache_write_usd",
            "SessionEnd": "reason",
            "Setup": "trigger",
            "Stop": _STOP,
            "StopFailure": "error error_details last_assistant_message",
            "Interrupt": "source reason via",
            "SubagentStart": "",
            "SubagentStop": f"{_STOP} agent_transcript_path",
            "TeammateIdle": "teammate_name team_name",
            "TaskCreated": _TASK,
            "TaskCompleted": _TASK,
            "Notification": "message title notification_type",
            "MessageDisplay": "turn_id message_id index final delta",
            "PreCompact": "trigger custom_instructions",
            "PostCompact": "trigger compact_summary",
            "PreModelSwitch": _SWITCH,
            "PostModelSwitch": _SWITCH,
            "ConfigChange": "source file_path",
            "CwdChanged": "old_cwd new_cwd",
            "DirectoryAdded": "directory source",
            "FileChanged": "file_path event",
            "InstructionsLoaded": "file_path memory_type load_reason globs trigger_file_path "
            "parent_file_path",
            "Elicitation": "mcp_server_name message mode url elicitation_id requested_schema",
            "ElicitationResult": "mcp_server_name elicitation_id mode action content",
            "WorktreeCreate": "name",
            "WorktreeRemove": "worktree_path",
        }
    )
    tool_input: Mapping[str, frozenset[str]] = _sets(
        {
            "Agent": "description prompt subagent_type model effort run_in_background name team_name mode "
            "isolation",
            "Bash": "command timeout description run_in_background dangerouslyDisableSandbox allowed_domains",
            "Edit": "file_path old_string new_string replace_all",
            "Glob": "pattern path",
            "Grep": "pattern path glob output_mode context type head_limit offset multiline "
            "-A -B -C -i -n -o",
            "MultiEdit": "file_path edits",
            "NotebookEdit": "notebook_path cell_id new_source cell_type edit_mode",
            "Read": "file_path offset limit pages allow_large",
            "Skill": "skill args",
            "TodoWrite": "todos",
            "WebFetch": "url prompt offset",
            "WebSearch": "query allowed_domains blocked_domains",
            "Write": "file_path content",
        }
    )
    # A response has many fields that come and go, so this names only those that scripts expect in vain.
    never_in_response: Mapping[str, frozenset[str]] = _sets(
        {"Bash": "exit_code exitCode returncode return_code output"}
    )

    # Keys of the JSON that a hook prints. Any other key is ignored.
    output: frozenset[str] = one_of(
        "continue stopReason suppressOutput systemMessage terminalSequence decision reason "
        "hookSpecificOutput async asyncTimeout"
    )
    # Keys of `hookSpecificOutput`, beside `hookEventName`. The whole output is rejected if that is missing
    # or names another event, or if this event is not here.
    specific_output: Mapping[str, frozenset[str]] = _sets(
        {
            "PreToolUse": f"{_PERMISSION} updatedInput additionalContext",
            "PostToolUse": "additionalContext classifierContext updatedToolOutput updatedMCPToolOutput",
            "PermissionRequest": "decision",
            "PermissionDenied": "retry",
            "PreSkillShellCommand": f"{_PERMISSION} updatedInput",
            "PreModelSwitch": _PERMISSION,
            "UserPromptSubmit": "additionalContext sessionTitle suppressOriginalPrompt",
            "UserPromptExpansion": "additionalContext suppressOriginalPrompt",
            "SessionStart": "additionalContext initialUserMessage sessionTitle watchPaths reloadSkills",
            "MessageDisplay": "displayContent",
            "WorktreeCreate": "worktreePath",
            **dict.fromkeys(("Elicitation", "ElicitationResult"), "action content"),
            **dict.fromkeys(("CwdChanged", "FileChanged"), "watchPaths"),
            **dict.fromkeys(("PostToolUseFailure", "PostToolBatch", "PostModelSwitch"), "additionalContext"),
            **dict.fromkeys(("Stop", "SubagentStart", "SubagentStop"), "additionalContext"),
            **dict.fromkeys(("Setup", "Notification"), "additionalContext"),
        }
    )
    # The whole output is rejected without these keys of `hookSpecificOutput`.
    required_output: Mapping[str, str] = {"PermissionRequest": "decision", "WorktreeCreate": "worktreePath"}
    # And with any other value here. The last is in a `PermissionRequest`'s `hookSpecificOutput.decision`.
    decisions: frozenset[str] = one_of("approve block")
    permission_decisions: frozenset[str] = one_of("allow deny ask defer")
    behaviors: frozenset[str] = one_of("allow deny")

    # Valid JSON counts whatever the exit code. Only this code blocks, and standard error is then the reason.
    blocking_exit: int = 2
    # What a block stops, whether by exit code or by `"decision": "block"`.
    stops_action: frozenset[str] = one_of("PreToolUse UserPromptSubmit UserPromptExpansion")
    stops_stopping: frozenset[str] = one_of("Stop SubagentStop")
    # The action is over, so a block only hands the reason to the model.
    tells_model: frozenset[str] = one_of("PostToolUse PostToolUseFailure")
    # The model is sent output that is not JSON. On any other event it never sees it.
    text_reaches_model: frozenset[str] = one_of("SessionStart UserPromptSubmit UserPromptExpansion")

    def fields_of(self, event: str) -> frozenset[str]:
        return self.input.get(event, frozenset()).union(self.common_input)
