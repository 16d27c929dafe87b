"""Settings keys whose wrong value voids the whole file. The client forgives the others."""

from cchealth.client.shapes import (
    COUNT,
    FILLED,
    NULL,
    STRINGS,
    URL,
    Fields,
    ListOf,
    MapOf,
    Number,
    Shape,
    either,
    one_of,
)

PERMISSION_MODES = one_of("acceptEdits auto bypassPermissions default dontAsk manual plan")


def _each(names: str, shape: Shape) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), shape)


def _all_of(known: dict[str, Shape], **optional: Shape) -> Fields:
    return Fields(known | optional, required=tuple(known))


_SWITCHES = (
    "agentPushNotifEnabled allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp "
    "allowNestedModelAccessUnderForceLogin alwaysThinkingEnabled autoCompactEnabled autoDreamEnabled "
    "autoMemoryEnabled autoScrollEnabled awaySummaryEnabled axScreenReader bashEditDiffEnabled "
    "disableAllHooks disableReplyCheck emojiCompletionEnabled fastMode forceRemoteSettingsRefresh "
    "idleCompaction includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled "
    "precomputeCompactionEnabled prefersReducedMotion promptSuggestionEnabled respectGitignore "
    "respondToBashCommands showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries "
    "showTurnDuration spinnerTipsEnabled switchModelsOnFlag syntaxHighlightingDisabled "
    "terminalProgressBarEnabled terminalTitleFromRename todoFeatureEnabled verbose voiceEnabled "
    "wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled wslInheritsWindowsSettings"
)
_SWITCHES_THAT_TAKE_NULL = (
    "allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly "
    "autoContinueAtUsageLimit autoUploadSessions channelsEnabled disableAgentView disableArtifact "
    "disableBundledSkills disableClaudeAiConnectors disableCommandPluginSources disableRemoteControl "
    "disableSideloadFlags disableSkillShellExecution disableWindowsBashCommandSplit disableWorkflows "
    "enableAllProjectMcpServers enableArtifact enableWorkflows enforceAvailableModels "
    "fastModePerSessionOptIn fileCheckpointingEnabled isolatePeerMachines remoteControlAtStartup "
    "skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight syncClaudeAiPlugins "
    "syncClaudeAiSkills useAutoModeDuringPlan"
)
_TEXTS = (
    "$schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory awsAuthRefresh "
    "awsCredentialExport claudeMd customHeadersHelper downloadsMirrorUrl gcpAuthRefresh language "
    "minimumVersion model otelHeadersHelper outputStyle plansDirectory pluginTrustMessage prUrlTemplate "
    "processWrapper proxyAuthHelper requiredMaximumVersion requiredMinimumVersion timeFormat timeZone"
)
_LISTS = (
    "allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements fallbackModel "
    "httpHookAllowedEnvVars pluginSuggestionMarketplaces"
)

_TEXT_OR_LIST = either(str, STRINGS)
_COMMAND: dict[str, Shape] = {"type": one_of("command"), "command": str}
_PERMISSIONS = Fields(
    {
        **_each("allow ask deny", list),
        **_each("disableBypassPermissionsMode disableAutoMode", one_of("disable")),
        **_each("blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories", bool),
        **_each("denyInsteadOfPrompting webFetchAllowRulesSkipAsk", bool),
        "defaultMode": PERMISSION_MODES,
        "additionalDirectories": STRINGS,
    }
)

_TLS = Fields(
    {
        **_each("caCertPath caKeyPath", FILLED),
        "excludeDomains": STRINGS,
        "extraCaCertPaths": ListOf(FILLED),
        "onlyWhereNeeded": bool,
    }
)
_NETWORK = Fields(
    {
        **_each("allowedDomains deniedDomains allowUnixSockets allowMachLookup trustGitOverSsh", STRINGS),
        **_each("strictAllowlist allowManagedDomainsOnly allowAllUnixSockets allowLocalBinding", bool),
        **_each("httpProxyPort socksProxyPort", Number()),
        "allowLocalPorts": ListOf(Number("a port from 1 to 65535", above=0, most=65_535, whole=True)),
        "tlsTerminate": _TLS,
    }
)
_FILESYSTEM = Fields(
    {
        **_each("allowWrite denyWrite allowRead denyRead", STRINGS),
        **_each("allowManagedReadPathsOnly disabled", bool),
        "deny": ListOf(either(str, _all_of({"path": either(str, ListOf(str, filled=True))}))),
    }
)
_CREDENTIALS = Fields(
    {
        "preset": one_of("standard none"),
        "files": ListOf(_all_of({"path": FILLED, "mode": one_of("deny mask")})),
        "envVars": ListOf(_all_of({"name": FILLED, "mode": one_of("deny mask")})),
        "allowPlaintextInject": bool,
        "awsPairs": list,
        "sigv4": Fields(_each("streaming presigned sigv4a", one_of("deny passthrough"))),
    }
)
_SANDBOX = Fields(
    {
        **_each("enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands", bool),
        **_each("enableWeakerNestedSandbox enableWeakerNetworkIsolation allowAppleEvents", bool),
        **_each("allowNestedUserNamespaces allowNewRepositories allowManagedExcludedCommandsOnly", bool),
        "credentials": _CREDENTIALS,
        "excludedCommands": STRINGS,
        "filesystem": _FILESYSTEM,
        "ignoreViolations": MapOf(STRINGS),
        "network": _NETWORK,
        "ripgrep": _all_of({"command": str}, args=STRINGS),
    }
)

