"""Keeps the editor's diagnostics up to date."""

import gc
import os
from collections.abc import Callable
from typing import NamedTuple

from lsprotocol import types

from cchealth.files.disk import Disk
from cchealth.files.system import Unreadable
from cchealth.rules.findings import Severity
from cchealth.server.diagnostics import diagnostic, loss, uri_of
from cchealth.server.positions import EditorText
from cchealth.server.views import Interrupted
from cchealth.server.workspace import Workspace
from cchealth.syntax.source import Source

_SECONDS_BEFORE_A_SWEEP = 0.3
_SECONDS_BETWEEN_LOOKS_AT_THE_DISK = 1.0


class OpenFile(NamedTuple):
    uri: str
    version: int


class Publisher:
    def __init__(self, workspace: Workspace, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self.workspace = workspace
        self.encoding = "utf-16"
        self.open: dict[str, OpenFile] = {}
        self._send = send
        self._sent: dict[str, list[types.Diagnostic]] = {}
        self._edited: dict[str, None] = {}
        self._needs_sweep = False

    def edit(self, path: str, file: OpenFile, text: str) -> None:
        self.open[path], self.workspace.texts[path], self._edited[path] = file, text, None
        self._needs_sweep |= path not in self.workspace.known.unrelated

    def close(self, path: str) -> None:
        for held in (self.open, self.workspace.texts, self._edited):
            held.pop(path, None)
        self.workspace.known.unrelated.discard(path)
        self._needs_sweep = True

    def look_at_disk(self) -> None:
        if self.workspace.disk_has_changed():
            self.workspace.forget_disk()
            self._needs_sweep = True

    def catch_up(self) -> None:
        while self._edited:
            path, _ = self._edited.popitem()
            if self.workspace.check(path):
                self._publish(self.uri(path), self._diagnostics(path), self.open[path].version)

    def pause_seconds(self) -> float:
        return _SECONDS_BEFORE_A_SWEEP if self._needs_sweep else _SECONDS_BETWEEN_LOOKS_AT_THE_DISK

    def on_pause(self, must_stop: Callable[[], bool]) -> None:
        self.look_at_disk()
        if not self._needs_sweep:
            return
        # A sweep that meets a bug is not tried again until something changes.
        self._needs_sweep = False
        try:
            self.workspace.sweep(must_stop)
        except Interrupted:
            self._needs_sweep = True
            return
        known = self.workspace.known
        paths = {self.uri(path): path for path in (*known.findings, *known.lost)}
        for uri in self._sent.keys() - paths.keys():
            self._publish(uri, [])
        for uri, path in paths.items():
            if (now := self._diagnostics(path)) != self._sent.get(uri, []):
                self._publish(uri, now, self.open[path].version if path in self.open else None)
        # The last sweep's values refer to each other, and several would pile up before Python looked.
        gc.collect()

    def uri(self, path: str) -> str:
        """As the editor spells it, which may be through a link."""
        return self.open[path].uri if path in self.open else uri_of(path)

    def text(self, path: str) -> EditorText:
        path = os.path.realpath(path)
        try:
            typed = self.workspace.texts.get(path)
            data = Disk().read(path) if typed is None else typed.encode("utf-8", "replace")
        except Unreadable:
            data = b""
        return EditorText(Source(path, data), self.encoding)

    def _diagnostics(self, path: str) -> list[types.Diagnostic]:
        """Advice is for the files that are open."""
        known = self.workspace.known
        shown = (Severity.ERROR, Severity.WARNING, *([Severity.INFO] if path in self.open else []))
        findings = [finding for finding in known.findings.get(path, ()) if finding.severity in shown]
        causes = [cause for cause in [known.lost.get(path)] if cause and cause.severity in shown]
        if not (findings or causes):
            return []
        text = self.text(path)
        losses = (loss(cause, text, self.text(cause.path)) for cause in causes)
        return [*losses, *(diagnostic(finding, text) for finding in findings)]

    def _publish(self, uri: str, diagnostics: list[types.Diagnostic], version: int | None = None) -> None:
        self._sent.pop(uri, None)
        if diagnostics:
            self._sent[uri] = diagnostics
        self._send(types.PublishDiagnosticsParams(uri, diagnostics, version))
