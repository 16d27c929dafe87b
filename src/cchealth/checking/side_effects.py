"""Harm that a fix would do outside the client, where checking again can't show it."""

import json
import os
import re

from cchealth.changes.edit import Move, Replace
from cchealth.changes.move_damage import MoveCheck
from cchealth.client.value import Client
from cchealth.files.system import FileSystem, Unreadable
from cchealth.rules.findings import Finding
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.scalars import as_text, as_tools
from cchealth.syntax.source import Source
from cchealth.syntax.spelling import near_miss

# These fixes turn a name or a unit into Claude Code's own, which another host wouldn't understand.
_TRANSLATING = frozenset(
    {"unknown-tool", "misspelt-key", "agent-tools-key", "bad-value", "rule-scope-key"}
    | {"mcp-unread", "mcp-server"}
    | {"hook-event", "hook-matcher", "hook-shape", "hook-handler", "hook-timeout", "hooks-unread"}
)
_THEIR_PATHS = (
    r"/\.(?:cursor|codex|gemini|opencode|windsurf|kiro|factory|vscode|github)/(?!.*\.claude)"
    r"|\.(?:agent|chatmode|prompt)\.md$"
)
_THEIR_FIELDS = ("handoffs", "mcp-servers", "infer", "timeout_mins")
_THEIR_AGENT_FIELDS = ("temperature", "top_p", "permission")
_THEIR_VALUES = {
    "mode": r"subagent|primary|all|agent",
    "target": r"vscode|github-copilot",
    "model": r"(?i)(?:gpt|gemini|grok|o\d)\b.*|(?:anthropic|openai|google)/.*|.*\(copilot\)",
}
_THEIR_JSON = (
    r'"(?:beforeShellExecution|afterFileEdit|beforeSubmitPrompt|beforeReadFile|userPromptSubmitted'
    r'|(?:Before|After)(?:Tool|Agent|Model)|timeoutSec)"\s*:|\$\{(?:input:|workspaceFolder|extensionPath)'
    r'|\A\s*\{\s*"version"\s*:\s*1\s*,\s*"hooks"\s*:\s*\{\s*"[a-z]'
)


class SideEffects:
    def __init__(self, files: FileSystem, root: str, client: Client) -> None:
        self.files, self.root, self.client = files, root, client
        self.moves = MoveCheck(files, root)

    def of(self, finding: Finding) -> str | None:
        """Why its fix must be left to a person, worded to follow "because"."""
        for step in finding.edit.steps if finding.edit else ():
            if finding.rule in _TRANSLATING and self._is_for_another_host(step.path):
                return "the file is written for another program, which needs its own names"
            if isinstance(step, Move) and (damage := self.moves.damage(step)):
                return damage
            if isinstance(step, Replace) and self._drops_a_repeated_key(step):
                return "a key is given twice, and one of its values would be lost"
        return None

    def _is_for_another_host(self, path: str) -> bool:
        if re.search(_THEIR_PATHS, self.files.real(path).removeprefix(self.root).replace(os.sep, "/")):
            return True
        source = self._source(path)
        if not path.endswith(".md"):
            return bool(re.search(_THEIR_JSON, source.text))
        fields = Document(source).fields
        return (
            any(key in fields for key in _THEIR_FIELDS)
            or ("agents" in path.split(os.sep) and any(key in fields for key in _THEIR_AGENT_FIELDS))
            or any(re.fullmatch(value, as_text(fields.get(key, ""))) for key, value in _THEIR_VALUES.items())
            or isinstance(fields.get("tools"), dict)
            or any(map(self._is_their_tool, as_tools(fields.get("tools"))))
        )

    def _is_their_tool(self, name: str) -> bool:
        """As `search`, `read_file` or `github/*`: in small letters, and like none of the client's."""
        is_small = re.fullmatch(r"[a-z][\w./*-]*", name) and not name.startswith("mcp__")
        return bool(is_small) and not near_miss(name, self.client.tools.names)

    def _drops_a_repeated_key(self, step: Replace) -> bool:
        """JSON that is written anew from its value keeps only the last."""
        repeats: list[bool] = []
        written = self._source(step.path).text[slice(*step.span)] if step.path.endswith(".json") else ""
        try:
            json.loads(written, object_pairs_hook=lambda pairs: repeats.append(len(dict(pairs)) < len(pairs)))
        except ValueError:
            return False
        return any(repeats)

    def _source(self, path: str) -> Source:
        try:
            return Source(path, self.files.read(path))
        except Unreadable:
            return Source(path, b"")
