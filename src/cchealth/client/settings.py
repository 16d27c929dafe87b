"""Settings keys whose wrong type voids the whole file. The client forgives the others."""

from typing import NamedTuple

from cchealth.client.shapes import COUNT, STRINGS, Fields, ListOf, MapOf, Number, Shape, either, one_of

_SWITCHES = one_of(
    "agentPushNotifEnabled allowAllClaudeAiMcps allowManagedHooksOnly allowManagedMcpServersOnly "
    "allowManagedPermissionRulesOnly alwaysThinkingEnabled autoCompactEnabled autoMemoryEnabled "
    "autoScrollEnabled awaySummaryEnabled axScreenReader channelsEnabled disableAgentView disableAllHooks "
    "disableArtifact disableBundledSkills disableClaudeAiConnectors disableCommandPluginSources "
    "disableRemoteControl disableSideloadFlags disableSkillShellExecution disableWorkflows "
    "emojiCompletionEnabled enableAllProjectMcpServers enableArtifact enableWorkflows "
    "enforceAvailableModels fastMode fastModePerSessionOptIn fileCheckpointingEnabled "
    "forceRemoteSettingsRefresh includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled "
    "isolatePeerMachines prefersReducedMotion promptSuggestionEnabled remoteControlAtStartup "
    "respectGitignore respondToBashCommands showClearContextOnPlanAccept showThinkingSummaries "
    "showTurnDuration skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight "
    "spinnerTipsEnabled switchModelsOnFlag syncClaudeAiSkills syntaxHighlightingDisabled "
    "terminalProgressBarEnabled terminalTitleFromRename useAutoModeDuringPlan verbose voiceEnabled "
    "wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled wslInheritsWindowsSettings"
)
_TEXTS = one_of(
    "$schema advisorModel agent apiKeyHelper autoMemoryDirectory awsAuthRefresh awsCredentialExport "
    "claudeMd gcpAuthRefresh language minimumVersion model otelHeadersHelper outputStyle plansDirectory "
    "pluginTrustMessage prUrlTemplate processWrapper requiredMaximumVersion requiredMinimumVersion"
)
_LISTS = one_of(
    "allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers "
    "enabledMcpjsonServers fallbackModel httpHookAllowedEnvVars pluginSuggestionMarketplaces"
)
_OBJECT_LISTS = one_of("allowedChannelPlugins blockedMarketplaces sshConfigs strictKnownMarketplaces")


def _each(names: str, shape: Shape) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), shape)


_COMMAND = Fields({"type": one_of("command"), "command": str}, required=("type", "command"))
_NETWORK = Fields(
    _each("allowedDomains deniedDomains allowUnixSockets allowMachLookup", STRINGS)
    | _each("strictAllowlist allowManagedDomainsOnly allowAllUnixSockets allowLocalBinding", bool)
)
_SANDBOX = Fields(
    {
        **_each("enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands", bool),
        **_each("enableWeakerNestedSandbox enableWeakerNetworkIsolation allowAppleEvents", bool),
        **_each("credentials ripgrep ignoreViolations", dict),
        "excludedCommands": STRINGS,
        "filesystem": Fields(_each("allowWrite denyWrite allowRead denyRead", STRINGS)),
        "network": _NETWORK,
    }
)

PERMISSION_MODES = one_of("acceptEdits auto bypassPermissions default dontAsk manual plan")

_KEYS: dict[str, Shape] = {
    **dict.fromkeys(_SWITCHES, bool),
    **dict.fromkeys(_TEXTS, str),
    **dict.fromkeys(_LISTS, STRINGS),
    **dict.fromkeys(_OBJECT_LISTS, ListOf(dict)),
    **_each("autoMode env modelOverrides voice", dict),
    **_each("disableAutoMode disableDeepLinkRegistration", one_of("disable")),
    "attribution": either(bool, Fields({"commit": str, "pr": str, "sessionUrl": bool})),
    "autoUpdatesChannel": one_of("latest stable rc"),
    "defaultShell": one_of("bash powershell"),
    "feedbackSurveyRate": Number(),
    "forceLoginOrgUUID": either(str, STRINGS),
    "parentSettingsBehavior": one_of("first-wins merge"),
    "spinnerVerbs": Fields({"mode": one_of("append replace"), "verbs": STRINGS}, required=("mode", "verbs")),
    "tui": one_of("default fullscreen"),
    "workflowSizeGuideline": one_of("unrestricted small medium large"),
    "cleanupPeriodDays": COUNT,
    "enabledPlugins": MapOf(either(bool, STRINGS)),
    "fileSuggestion": _COMMAND,
    "permissions": Fields(
        {
            "allow": list,
            "ask": list,
            "deny": list,
            "defaultMode": PERMISSION_MODES,
            "disableBypassPermissionsMode": one_of("disable"),
            "additionalDirectories": STRINGS,
        }
    ),
    "pluginConfigs": MapOf(Fields({"options": dict})),
    "sandbox": _SANDBOX,
    "skillListingBudgetFraction": Number("a number above 0 and at most 1", above=0, most=1),
    "skillListingMaxDescChars": COUNT,
    "skillOverrides": MapOf(one_of("on name-only user-invocable-only off")),
    "statusLine": _COMMAND._replace(known={**_COMMAND.known, "padding": Number()}),
    "worktree": Fields({"baseRef": one_of("fresh head"), **_each("symlinkDirectories sparsePaths", STRINGS)}),
}


class SettingsFacts(NamedTuple):
    shape: Fields = Fields(_KEYS)
    # The names under these keys are the user's own, so one may be spelt like a hook event.
    freely_named: frozenset[str] = one_of(
        "env enabledPlugins extraKnownMarketplaces mcpServers pluginConfigs skillOverrides"
    )
    bare_mode_variables: tuple[str, ...] = ("CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE")
    # Variables that count in the shell and in the user's settings, but not in a project's.
    not_from_projects: frozenset[str] = frozenset({*bare_mode_variables, "CLAUDE_CODE_PLUGIN_CACHE_DIR"})
    # A higher scope replaces these lists. All others are joined.
    replaced_lists: frozenset[str] = one_of("fallbackModel availableModels")
    managed_only: frozenset[str] = one_of(
        "allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly "
        "strictPluginOnlyCustomization"
    )
