"""Output styles: those on disk, and the one that a session uses."""

import os
from collections.abc import Sequence

from cchealth.client.value import Client
from cchealth.loader.containment import contained
from cchealth.loader.folders import markdown_files
from cchealth.loader.names import qualified
from cchealth.loader.precedence import first_of_each_name
from cchealth.loader.reader import Reader
from cchealth.model.components import Origin, OutputStyle
from cchealth.model.inventory import Inventory
from cchealth.model.session import ChosenStyle
from cchealth.model.settings import Settings
from cchealth.model.skips import Skip
from cchealth.syntax.scalars import as_boolean, as_text

DEFAULT_STYLE = "default"


def add_own_styles(found: Inventory, reader: Reader, folders: Sequence[tuple[str, Origin]]) -> None:
    """`folders` are `.claude` folders, strongest first. Within one, the later file of a name wins."""
    for folder, origin in folders:
        first = len(found.output_styles)
        add_styles_folder(found, reader, os.path.join(folder, "output-styles"), origin)
        found.output_styles[first:] = found.output_styles[first:][::-1]
    found.output_styles = first_of_each_name(found.output_styles)


@contained
def add_styles_folder(found: Inventory, reader: Reader, folder: str, origin: Origin) -> None:
    for path in markdown_files(found, reader, folder, "output-style", in_plugin=bool(origin.plugin)):
        add_style(found, reader, path, origin)


@contained
def add_style(found: Inventory, reader: Reader, path: str, origin: Origin) -> None:
    stem = os.path.splitext(os.path.basename(path))[0]
    document = reader.markdown(path, "output-style", qualified(origin, stem))
    if isinstance(document, Skip):
        found.other_skips.append(document)
        return
    name = qualified(origin, as_text(document.fields.get("name")) or stem)
    forced = bool(origin.plugin and as_boolean(document.fields.get("force-for-plugin")))
    found.output_styles.append(OutputStyle(name, origin, document, forced))


def choose_style(found: Inventory, settings: Settings, client: Client) -> ChosenStyle | None:
    """The first plugin that forces a style beats the setting. None: no style is sent."""
    styles = [style for style in found.output_styles if not style.skip]
    if forced := next((style for style in styles if style.forced), None):
        return ChosenStyle(forced.name, forced)
    return style_named(settings.values.get("outputStyle") or DEFAULT_STYLE, styles, client)


def style_named(name: str, styles: Sequence[OutputStyle], client: Client) -> ChosenStyle | None:
    """Only a built-in style's name may be written in any case."""
    if own := next((style for style in styles if style.name == name), None):
        return ChosenStyle(name, own)
    built_in = (known for known in client.fields.built_in_styles if known.lower() == name.lower())
    return next((ChosenStyle(known, None) for known in built_in), None)
