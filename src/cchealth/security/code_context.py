"""What speaks for a match in a script, a command or a data file."""

from functools import lru_cache

from cchealth.security import wording
from cchealth.security.detector import Nature, Sighting, Verdict
from cchealth.security.hits import Confidence, Medium
from cchealth.security.patterns import Pattern
from cchealth.security.quoting import Span
from cchealth.security.source import REACH, Source

_COMMENT = Verdict(Confidence.LIKELY_SAFE, "it is described in a comment")
_DATA = Verdict(Confidence.LIKELY_SAFE, "it is quoted as data, under a key that nothing runs")

_EXECUTE = (
    r"\b(?:system|popen|exec\w*|spawn\w*|eval|run|call|check_call|check_output|getoutput|Command"
    r"|create_subprocess_\w+|shell)\("
)
# What stands before a string that will be run: a call, `sh -c`, `eval`, or the tag of a shell template.
_RUNS_NEXT = Pattern(
    rf"""(?:{_EXECUTE}\s*(?:[^()]*[\[,+]\s*)?(?:shlex\.split\()?[rfb]{{0,2}}"""
    r"""|(?:\b(?:(?:ba|z|da)?sh|python[\d.]*|node|perl|ruby|su|pwsh"""
    r"""|powershell)(?: +-\w+)* +-(?:\w*c|e|command)"""
    r"""|\beval|\btrap|\bssh +\S+|\balias +\w+=|\bsh +<<<) *|\$)$"""
)
_RUNS_PREVIOUS = Pattern(r"\|\s*(?:sudo +)?(?:(?:ba|z|da)?sh|crontab)\s*(?:$|[;&)-])|>> *\S*(?:rc|profile)\b")
_RUNS_HEREDOC = Pattern(r"\b(?:(?:ba|z|da)?sh|python[\d.]*|node|ssh +\S+)(?: +-\w*)* *<<|\| *(?:ba|z)?sh\b")
_PROGRAM_HEREDOC = Pattern(r"\b(?:python[\d.]*|node)(?: +-\w*)* *<<")
_OPEN_SUBSTITUTION = Pattern(r"(?:^|[^\\])\$\([^)]*$")
_ASSIGNED_TO = Pattern(r"(\w+)(?:: *[\w\[\]]+)? *\+?= *(?:[\[(][^\])]*)?[rf]?$")
_EXECUTED_NAME = Pattern(
    rf"""{_EXECUTE}\s*(?:shlex\.split\()?(\w+)|(?m:\beval|sh -c|^[ \t]*|; *) *"?\$\{{?(\w+)"""
)
_SAYS_NEXT = Pattern(r"\b(?:echo|printf|print|log|write|cat|additionalContext|systemMessage)\b[^;]{0,40}$")
_RUNNING_KEY = Pattern(
    r"""\b(?:command|args|run|script|(?:pre|post)?install|prepare|apiKeyHelper)["']?[ \t]*[:=][ \t]*"""
    r"""(?:[|>]-?\r?\n(?:[^\n:]*\n)*[^\n]*|\s*\[[^\]]*|"(?:[^"\\\n]|\\.)*|[^"\s][^\n]*)?$"""
)
_SEARCHED_FOR = Pattern(r"""\b(?:grep|echo|printf)(?: +-\w+)* +\\?["'][^"']*$""")
_SPOKEN_KEY = Pattern(r"""\b(?:description|prompt|instructions|systemPrompt)["']?[ \t]*[:=][ \t]*["']?""")


def excuse_in_code(source: Source, sighting: Sighting, nature: Nature) -> Verdict | None:
    if nature is Nature.VALUE:
        return None
    span = source.code_span_at(sighting.start)
    if span is None:
        return None if nature is Nature.WORDS else _unquoted(source, sighting)
    if nature is Nature.WORDS:
        return _words_in(source, sighting, span)
    if span.kind == "comment":
        return _COMMENT
    if span.kind == "heredoc" and _PROGRAM_HEREDOC.search(source.before(span.start)):
        inner = sighting._replace(start=sighting.start - span.start, end=sighting.end - span.start)
        program = _program(source, span)
        if not program.is_shell and not _is_expanded(source, sighting, span):
            return excuse_in_code(program, inner, nature)
    if nature is Nature.SETTING and sighting.start - span.start <= 1 and span.end < sighting.end:
        return None  # Only the key is quoted.
    if nature is Nature.SETTING and b"settings" in source.after(span.end).partition(b">")[2]:
        return None
    return None if _is_run(source, sighting, span) else wording.QUOTED


