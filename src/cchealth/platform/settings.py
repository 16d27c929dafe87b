"""Settings keys whose wrong type voids the whole file. The client forgives the others."""

from cchealth.platform.shapes import COUNT, STRINGS, Fields, MapOf, Number, Shape, either, one_of

_SWITCHES = one_of(
    "alwaysThinkingEnabled autoCompactEnabled autoMemoryEnabled disableAllHooks disableBundledSkills "
    "disableSkillShellExecution enableAllProjectMcpServers includeCoAuthoredBy includeGitInstructions "
    "respectGitignore spinnerTipsEnabled verbose"
)
_TEXTS = one_of("$schema agent apiKeyHelper autoMemoryDirectory language model outputStyle plansDirectory")
_LISTS = one_of(
    "allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers "
    "enabledMcpjsonServers fallbackModel"
)
_COMMAND = Fields({"type": one_of("command"), "command": str}, required=("type", "command"))

PERMISSION_MODES = one_of("acceptEdits auto bypassPermissions default dontAsk manual plan")
SKILL_OVERRIDES = one_of("on name-only user-invocable-only off")

_KEYS: dict[str, Shape] = {
    **dict.fromkeys(_SWITCHES, bool),
    **dict.fromkeys(_TEXTS, str),
    **dict.fromkeys(_LISTS, STRINGS),
    "attribution": dict,
    "autoUpdatesChannel": str,
    "cleanupPeriodDays": COUNT,
    "enabledPlugins": MapOf(either(bool, STRINGS)),
    "env": dict,
    "fileSuggestion": _COMMAND,
    "permissions": Fields(
        {
            "allow": list,
            "ask": list,
            "deny": list,
            "defaultMode": PERMISSION_MODES,
            "additionalDirectories": STRINGS,
        }
    ),
    "pluginConfigs": dict,
    "sandbox": Fields({"enabled": bool}),
    "skillListingBudgetFraction": Number("a number above 0 and at most 1", above=0, most=1),
    "skillListingMaxDescChars": COUNT,
    "skillOverrides": MapOf(SKILL_OVERRIDES),
    "statusLine": _COMMAND,
    "worktree": dict,
}
SETTINGS = Fields(_KEYS)

# A higher scope replaces these lists. All others are joined.
REPLACED_LISTS = one_of("fallbackModel availableModels")
