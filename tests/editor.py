"""Plays an editor against the real `cchealth server`, through pytest-lsp, which checks each message."""

import asyncio
import os
import sys
from pathlib import Path

from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

CURSOR = "‸"
_PATIENT_SECONDS = 60


def position(text, offset):
    before = text[:offset].split("\n")
    return types.Position(len(before) - 1, len(before[-1].encode("utf-16-le")) // 2)


def offset(text, at):
    lines = text.split("\n")
    before = lines[at.line].encode("utf-16-le")[: 2 * at.character].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[: at.line]) + len(before)


def covered(text, span):
    return text[offset(text, span.start) : offset(text, span.end)]


def edited(text, edit):
    return text[: offset(text, edit.range.start)] + edit.new_text + text[offset(text, edit.range.end) :]


class Editor:
    """Files are named by their path, or by their path below `root`."""

    def __init__(self, client):
        self.client, self.root, self.versions = client, Path(), {}

    @classmethod
    async def started(cls, home):
        command = [sys.executable, "-m", "cchealth", "server", "--stdio"]
        client = await ClientServerConfig(
            command, server_env={"HOME": str(home), "PATH": os.environ["PATH"]}
        ).start()
        await client.initialize_session(types.InitializeParams(client_capabilities("visual-studio-code")))
        return cls(client)

    def uri(self, name):
        return (self.root / name).as_uri()

    def type(self, name, text=None):
        """Opens the file if need be, and replaces its text without saving."""
        uri = self.uri(name)
        text = (self.root / name).read_text(encoding="utf-8") if text is None else text
        self.versions[uri] = version = self.versions.get(uri, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(uri, "markdown", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, uri):
        del self.versions[uri]
        document = types.TextDocumentIdentifier(uri)
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    def shown(self, name):
        return [item for item in self.client.diagnostics.get(self.uri(name), ()) if item.severity <= 2]

    async def sees(self, name, *rules):
        """Waits until the file's errors and warnings are of just these rules."""
        await self.until(lambda: sorted(item.code for item in self.shown(name)) == sorted(rules))
        return self.shown(name)

    async def until(self, holds):
        for _ in range(_PATIENT_SECONDS * 100):
            if holds():
                return
            await asyncio.sleep(0.01)
        raise AssertionError(f"It never came to that: {self.client.diagnostics}")

    def _at(self, name, marked):
        self.type(name, marked.replace(CURSOR, ""))
        return types.TextDocumentIdentifier(self.uri(name)), position(marked, marked.index(CURSOR))

    async def hover(self, name, marked):
        found = await self.client.text_document_hover_async(types.HoverParams(*self._at(name, marked)))
        return found and found.contents.value

    async def completion(self, name, marked):
        """Each label, with the text that choosing it gives."""
        document, at = self._at(name, marked)
        items = await self.client.text_document_completion_async(types.CompletionParams(document, at))
        return {item.label: edited(marked.replace(CURSOR, ""), item.text_edit) for item in items}

    async def definition(self, name, marked):
        params = types.DefinitionParams(*self._at(name, marked))
        found = await self.client.text_document_definition_async(params)
        return found and found.uri.removeprefix(self.root.as_uri() + "/")

    async def actions(self, name, marked, *only):
        document, at = self._at(name, marked)
        context = types.CodeActionContext([], list(only) or None, types.CodeActionTriggerKind.Automatic)
        params = types.CodeActionParams(document, types.Range(at, at), context)
        return list(await self.client.text_document_code_action_async(params))