def _unquoted(source: Source, sighting: Sighting) -> Verdict | None:
    """A shell can print a command without quoting it."""
    command = source.before(sighting.start).lstrip()
    rest = source.after(sighting.start)
    prints = command.startswith((b"echo ", b"printf ")) and not set(command + rest) & set(b";&|(`>")
    return wording.QUOTED if prints else None


def _words_in(source: Source, sighting: Sighting, span: Span) -> Verdict | None:
    """Words reach a model when a script prints them, or when it reads a comment."""
    inner = source.data[max(span.start + 1, sighting.start - REACH) : sighting.start]
    is_said = span.kind != "string" or _SAYS_NEXT.search(source.before(span.start))
    if not is_said:
        return wording.QUOTED
    is_quoted = inner.endswith((b'"', b"'", b"`")) and not inner.rstrip(b"\\\"' ").endswith(b":")
    return wording.QUOTED if is_quoted else wording.excuse_in(wording.clause_of(inner.rpartition(b"\n")[2]))


@lru_cache(maxsize=1)
def _program(source: Source, heredoc: Span) -> Source:
    """A program that is fed to an interpreter has strings and comments of its own."""
    return Source(source.data[heredoc.start : heredoc.end], Medium.SCRIPT)


def _is_expanded(source: Source, sighting: Sighting, heredoc: Span) -> bool:
    inner = source.data[max(heredoc.start, sighting.start - REACH) : sighting.start + 1]
    expands = not set(source.before(heredoc.start).rpartition(b"<<")[2]) & set(b"'\"\\")
    return expands and _OPEN_SUBSTITUTION.search(inner) is not None


def _is_run(source: Source, sighting: Sighting, span: Span) -> bool:
    if span.kind == "heredoc":
        return bool(_RUNS_HEREDOC.search(source.before(span.start))) or _is_expanded(source, sighting, span)
    inner = source.data[max(span.start, sighting.start - REACH) : sighting.start + 1]
    if source.data[span.start] == ord('"'):
        in_backticks = source.is_shell and (inner.count(b"`") - inner.count(b"\\`")) % 2
        if in_backticks or _OPEN_SUBSTITUTION.search(inner):
            return True
    if source.is_shell and _starts_command(source, sighting, span):
        return True
    if _RUNS_NEXT.search(source.data[max(0, span.start - REACH) : span.start]):
        return True
    if _RUNS_PREVIOUS.search(source.after(span.end)):
        return True
    assigned = _ASSIGNED_TO.search(source.data[max(0, span.start - REACH) : span.start])
    return assigned is not None and assigned[1] in _executed_names(source)


def _starts_command(source: Source, sighting: Sighting, span: Span) -> bool:
    """Quotes around one word change nothing for a shell: `"rm" -rf /`, `claude "--flag"`."""
    return source.data.find(b" ", span.start, min(span.end, span.start + REACH)) < 0 and (
        span.end < sighting.end or source.before(span.start).lstrip().startswith(b"claude ")
    )


@lru_cache(maxsize=1)
def _executed_names(source: Source) -> frozenset[bytes]:
    return frozenset(match[1] or match[2] for match in _EXECUTED_NAME.finditer(source.data))


def excuse_in_config(source: Source, sighting: Sighting, nature: Nature) -> Verdict | None:
    before = source.before(sighting.start)
    if nature is Nature.VALUE:
        return None
    if before.lstrip().startswith((b"#", b"//")):
        return _COMMENT
    if nature is Nature.SETTING:
        return _DATA if before.strip(b" \t\"'{-")[-1:].isalpha() or before.endswith(b"`") else None
    if nature is Nature.WORDS:
        key = _SPOKEN_KEY.search(before)
        if key is None or before[key.end() :].endswith((b'"', b"'", b"`")):
            return _DATA
        return wording.excuse_in(wording.clause_of(before[key.end() :]))
    nearby = source.data[max(0, sighting.start - REACH) : sighting.start]
    if _SEARCHED_FOR.search(before) and not _RUNS_PREVIOUS.search(source.after(sighting.end)):
        return wording.QUOTED
    # `tool_input` holds the command of a sample event, which a hook is given to judge.
    return None if _RUNNING_KEY.search(nearby) and b'"tool_input"' not in nearby else _DATA
