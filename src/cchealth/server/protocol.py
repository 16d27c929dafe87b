"""Connects the editor's messages to the work, which is all done on the worker's thread."""

import asyncio
import logging
import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.uris import to_fs_path

from cchealth import __version__
from cchealth.client.value import Client
from cchealth.model.session import Machine
from cchealth.server.actions import FIX_ALL, QUICK_FIX, code_actions
from cchealth.server.lookups import Lookup
from cchealth.server.publisher import OpenFile, Publisher
from cchealth.server.worker import Worker
from cchealth.server.workspace import Workspace

_Result = TypeVar("_Result")
_AtPosition = types.HoverParams | types.CompletionParams | types.DefinitionParams


class ForgetfulProtocol(LanguageServerProtocol):
    """pygls keeps a future for each notification for ever, which is 2 kB a keystroke."""

    def handle_message(self, message: Any) -> None:
        super().handle_message(message)
        futures = getattr(self, "_request_futures", {})
        for key in [key for key, future in futures.items() if future.done()]:
            del futures[key]


def serve(client: Client, machine: Machine) -> None:
    """Talks over standard input and output until the editor ends it."""
    # pygls would fill the editor's log with a warning for each request that is cancelled after its answer.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    # The files are small, and pygls would apply a partial change wrongly after a form feed or U+2028.
    whole = types.TextDocumentSyncKind.Full
    server = LanguageServer(
        "cchealth", __version__, text_document_sync_kind=whole, protocol_cls=ForgetfulProtocol
    )

    def complain(text: str) -> None:
        server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, text))

    publisher = Publisher(Workspace(client, machine, complain), server.text_document_publish_diagnostics)
    worker = Worker(publisher)
    _follow_files(server, publisher, worker)
    _answer_requests(server, publisher, worker)
    try:
        # pygls closes what it writes to, and the command line still needs standard output.
        server.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    finally:
        worker.stop()


def _path(uri: str) -> str | None:
    """None for a text that is no file, such as a diff's old side."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return os.path.realpath(path) if path and "\0" not in path else None


def _follow_files(server: LanguageServer, publisher: Publisher, worker: Worker) -> None:
    def edit(uri: str, version: int, text: str) -> None:
        if path := _path(uri):
            worker.submit(lambda: publisher.edit(path, OpenFile(uri, version), text))

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        encoding = server.workspace.position_encoding or "utf-16"
        publisher.encoding = getattr(encoding, "value", encoding)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        worker.submit(publisher.look_at_disk)
        edit(params.text_document.uri, params.text_document.version, params.text_document.text)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        for change in params.content_changes[-1:]:
            edit(params.text_document.uri, params.text_document.version, change.text)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        if path := _path(params.text_document.uri):
            worker.submit(lambda: publisher.close(path))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        worker.submit(publisher.look_at_disk)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
        worker.submit(publisher.look_at_disk)


def _answer_requests(server: LanguageServer, publisher: Publisher, worker: Worker) -> None:
    async def answer(uri: str, task: Callable[[str], _Result]) -> _Result | None:
        path = _path(uri)
        future = worker.submit(lambda: task(path) if path and path in publisher.open else None)
        return await asyncio.wrap_future(future)

    async def look_up(params: _AtPosition, question: Callable[[Lookup], Any]) -> Any:
        return await answer(
            params.text_document.uri, lambda p: question(Lookup(publisher, p, params.position))
        )

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> Any:
        return await look_up(params, Lookup.hover)

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=['"', "/"]))
    async def completion(params: types.CompletionParams) -> Any:
        return await look_up(params, Lookup.completion)

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> Any:
        return await look_up(params, Lookup.definition)

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([QUICK_FIX, FIX_ALL]))
    async def actions(params: types.CodeActionParams) -> Any:
        editor = server.client_capabilities.workspace
        abilities = (editor and editor.workspace_edit) or types.WorkspaceEditClientCapabilities()
        return await answer(
            params.text_document.uri, lambda p: [*code_actions(publisher, p, params, abilities)]
        )
