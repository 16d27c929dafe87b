"""Quick fixes and fix-all, as code actions."""

from collections.abc import Iterator

from lsprotocol import types

from cchealth.rules.findings import Finding
from cchealth.server.diagnostics import diagnostic, uri_of
from cchealth.server.fixes import FileFixes, Fix
from cchealth.server.positions import EditorText
from cchealth.server.publisher import Publisher

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.cchealth"


def code_actions(
    publisher: Publisher,
    path: str,
    params: types.CodeActionParams,
    abilities: types.WorkspaceEditClientCapabilities,
) -> Iterator[types.CodeAction]:
    """Editors ask at every move of the cursor, so nothing is proven unless a fixable finding is there."""
    publisher.catch_up()
    workspace, text, only = publisher.workspace, publisher.text(path), params.context.only
    fixable = [finding for finding in workspace.known.findings.get(path, ()) if finding.edit]
    near = [finding for finding in fixable if _shares_a_line(diagnostic(finding, text).range, params.range)]
    is_invoked = params.context.trigger_kind is not types.CodeActionTriggerKind.Automatic

    def is_asked(kind: str) -> bool:
        return any(f"{kind}.".startswith(f"{asked}.") for asked in only or ())

    wants_each = bool(near) and (not only or is_asked(QUICK_FIX))
    wants_all = bool(fixable) and (is_asked(FIX_ALL) or (not only and is_invoked))
    if not (wants_each or wants_all):
        return
    fixes = FileFixes(workspace.around(path), workspace.subjects(path))
    can_move = types.ResourceOperationKind.Rename in (abilities.resource_operations or ())
    for finding, fix in fixes.each(near) if wants_each else ():
        if can_move or not fix.moves:
            yield _quick_fix(finding, text, _workspace_edit(publisher, fix, abilities))
    if wants_all and (whole := fixes.all_safe()):
        title = "Apply cchealth's safe fixes to this file"
        yield types.CodeAction(title, FIX_ALL, edit=_workspace_edit(publisher, whole, abilities))


def _shares_a_line(one: types.Range, other: types.Range) -> bool:
    return one.start.line <= other.end.line and other.start.line <= one.end.line


def _quick_fix(finding: Finding, text: EditorText, edit: types.WorkspaceEdit) -> types.CodeAction:
    assert finding.edit
    title, is_safe = finding.edit.title, finding.edit.safe
    return types.CodeAction(
        title[:1].upper() + title[1:] + ("" if is_safe else " (changes what loads)"),
        QUICK_FIX,
        diagnostics=[diagnostic(finding, text)],
        is_preferred=is_safe,
        edit=edit,
    )


def _workspace_edit(
    publisher: Publisher, fix: Fix, abilities: types.WorkspaceEditClientCapabilities
) -> types.WorkspaceEdit:
    edits = {path: [_difference(publisher.text(path), new)] for path, new in fix.texts.items()}
    if not (abilities.document_changes or fix.moves):
        return types.WorkspaceEdit(changes={publisher.uri(path): own for path, own in edits.items()})
    versions = {path: file.version for path, file in publisher.open.items()}
    rewritten = (
        types.TextDocumentEdit(
            types.OptionalVersionedTextDocumentIdentifier(publisher.uri(path), versions.get(path)), own
        )
        for path, own in edits.items()
    )
    moved = (types.RenameFile(publisher.uri(move.path), uri_of(move.to)) for move in fix.moves)
    return types.WorkspaceEdit(document_changes=[*rewritten, *moved])


def _difference(old: EditorText, new: str) -> types.TextEdit:
    """Only what differs is replaced, so that the cursor and marks stay. No end falls inside a CRLF."""
    start = len(_shared_start(old.text, new).removesuffix("\r"))
    kept = len(_shared_start(old.text[start:][::-1], new[start:][::-1]).removesuffix("\n"))
    return types.TextEdit(old.range(start, len(old.text) - kept), new[start : len(new) - kept])


def _shared_start(one: str, other: str) -> str:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return one[: next(differing, len(other))]
