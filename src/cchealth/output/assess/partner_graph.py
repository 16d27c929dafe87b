"""One skill in the middle of a three by three grid, with its partners around it."""

import math
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from cchealth.assessment.results import LinkState, PartnerLink
from cchealth.output.terminal import shortened
from cchealth.syntax.invisible import display_width

_MOST_ARROWS = 12
# A few partners should still look balanced, so opposite cells follow each other.
_CELLS = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1), (1, -1), (-1, 1))
_WORST_FIRST = (LinkState.MISSING, LinkState.ONE_WAY, LinkState.MUTUAL, LinkState.NAMED)
_STEP_X, _STEP_Y = 150, 96
_HALF_WIDTH, _HALF_HEIGHT = 50, 17
_CLEARANCE, _LANE = 4, 5
_LABEL_COLUMNS = 13


class Node(NamedTuple):
    name: str
    x: int
    y: int
    label: list[str]
    missing: bool = False


class Arrow(NamedTuple):
    x: float
    y: float
    length: float
    degrees: float
    state: LinkState


class Graph(NamedTuple):
    """The middle is at 0, 0 and comes first among the nodes."""

    nodes: list[Node]
    arrows: list[Arrow]
    links: list[PartnerLink]
    """Drawn or not, faulty ones first."""
    half_width: int = _HALF_WIDTH
    half_height: int = _HALF_HEIGHT


def partner_graph(name: str, links: Sequence[PartnerLink]) -> Graph:
    """At most 9 nodes and 12 arrows. `links` all touch `name`."""
    ordered = sorted(links, key=lambda link: _WORST_FIRST.index(link.state))
    nodes = {name: Node(name, 0, 0, _label(name))}
    drawn: dict[tuple[str, str], LinkState] = {}
    for link in ordered:
        partner = link.target if link.source == name else link.source
        if partner not in nodes and len(nodes) <= len(_CELLS) and len(drawn) < _MOST_ARROWS:
            column, row = _CELLS[len(nodes) - 1]
            missing = link.state is LinkState.MISSING
            nodes[partner] = Node(partner, column * _STEP_X, row * _STEP_Y, _label(partner), missing)
        if partner != name and partner in nodes and len(drawn) < _MOST_ARROWS:
            drawn.setdefault((link.source, link.target), link.state)
    arrows = [
        _arrow(nodes[source], nodes[target], state, _LANE if (target, source) in drawn else 0)
        for (source, target), state in drawn.items()
    ]
    return Graph(list(nodes.values()), arrows, ordered)


def _arrow(source: Node, target: Node, state: LinkState, lane: int) -> Arrow:
    """From edge to edge. `lane` shifts it sideways, clear of the arrow that comes back."""
    distance = math.dist((source.x, source.y), (target.x, target.y))
    across, down = (target.x - source.x) / distance, (target.y - source.y) / distance
    sides = ((_HALF_WIDTH, across), (_HALF_HEIGHT, down))
    inset = min(half / abs(step) for half, step in sides if step) + _CLEARANCE
    inset += 2 * lane if across and down else 0
    x, y = source.x + across * inset - down * lane, source.y + down * inset + across * lane
    degrees = math.degrees(math.atan2(down, across))
    return Arrow(round(x, 1), round(y, 1), round(distance - 2 * inset, 1), round(degrees, 1), state)


def _label(name: str) -> list[str]:
    """One or two lines, without the plugin's prefix."""
    own = name.rpartition(":")[2] or name
    columns = _LABEL_COLUMNS if display_width(own) == len(own) else _LABEL_COLUMNS // 2
    first = "".join(textwrap.wrap(own[: 4 * columns], columns)[:1])
    lines = (first, own.lstrip().removeprefix(first).strip())
    return [shortened(line, _LABEL_COLUMNS) for line in lines if line]
