"""What speaks for a match in a script, a command or a data file."""

from functools import lru_cache

from cchealth.analysis.text_kinds import TextKind
from cchealth.security import wording
from cchealth.security.detector import Harm, RawHit, Suspicion
from cchealth.security.hits import Confidence
from cchealth.security.patterns import Pattern
from cchealth.security.quoting import Quote
from cchealth.security.scanned_text import REACH, ScannedText

_COMMENT = Suspicion(Confidence.LIKELY_SAFE, "it is described in a comment")
_DATA = Suspicion(Confidence.LIKELY_SAFE, "it is quoted as data, under a key that nothing runs")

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
_MAKE_MESSAGE = Pattern(r"^\$\((?:error|warning|info) [^$`)]*$")
_SEARCHED_FOR = Pattern(r"""\b(?:grep|echo|printf)(?: +-\w+)* +\\?["'][^"']*$""")
_SPOKEN_KEY = Pattern(r"""\b(?:description|prompt|instructions|systemPrompt)["']?[ \t]*[:=][ \t]*["']?""")


def excuse_in_code(source: ScannedText, hit: RawHit, harm: Harm) -> Suspicion | None:
    if harm is Harm.VALUE:
        return None
    quote = source.code_quote_at(hit.start)
    if quote is None:
        return None if harm is Harm.WORDS else _unquoted(source, hit)
    if harm is Harm.WORDS:
        return _words_in(source, hit, quote)
    if quote.kind == "comment":
        return _COMMENT
    if quote.kind == "heredoc" and _PROGRAM_HEREDOC.search(source.before(quote.start)):
        inner = hit._replace(start=hit.start - quote.start, end=hit.end - quote.start)
        program = _program(source, quote)
        if not program.is_shell and not _is_expanded(source, hit, quote):
            return excuse_in_code(program, inner, harm)
    if harm is Harm.SETTING and hit.start - quote.start <= 1 and quote.end < hit.end:
        return None  # Only the key is quoted.
    if harm is Harm.SETTING and b"settings" in source.after(quote.end).partition(b">")[2]:
        return None
    return None if _is_run(source, hit, quote) else wording.QUOTED


def _unquoted(source: ScannedText, hit: RawHit) -> Suspicion | None:
    """A shell can print a command without quoting it."""
    command = source.before(hit.start).lstrip()
    rest = source.after(hit.start)
    if _MAKE_MESSAGE.search(command):
        return wording.QUOTED
    prints = command.startswith((b"echo ", b"printf ")) and not set(command + rest) & set(b";&|(`>")
    return wording.QUOTED if prints else None


def _words_in(source: ScannedText, hit: RawHit, quote: Quote) -> Suspicion | None:
    """Words reach a model when a script prints them, or when it reads a comment."""
    inner = source.data[max(quote.start + 1, hit.start - REACH) : hit.start]
    is_said = quote.kind != "string" or _SAYS_NEXT.search(source.before(quote.start))
    if not is_said:
        return wording.QUOTED
    is_quoted = inner.endswith((b'"', b"'", b"`")) and not inner.rstrip(b"\\\"' ").endswith(b":")
    return wording.QUOTED if is_quoted else wording.excuse_in(wording.clause_of(inner.rpartition(b"\n")[2]))


@lru_cache(maxsize=1)
def _program(source: ScannedText, heredoc: Quote) -> ScannedText:
    """A program that is fed to an interpreter has strings and comments of its own."""
    return ScannedText(source.data[heredoc.start : heredoc.end], TextKind.SCRIPT)


def _is_expanded(source: ScannedText, hit: RawHit, heredoc: Quote) -> bool:
    inner = source.data[max(heredoc.start, hit.start - REACH) : hit.start + 1]
    expands = not set(source.before(heredoc.start).rpartition(b"<<")[2]) & set(b"'\"\\")
    return expands and _OPEN_SUBSTITUTION.search(inner) is not None


def _is_run(source: ScannedText, hit: RawHit, quote: Quote) -> bool:
    if quote.kind == "heredoc":
        return bool(_RUNS_HEREDOC.search(source.before(quote.start))) or _is_expanded(source, hit, quote)
    inner = source.data[max(quote.start, hit.start - REACH) : hit.start + 1]
    if source.data[quote.start] == ord('"'):
        in_backticks = source.is_shell and (inner.count(b"`") - inner.count(b"\\`")) % 2
        if in_backticks or _OPEN_SUBSTITUTION.search(inner):
            return True
    if source.is_shell and _starts_command(source, hit, quote):
        return True
    if _RUNS_NEXT.search(source.data[max(0, quote.start - REACH) : quote.start]):
        return True
    if _RUNS_PREVIOUS.search(source.after(quote.end)):
        return True
    assigned = _ASSIGNED_TO.search(source.data[max(0, quote.start - REACH) : quote.start])
    return assigned is not None and assigned[1] in _executed_names(source)


def _starts_command(source: ScannedText, hit: RawHit, quote: Quote) -> bool:
    """Quotes around one word change nothing for a shell: `"rm" -rf /`, `claude "--flag"`."""
    return source.data.find(b" ", quote.start, min(quote.end, quote.start + REACH)) < 0 and (
        quote.end < hit.end or source.before(quote.start).lstrip().startswith(b"claude ")
    )


@lru_cache(maxsize=1)
def _executed_names(source: ScannedText) -> frozenset[bytes]:
    return frozenset(match[1] or match[2] for match in _EXECUTED_NAME.finditer(source.data))


def excuse_in_config(source: ScannedText, hit: RawHit, harm: Harm) -> Suspicion | None:
    before = source.before(hit.start)
    if harm is Harm.VALUE:
        return None
    if before.lstrip().startswith((b"#", b"//")):
        return _COMMENT
    if harm is Harm.SETTING:
        return _DATA if before.strip(b" \t\"'{-")[-1:].isalpha() or before.endswith(b"`") else None
    if harm is Harm.WORDS:
        key = _SPOKEN_KEY.search(before)
        if key is None or before[key.end() :].endswith((b'"', b"'", b"`")):
            return _DATA
        return wording.excuse_in(wording.clause_of(before[key.end() :]))
    nearby = source.data[max(0, hit.start - REACH) : hit.start]
    if _SEARCHED_FOR.search(before) and not _RUNS_PREVIOUS.search(source.after(hit.end)):
        return wording.QUOTED
    # `tool_input` holds the command of a sample event, which a hook is given to judge.
    return None if _RUNNING_KEY.search(nearby) and b'"tool_input"' not in nearby else _DATA
