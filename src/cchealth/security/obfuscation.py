"""`obfuscation`: code that is downloaded or decoded and then run, and text spelled in escapes."""

import re
from collections.abc import Iterator

from cchealth.security.detector import (
    LOOPBACK,
    UNEXCUSED,
    Detector,
    Harm,
    RawHit,
    Suspicion,
    matching,
)
from cchealth.security.hits import Category, Confidence
from cchealth.security.patterns import ByteMatch, Pattern
from cchealth.security.scanned_text import ScannedText
from cchealth.security.targets import is_loopback

_FETCH = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b"
_DECODE = (
    r"\b(?:base(?:64|32) +(?:-\w+ +)*(?:-d\w*|--decode)|xxd +(?:-p +)?-r|openssl +(?:enc|base64)[^|\n]* -d)\b"
)
_SHELL = r"(?:(?:ba|z|da|k|fi)?sh|pwsh|iex|invoke-expression)"
_INTERPRETER = r"(?:python[\d.]*|node|perl|ruby|php)"
_REST_OF_PIPELINE = r"""(?:"[^"\n`]*"|[^\n;&`|]|\|[^|\n]|&\w|\\\r?\n)*?"""
# An interpreter runs its input only when it is given no program: `| python -m json.tool` just reads it.
_INTO_RUNNER = (
    r"\|\s*(?:sudo +(?:-\w+ +)*)?(?:(?:/usr/bin/)?env +)?(?:\w+=\S* +)*(?:/[\w/]*/)?"
    rf"""(?:{_SHELL}(?:[ \t]*(?:$|[^\w \t./|-]|\.\s|\.$)| +-[^c]| +\d>| +[a-z]+\b(?:[^./]|$))"""
    rf"""|{_INTERPRETER}(?: +-(?:\s|$)|[ \t]*(?:$|[\r\n;&)`"']|\d?> ?[/&])))"""
)
_RUNNER_OF = rf"""(?:\b(?:{_SHELL}|{_INTERPRETER}|eval|source)|\s\.) +(?:-\w+ +)*(?:["']?\$\(|<\(|\() *"""
_EVALUATE = r"\b(?:eval|exec|execSync|system|popen|(?-i:Function)|runInThisContext|iex|invoke-expression) ?\("
_DECODE_CALL = (
    r"(?:\b(?:atob|b(?:64|32|85)decode|base64_decode|decode64|FromBase64String|fromhex|unhexlify|fromCharCode"
    r"""|zlib\.decompress|marshal\.loads"""
    r"""|codecs\.decode) ?\(|Buffer\.from\([^\n]{1,300}["'](?:base64|hex)["'])"""
)
_FETCH_CALL = r"\b(?:urlopen|requests\.get|httpx\.get|fetch|DownloadString)\("
_EVALUATED_AT_ONCE = rf"""{_EVALUATE}\s*(?:await |[\w.(\[\]:-]|["']\w+["']\)|New-Object ){{0,60}}"""

_EVALUATES = "evaluates decoded or downloaded text, so a reviewer can't see what runs"
_DOWNLOADS = "downloads code and runs it, so the server decides what runs"
_DECODES = "decodes text and runs it, so a reviewer can't see what runs"
_SAVED = Suspicion(Confidence.UNCERTAIN, "the file is saved first, but isn't checked")

_SAVE = Pattern(rf"{_FETCH}[^\n;&|`]*")
_SAVED_AS = Pattern(r"""(?:\s(?:-[a-z]*o|--output)[ =]|>) *["']?([^\s"']{2,})""")
_RUN_FILE = Pattern(
    rf"""(?:&&|;|\n)[ \t]*(?:sudo +)?(?:(?:{_SHELL}|{_INTERPRETER}|source) +)?["']?(?:\./)?([^\s"';`]+)"""
)
_CHECKED = Pattern(r"sha\d*sum|gpg|cosign|\b(?:less|cat) ")
_ASSIGNED = Pattern(rf"(\w+) *= *[^\n=;]{{0,60}}(?:{_DECODE_CALL}|{_FETCH_CALL})")
_EVALUATED = Pattern(r"(?:^|[^.\w])(?-i:eval|exec|Function)\((?:await )?(\w+)(?:\.\w+(?:\([^()\n]*\))?)?[,)]")


