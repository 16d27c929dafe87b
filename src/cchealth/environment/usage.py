"""What was used, by the transcripts and the client's own counter."""

import contextlib
import re
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from cchealth.environment.evidence.transcripts import Transcripts, Uses
from cchealth.model.components import server_key
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.wording import counted

# With less history than this, no use is no sign that something isn't needed.
ENOUGH_TRANSCRIPTS = 5
_ENOUGH_USES = 10


class SkillUse(NamedTuple):
    total: int
    only_typed: bool
    """The transcripts show the user calling it, and never the model."""
    moment: datetime | None
    """Of the last use."""

    @property
    def last(self) -> str | None:
        return self.moment.date().isoformat() if self.moment else None


class Usage:
    def __init__(self, state: Mapping[str, Any], transcripts: Transcripts) -> None:
        self.transcripts = transcripts
        self._counter = as_mapping(state.get("skillUsage"))
        self.counted_uses = sum(_count(record) for record in self._counter.values())
        self._agent_calls: Counter[str] = Counter()
        for name, uses in transcripts.agents.items():
            self._agent_calls[agent_key(name)] += uses.by_model
        self.is_recorded = bool(self.transcripts.files_read or self._counter)
        self.covers_tools = self.transcripts.files_read >= ENOUGH_TRANSCRIPTS
        """Whether an agent or a server with no use can be called unused."""
        self.counter_suffices = self.counted_uses >= _ENOUGH_USES
        self.covers_skills = self.covers_tools or self.counter_suffices
        self.skill_names = transcripts.skills.keys() | self._counter.keys()

    @property
    def history(self) -> str:
        """What the counts rest on, to follow the word "in"."""
        if self.covers_tools or not self.counted_uses:
            return counted(self.transcripts.files_read, "transcript")
        return counted(self.counted_uses, "recorded skill use")

    def of_skill(self, name: str, label: str = "") -> SkillUse:
        seen = [uses for key in (name, label) if (uses := self.transcripts.skills.get(key))]
        records = [self._counter[key] for key in (name, label) if key in self._counter]
        manual, by_model = sum(uses.manual for uses in seen), sum(uses.by_model for uses in seen)
        last = max(filter(None, [*(uses.last_used for uses in seen), *map(_last, records)]), default=None)
        total = max(manual + by_model, sum(map(_count, records)))
        return SkillUse(total, manual > 0 and not by_model, last)

    def of_agent(self, name: str) -> int:
        return self._agent_calls[agent_key(name)]

    def of_server(self, name: str) -> int:
        return self.transcripts.mcp_servers.get(server_key(name), Uses()).by_model


def agent_key(name: str) -> str:
    """The client takes `Code Reviewer` in a call for `code-reviewer`."""
    return re.sub(r"[\s_-]", "", name.lower())


def _count(record: object) -> int:
    count = as_mapping(record).get("usageCount")
    return int(count) if isinstance(count, int | float) and 0 < count < 1e12 else 0


def _last(record: object) -> datetime | None:
    milliseconds = as_mapping(record).get("lastUsedAt")
    with contextlib.suppress(OverflowError, OSError, ValueError):
        if isinstance(milliseconds, int | float):
            return datetime.fromtimestamp(milliseconds / 1000, UTC)
    return None
