"""Fills a template. Inspected text stays text, and the page may run no script but its own."""

import base64
import hashlib
import os
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from cchealth import __version__
from cchealth.output.html import geometry
from cchealth.output.html.facets import Facets
from cchealth.output.html.shared_paths import SharedPaths
from cchealth.output.markdown import CODE_SPAN
from cchealth.output.terminal import printable
from cchealth.syntax.wording import counted, listed, percent, tallied

_LONGEST_NAME, _LONGEST_MESSAGE = 300, 1_500


def render_page(
    template: str,
    *,
    subject: str,
    paths: SharedPaths,
    facets: Callable[[Any], Facets],
    artifact: bool = False,
    **values: object,
) -> str:
    """`subject` is the folder that the page is about. An `artifact` is a fragment of a page."""
    shown = cache(paths.shown)

    def place(path: str, line: int | None = None) -> Markup:
        where = _clipped(shown(path), _LONGEST_NAME) + (f":{line}" if line else "")
        return Markup('<code class="path">{}</code>').format(where)

    style, script = _asset("style.css"), _asset("script.js")
    return (
        _environment()
        .get_template(template)
        .render(
            subject=_clipped(os.path.basename(subject), _LONGEST_NAME),
            artifact=artifact,
            place=place,
            shared=paths.within,
            worded=cache(lambda message: _worded(paths.within(message))),
            facets=lambda row: _attributes(facets(row)),
            style=style,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            **values,
        )
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finished,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        code=_code,
        prose=_prose,
        number=_number,
        points=_points,
        percent=percent,
        counted=counted,
        listed=listed,
        tallied=tallied,
    )
    environment.globals.update(geometry=geometry, narrow=_narrow, version=__version__)
    return environment


def _asset(name: str) -> Markup:
    return Markup(files(__package__).joinpath("templates", name).read_text(encoding="utf-8"))


def _finished(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _clipped(text: str, most: int) -> str:
    return printable(text if len(text) <= most else text[: most - 1] + "…")


def _code(name: str | None) -> Markup:
    return Markup("<code>{}</code>").format(_clipped(name, _LONGEST_NAME)) if name else Markup()


def _attributes(facets: Facets) -> Markup:
    values = {facet: "\n".join(map(printable, dict.fromkeys(own))) for facet, own in facets.items()}
    return Markup().join(Markup(' data-{}="{}"').format(*pair) for pair in values.items())


def _narrow(section: str, **choice: str | None) -> Markup:
    """The attributes of a link to a section, with only these rows showing. `q` is the text to search for."""
    query = urlencode({facet: printable(value) for facet, value in choice.items() if value})
    return Markup('href="#{}" data-narrow="{}"').format(section, query)


@pass_context
def _prose(context: Context, message: str) -> Markup:
    text: Markup = context["worded"](message)
    return text


def _worded(message: str) -> Markup:
    """One of our messages, which may name anything. What stands in backticks becomes code."""
    pieces = CODE_SPAN.split(_clipped(message, _LONGEST_MESSAGE))
    joined = Markup().join(_code(piece) if index % 2 else piece for index, piece in enumerate(pieces))
    return Markup("<span data-verbatim>{}</span>").format(joined)


def _number(value: float | None, missing: str = "–") -> str:
    return missing if value is None else f"{round(value, 1):,}".removesuffix(".0")


def _points(score: float | None) -> str:
    return "–" if score is None else f"{score:.1f}"
