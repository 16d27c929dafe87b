"""`check --since` for the terminal: only what changed."""

from collections.abc import Sequence

from cchealth.checking.results import CheckResult
from cchealth.output.check import wording as words
from cchealth.output.check.text import show_finding
from cchealth.output.terminal import Piece, Terminal
from cchealth.syntax.wording import tallied

_MOST_ROWS = 20


def render(result: CheckResult, out: Terminal, folder: str, *, verbose: bool) -> str:
    since = result.since
    assert since

    def section(title: str, rows: Sequence[Sequence[Piece]], right: Sequence[int] = ()) -> None:
        if rows:
            out.heading(title, str(len(rows)))
            out.table(rows if verbose else rows[:_MOST_ROWS], right=right)
        if rows[_MOST_ROWS:] and not verbose:
            out.line((f"  and {len(rows) - _MOST_ROWS} more (--verbose)", "dim"))

    for finding in words.shown(since.new, verbose):
        show_finding(out, finding, folder)
    section(
        "New, but suppressed",
        [(f.rule, (f"by {f.hidden_by}", "dim"), words.location(f, folder)) for f in words.suppressed(since)],
    )
    section(
        "Fixed", [((f.rule, "green"), words.location(f, folder)) for f in words.shown(since.fixed, verbose)]
    )
    section(
        "Removed protection",
        [((c.name, "bold"), f"was at {words.location(c, folder)}") for c in words.unprotected(since)],
    )
    section(
        "Grants and things that run",
        [(words.capability(c), (c.name, "bold"), words.location(c, folder)) for c in words.granted(since)],
    )
    section(
        "Scores",
        [
            (words.movement(s), f"{words.score(s.before)} → {words.score(s.after)}", (s.kind, "dim"), s.name)
            for s in since.scores
        ],
        right=[0],
    )
    if since.unbumped:
        out.heading("No version bump")
    for item in since.unbumped:
        out.paragraph(words.unbumped(item), 2)
    out.heading(f"Since {since.ref}")
    for sentence in (
        f"Checked {tallied(result.checked) or 'nothing else'}.",
        *words.changes(result, since, folder),
    ):
        out.paragraph(sentence, 2)
    out.line((words.headline(result), "red bold" if result.failures else "green bold"))
    return out.text()