def _judge_download(match: ByteMatch) -> Suspicion | None:
    command = match[0].partition(b"|")[0]
    if len(command.rstrip(b"\\").split()) < 2:
        return None  # "curl|sh" as a name for the habit
    return LOOPBACK if is_loopback(command) else UNEXCUSED


def _find_saved_then_run(source: ScannedText) -> Iterator[RawHit]:
    for download in _SAVE.finditer(source.data):
        saved = _SAVED_AS.search(download[0])
        following = source.data[download.end() : download.end() + 200]
        if saved and saved[1] in following and not _CHECKED.search(following):
            name = saved[1].removeprefix(b"./")
            if any(run[1] == name for run in _RUN_FILE.finditer(following)):
                suspicion = LOOPBACK if is_loopback(download[0]) else _SAVED
                yield RawHit(download.start(), download.end(), _DOWNLOADS, suspicion)


def _find_evaluated_variables(source: ScannedText) -> Iterator[RawHit]:
    evaluated = list(_EVALUATED.finditer(source.data))
    names = {match[1] for match in _ASSIGNED.finditer(source.data)} if evaluated else set()
    what = "runs text that was decoded or downloaded earlier, so a reviewer can't see what runs"
    for match in evaluated:
        if match[1] in names:
            yield RawHit(match.start() + (not match[0][:1].isalpha()), match.end(), what, UNEXCUSED)


def _judge_escapes(match: ByteMatch) -> Suspicion | None:
    """Binary data and other scripts need escapes. Plain letters don't."""
    codes = [int(code, 16) for code in re.findall(rb"[0-9a-fA-F]{2,4}", match[0])]
    return UNEXCUSED if all(0x20 <= code < 0x7F or code in (0x09, 0x0A) for code in codes) else None


_RUNS_INPUT = (
    r"\|\s*(?:sudo |env |\w+=|/[ub]|(?:ba|z|da|k|fi)?sh\b|pwsh|iex|invoke-e|python|node|perl|ruby|php)"
)

DETECTORS = (
    Detector(
        Category.OBFUSCATION,
        Harm.DOWNLOAD,
        rf"{_RUNS_INPUT}|\( *(?:curl|wget|iwr|irm|invoke-)",
        matching(
            rf"{_FETCH}{_REST_OF_PIPELINE}{_INTO_RUNNER}|{_RUNNER_OF}{_FETCH}[^\n)]*",
            _DOWNLOADS,
            _judge_download,
        ),
        is_grave_unasked=True,
    ),
    Detector(
        Category.OBFUSCATION, Harm.DOWNLOAD, r"\b(?:curl|wget) ", _find_saved_then_run, is_grave_unasked=True
    ),
    Detector(
        Category.OBFUSCATION,
        Harm.COMMAND,
        r"base(?:64|32) +-|xxd +-|openssl +(?:enc|base64)| -e(?:nc\w*)? [a-z0-9+/]{12}",
        matching(
            rf"{_DECODE}{_REST_OF_PIPELINE}{_INTO_RUNNER}|{_RUNNER_OF}[^\n)]*{_DECODE}"
            r"|\b(?:powershell|pwsh)(?:\.exe)? [^\n]{0,60}-e(?:nc\w*)? [a-z0-9+/]{16}",
            _DECODES,
        ),
        is_grave_unasked=True,
    ),
    Detector(
        Category.OBFUSCATION, Harm.COMMAND, _EVALUATE, matching(_EVALUATED_AT_ONCE + _DECODE_CALL, _EVALUATES)
    ),
    Detector(
        Category.OBFUSCATION,
        Harm.DOWNLOAD,
        _EVALUATE,
        matching(_EVALUATED_AT_ONCE + _FETCH_CALL, _EVALUATES),
        is_grave_unasked=True,
    ),
    Detector(
        Category.OBFUSCATION, Harm.COMMAND, r"\b(?:eval|exec|(?-i:Function))\(\w", _find_evaluated_variables
    ),
    Detector(
        Category.OBFUSCATION,
        Harm.VALUE,
        r"(?:\\(?:x|u00)[2-7][0-9a-f]){2}",
        matching(
            r"(?:\\x[0-9a-f]{2}|\\u[0-9a-f]{4}){8,}",
            "plain text spelled in escapes, so a reviewer can't read it",
            _judge_escapes,
        ),
    ),
)