_SOURCE_KINDS = one_of("url github git npm file directory skills-dir hostPattern pathPattern settings")
_SOURCE = _all_of(
    {"source": _SOURCE_KINDS},
    **_each("url repo ref path version name headersHelper hostPattern pathPattern", str),
    package=FILLED,
    registry=URL,
    headers=MapOf(str),
    sparsePaths=STRINGS,
    skipLfs=bool,
    plugins=list,
)
# The client drops a declared marketplace with any other flaw, and keeps the file.
_ANYTHING_ELSE = (Number(), bool, NULL, list)
_DECLARED_SOURCE = Fields({"source": either(_SOURCE_KINDS, dict, *_ANYTHING_ELSE)})
_DECLARED = either(Fields({"source": either(_DECLARED_SOURCE, str, *_ANYTHING_ELSE)}), str, *_ANYTHING_ELSE)

_OPTIONS = MapOf(either(str, Number(), bool, STRINGS))
_SSH = _all_of(
    _each("id name sshHost", str),
    **_each("sshIdentityFile startDirectory", str),
    sshPort=Number("a whole number", whole=True),
)

SETTINGS = Fields(
    {
        **_each(_SWITCHES, bool),
        **_each(_SWITCHES_THAT_TAKE_NULL, either(bool, NULL)),
        **_each(_TEXTS, str),
        **_each(_LISTS, STRINGS),
        **_each("enabledMcpjsonServers disabledMcpjsonServers", either(STRINGS, str)),
        **_each("disableAutoMode disableDeepLinkRegistration", either(one_of("disable"), NULL)),
        **_each("parentSettingsBehavior managedSourcesBehavior", one_of("first-wins merge")),
        **_each(
            "extraKnownMarketplaces additionalMarketplaces", either(MapOf(_DECLARED), str, *_ANYTHING_ELSE)
        ),
        **_each(
            "strictKnownMarketplaces allowedMarketplaces blockedMarketplaces", either(ListOf(_SOURCE), NULL)
        ),
        "allowedChannelPlugins": ListOf(_all_of(_each("marketplace plugin", str))),
        "attribution": either(bool, Fields({"commit": str, "pr": str, "sessionUrl": bool})),
        "autoMode": Fields(
            _each("allow soft_deny hard_deny environment", STRINGS) | {"classifyAllShell": bool}
        ),
        "autoUpdatesChannel": one_of("latest stable rc"),
        "cleanupPeriodDays": COUNT,
        "daemonColdStart": one_of("transient ask"),
        "defaultShell": one_of("bash powershell"),
        "defaultView": one_of("chat transcript"),
        "desktopSessionCleanupPeriodDays": Number("a whole number from 0", above=-1, whole=True),
        "enabledPlugins": MapOf(either(bool, STRINGS)),
        "env": dict,
        "feedbackDrafts": either(one_of("notify quiet off"), NULL),
        "feedbackSurveyRate": Number("a number from 0 to 1", above=-1e-9, most=1),
        "fileSuggestion": _all_of(_COMMAND),
        "forceLoginOrgUUID": _TEXT_OR_LIST,
        "modelOverrides": MapOf(str),
        "permissions": _PERMISSIONS,
        "pluginConfigs": MapOf(Fields({"options": _OPTIONS, "mcpServers": MapOf(_OPTIONS)})),
        "remote": Fields({"defaultEnvironmentId": str}),
        "sandbox": _SANDBOX,
        "skillListingBudgetFraction": Number("a number above 0 and at most 1", above=0, most=1),
        "skillListingMaxDescChars": COUNT,
        "skillOverrides": MapOf(one_of("on name-only user-invocable-only off")),
        "spinnerVerbs": _all_of({"mode": one_of("append replace"), "verbs": STRINGS}),
        "sshConfigs": ListOf(_SSH),
        "statusLine": _all_of(_COMMAND, padding=Number(), hideVimModeIndicator=bool),
        "tui": one_of("default fullscreen"),
        "voice": Fields({"enabled": bool, "mode": one_of("hold tap"), "autoSubmit": bool}),
        "workflowSizeGuideline": one_of("unrestricted small medium large"),
        "worktree": Fields(
            {"baseRef": one_of("fresh head"), **_each("symlinkDirectories sparsePaths", STRINGS)}
        ),
    }
)
