"""Hover, completion and go-to-definition, in the protocol's terms."""

from lsprotocol import types

from cchealth.output.markdown import prose
from cchealth.server.completion import offers_at, offers_in_body
from cchealth.server.cursor import in_frontmatter, in_json
from cchealth.server.definition import named_at
from cchealth.server.hover import hover_at
from cchealth.server.publisher import Publisher
from cchealth.server.sections import top_section

_Kind = types.CompletionItemKind
_KINDS = {"field": _Kind.Property, "event": _Kind.Event, "tool": _Kind.Function}


class Lookup:
    """A position in an open file."""

    def __init__(self, publisher: Publisher, path: str, position: types.Position) -> None:
        self.publisher, self.path, self.is_json = publisher, path, path.endswith(".json")
        self.text = publisher.text(path)
        self.offset = self.text.offset(position)
        self.context = publisher.workspace.around(path).context()
        self.top = top_section(path, self.context.inventory)
        self.cursor = (in_json if self.is_json else in_frontmatter)(self.text.text, self.offset)
        items = self.context.inventory.everything
        self.is_related = bool(self.top or any(item.path == path for item in items))

    def hover(self) -> types.Hover | None:
        if not (self.top and self.cursor):
            return None
        said = hover_at(self.cursor, self.top, self.path, self.text.text, self.context)
        return types.Hover(_markdown(said), self.text.range(*self.cursor.word)) if said else None

    def completion(self) -> list[types.CompletionItem]:
        if self.top and self.cursor:
            offers = offers_at(self.cursor, self.top, self.text.text, self.context, is_json=self.is_json)
        else:
            offers = offers_in_body(self.text.text, self.offset, self.context) if self.is_related else []
        return [
            types.CompletionItem(
                offer.label,
                kind=_KINDS.get(offer.kind, _Kind.Value),
                detail=offer.kind,
                documentation=_markdown(offer.about if offer.kind in _KINDS else prose(offer.about))
                if offer.about
                else None,
                text_edit=types.TextEdit(self.text.range(*offer.span), offer.typed),
            )
            for offer in offers
        ]

    def definition(self) -> types.Location | None:
        known = self.publisher.workspace.known
        if not self.is_related and (self.path in known.unrelated or not self.context.inventory.everything):
            return None
        found = named_at(self.path, self.text.text, self.offset, self.context)
        start = types.Position(0, 0)
        return types.Location(self.publisher.uri(found), types.Range(start, start)) if found else None


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)
