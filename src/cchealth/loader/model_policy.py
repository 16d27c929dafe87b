"""Which models `availableModels` and `deniedModels` leave, and what the default then is."""

import re

from cchealth.client.constants import LONG_SUFFIX
from cchealth.client.models import ModelFacts
from cchealth.model.settings import Settings
from cchealth.syntax.scalars import as_list, as_strings


class ModelPolicy:
    """An administrator's list replaces everyone else's. Models are given by id, not by alias."""

    def __init__(self, settings: Settings, models: ModelFacts) -> None:
        managed, self.models = settings.managed, models
        owner = managed if "availableModels" in managed else settings.values
        self.is_limited = "availableModels" in owner
        self.available = [_plain(entry) for entry in owner.get("availableModels", ())]
        self.denied = [_plain(entry) for entry in as_strings(as_list(managed.get("deniedModels")))]
        self.is_exact = managed.get("availableModelsMatch") == "exact"
        self.binds_default = bool(self.available and (owner.get("enforceAvailableModels") or self.is_exact))

    def allows(self, model: str) -> bool:
        model = _plain(model)
        return not self._denies(model) and (not self.is_limited or self._lists(model))

    def default(self) -> str:
        steps = self.models.default_steps
        if not self.binds_default:
            return next((model for model in steps if not self._denies(_plain(model))), steps[0])
        listed = (self.models.aliases.get(entry) or self._whole(entry) for entry in self.available)
        return next((model for model in (*steps[:2], *listed) if self.allows(model)), steps[0])

    def _denies(self, model: str) -> bool:
        return any(model == entry or model.startswith(f"{entry}-") for entry in self.denied)

    def _lists(self, model: str) -> bool:
        """A family's name allows all its versions, unless the list also names one of them."""
        versions = [entry for entry in self.available if entry not in self.models.aliases]
        extension = r"(?:-\d{8})?(?:-fast)?" if self.is_exact else r"(?:-.*)?"
        if any(re.fullmatch(re.escape(entry) + extension, model) for entry in versions):
            return True
        family = model.partition("-")[0]
        return family in self.available and not any(entry.startswith(f"{family}-") for entry in versions)

    def _whole(self, entry: str) -> str:
        return f"claude-{entry}" if entry.partition("-")[0] in self.models.aliases else entry


def _plain(model: str) -> str:
    return model.strip().lower().removesuffix(LONG_SUFFIX).removeprefix("claude-")
