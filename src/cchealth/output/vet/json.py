"""`vet` as JSON."""

import os
from typing import Any

from cchealth.files.display import Shown
from cchealth.files.system import relative
from cchealth.output.json_document import json_document, located
from cchealth.vetting.results import VettedPlugin, Vetting


def render(result: Vetting, folder: str) -> str:
    def shown(path: str) -> str:
        return relative(path, folder) if os.path.isabs(path) else path

    plugins = [_plugin(plugin, shown) for plugin in result.plugins]
    return json_document({**result._asdict(), "plugins": plugins, "notes": list(result.notes)})


def _plugin(plugin: VettedPlugin, shown: Shown) -> dict[str, Any]:
    update = plugin.update
    return located(plugin, shown) | {
        "capabilities": [located(each, shown) for each in plugin.capabilities],
        "findings": [located(each, shown) for each in plugin.findings],
        "update": update and update._asdict() | {"changed_files": list(map(shown, update.changed_files))},
    }
