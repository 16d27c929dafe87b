"""Works out what Claude Code will really load.

The names in `__all__` are the public API. Every subpackage is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from cchealth.api.assess import assess
    from cchealth.api.check import check
    from cchealth.api.env import env
    from cchealth.api.fix import fix
    from cchealth.api.loaded import loaded
    from cchealth.api.review import review
    from cchealth.api.rule import rule
    from cchealth.api.tune import tune, undo_tune
    from cchealth.api.vet import vet
    from cchealth.api.why import why
    from cchealth.api.would import would
    from cchealth.errors import UsageError
    from cchealth.llm.model import ModelJudge
    from cchealth.model.session import Machine

__all__ = [
    "Machine",
    "ModelJudge",
    "UsageError",
    "assess",
    "check",
    "env",
    "fix",
    "loaded",
    "review",
    "rule",
    "tune",
    "undo_tune",
    "vet",
    "why",
    "would",
]

# Imported on first use, so that one command never pays for another's start-up.
_HOMES = {
    "Machine": "model.session",
    "ModelJudge": "llm.model",
    "UsageError": "errors",
    "assess": "api.assess",
    "check": "api.check",
    "env": "api.env",
    "fix": "api.fix",
    "loaded": "api.loaded",
    "review": "api.review",
    "rule": "api.rule",
    "tune": "api.tune",
    "undo_tune": "api.tune",
    "vet": "api.vet",
    "why": "api.why",
    "would": "api.would",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'cchealth' has no attribute {name!r}")
    return getattr(import_module(f"cchealth.{_HOMES[name]}"), name)
