"""The grade as an SVG badge. It holds no inspected text."""

from cchealth.checking.results import CheckResult

_LABEL = "cchealth"
_COLOURS = {"A": "#1a7f37", "B": "#4d7c0f", "C": "#9a6700", "D": "#bc4c00", "F": "#cf222e", None: "#6e7781"}
_CHARACTER_WIDTH, _PADDING = 7, 6


def render(result: CheckResult) -> str:
    value = "no grade" if result.score is None else f"{result.grade} {result.score:.1f}"
    left, right = (len(text) * _CHARACTER_WIDTH + 2 * _PADDING for text in (_LABEL, value))
    width = left + right
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img">
  <title>{_LABEL}: {value}</title>
  <clipPath id="round"><rect width="{width}" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)">
    <rect width="{left}" height="20" fill="#555"/>
    <rect x="{left}" width="{right}" height="20" fill="{_COLOURS[result.grade]}"/>
  </g>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
    <text x="{left / 2:g}" y="14">{_LABEL}</text>
    <text x="{left + right / 2:g}" y="14">{value}</text>
  </g>
</svg>
"""
