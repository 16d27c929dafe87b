"""What a hook's matcher is compared with, by event."""

from cchealth.client.shapes import one_of

# A matcher of only these characters is a list of exact names. Any other is a JavaScript regular expression.
NAME_LIST = r"[A-Za-z0-9_ ,|-]+"

IGNORES_MATCHER = one_of(
    "UserPromptSubmit PostToolBatch Stop TeammateIdle TaskCreated TaskCompleted CwdChanged WorktreeCreate "
    "WorktreeRemove MessageDisplay"
)

MATCHER_VALUES = {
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
