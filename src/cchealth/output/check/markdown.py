"""`check` as Markdown that fits a pull-request comment, however much was found."""

from collections.abc import Sequence

from cchealth.checking.results import ChangesSince, CheckResult
from cchealth.files.system import relative
from cchealth.output.check import wording as words
from cchealth.output.markdown import code, document, escaped, folded, prose, table, table_row
from cchealth.rules.findings import Finding, Severity
from cchealth.syntax.wording import counted, tallied

# GitHub refuses a comment of more than 65,536 characters. One main table and seven others stay below that.
_MAIN_BYTES, _OTHER_BYTES = 24_000, 5_000
_REF_CHARACTERS = 100

_Rows = Sequence[Sequence[str]]


def render(result: CheckResult, folder: str, *, verbose: bool) -> str:
    since = result.since
    title = "## cchealth: " + ("failed" if result.failures else "passed")
    facts = [f"Failed on {failure}." for failure in result.failures]
    facts += words.changes(result, since, folder) if since else _set_aside(result, verbose)
    facts.append(f"Checked {tallied(result.checked) or 'nothing else'}.")
    scope = f"Since {code(since.ref[:_REF_CHARACTERS])}: " if since else ""
    findings = [
        (f.severity, code(words.location(f, folder)), code(f.rule), prose(f.message))
        for f in words.shown(result.findings, verbose)
    ]
    return document(
        [
            title,
            f"{scope}**{words.headline(result)}**",
            "\n".join(f"- {prose(fact)}" for fact in facts),
            _open(
                "New findings" if since else "Findings",
                ("Severity", "Where", "Rule", "Message"),
                findings,
                _MAIN_BYTES,
            ),
            *(_changes(since, folder, verbose) if since else _grades(result, folder)),
            _open("Notes", ("Note",), [(prose(note),) for note in result.notes]),
        ]
    )


def _set_aside(result: CheckResult, verbose: bool) -> list[str]:
    counts = {
        "note": 0 if verbose else result.counts[Severity.INFO],
        "suppressed or accepted finding": sum(bool(finding.hidden_by) for finding in result.findings),
    }
    sentences = [f"Not shown: {tallied(counts)}."] if any(counts.values()) else []
    if result.passed_over:
        sentences.append(f"Passed over {counted(len(result.passed_over), 'path')}.")
    return sentences


def _grades(result: CheckResult, folder: str) -> list[str]:
    plugins = [(p.grade, words.score(p.score), code(p.name), str(p.components)) for p in result.plugins]
    components = [
        (h.grade, words.score(h.score), h.kind, code(h.name), code(relative(h.path, folder)))
        for h in result.components
    ]
    return [
        _closed("Plugins, weakest first", ("Grade", "Score", "Plugin", "Components"), plugins),
        _closed("Components, weakest first", ("Grade", "Score", "Kind", "Name", "Path"), components),
    ]


def _changes(since: ChangesSince, folder: str, verbose: bool) -> list[str]:
    def briefly(finding: Finding) -> tuple[str, ...]:
        return finding.severity, code(words.location(finding, folder)), code(finding.rule)

    brief = ("Severity", "Where", "Rule")
    hidden = [(*briefly(finding), escaped(finding.hidden_by or "")) for finding in words.suppressed(since)]
    grants = [
        (words.capability(c), code(c.name), code(words.location(c, folder))) for c in words.granted(since)
    ]
    gone = [(code(c.name), code(words.location(c, folder))) for c in words.unprotected(since)]
    scores = [
        (words.movement(s), words.score(s.before), words.score(s.after), s.kind, code(s.name))
        for s in since.scores
    ]
    return [
        _open("New, but suppressed", (*brief, "By"), hidden),
        _open("Removed protection", ("Name", "Was at"), gone),
        _open("Grants and things that run", ("Change", "Name", "Where"), grants),
        _open(
            "Changed without a version bump",
            ("Plugin", "Version", "Files changed"),
            [(code(item.plugin), code(item.version), str(item.files)) for item in since.unbumped],
        ),
        _closed("Fixed", brief, [briefly(finding) for finding in words.shown(since.fixed, verbose)]),
        _closed("Scores", ("Change", "Before", "After", "Kind", "Name"), scores),
    ]


def _open(title: str, headings: Sequence[str], rows: _Rows, room: int = _OTHER_BYTES) -> str:
    return f"### {title}\n\n{_fitted(headings, rows, room)}" if rows else ""


def _closed(title: str, headings: Sequence[str], rows: _Rows) -> str:
    return folded(f"{title} ({len(rows):,})", _fitted(headings, rows, _OTHER_BYTES)) if rows else ""


def _fitted(headings: Sequence[str], rows: _Rows, room: int) -> str:
    """A row that is too long is passed over, so that it can't push out all that follow."""
    kept = []
    for row in rows:
        if (size := len(table_row(row).encode()) + 1) <= room:
            kept.append(row)
            room -= size
    rest = (
        f"\n\n…and {len(rows) - len(kept):,} more. `--format json` has them all."
        if len(kept) < len(rows)
        else ""
    )
    return table(headings, kept) + rest
