"""How settings files are read and merged."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cchealth.client.settings_shape import SETTINGS
from cchealth.client.shapes import NULL, Fields, Shape, either, one_of

_MANAGED_SWITCHES = one_of("allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly")
_RESTRICTIONS = one_of(
    "strictPluginOnlyCustomization disableWorkflows disableBundledSkills enforceAvailableModels"
)
_ALLOWLISTS = one_of("availableModels allowedMcpServers strictKnownMarketplaces allowedMarketplaces")


class SettingsFacts(NamedTuple):
    shape: Fields = SETTINGS
    # The names under these keys are the user's own, so one may be spelt like a hook event.
    freely_named: frozenset[str] = one_of(
        "env enabledPlugins extraKnownMarketplaces mcpServers pluginConfigs skillOverrides"
    )
    bare_mode_variables: tuple[str, ...] = ("CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE")
    # Variables that count in the shell and in the user's settings, but not in a project's.
    not_from_projects: frozenset[str] = frozenset(bare_mode_variables) | one_of(
        "CLAUDE_CODE_PLUGIN_CACHE_DIR CLAUDE_CODE_PLUGIN_DIRS CLAUDE_CODE_PLUGIN_SEED_DIR"
    )
    # A higher scope replaces these lists. All others are joined.
    replaced_lists: frozenset[str] = one_of("fallbackModel")
    # One name may stand for these lists.
    lists_or_names: frozenset[str] = one_of("enabledMcpjsonServers disabledMcpjsonServers")
    # Other spellings of a key, which count where a file lacks the usual one.
    aliases: Mapping[str, str] = {
        "additionalMarketplaces": "extraKnownMarketplaces",
        "allowedMarketplaces": "strictKnownMarketplaces",
    }
    managed_only: frozenset[str] = _MANAGED_SWITCHES | one_of(
        "strictPluginOnlyCustomization strictKnownMarketplaces allowedMarketplaces blockedMarketplaces "
        "managedMcpServers deniedModels disableSideloadFlags pluginRedirects claudeMd"
    )
    # In managed settings, a malformed entry of these is lost alone.
    kept_in_part: frozenset[str] = (
        one_of("permissions sandbox enabledPlugins blockedMarketplaces") | _ALLOWLISTS
    )
    # What a malformed value counts as there.
    strictest: Mapping[str, Any] = {
        **dict.fromkeys(_MANAGED_SWITCHES | _RESTRICTIONS, True),
        **dict.fromkeys(_ALLOWLISTS, ()),
        "enableWorkflows": False,
    }
    # Other files are forgiven a wrong value here.
    checked_when_managed: Mapping[str, Shape] = {
        "strictPluginOnlyCustomization": either(bool, list, NULL),
        "allowedMcpServers": either(list, NULL),
    }
