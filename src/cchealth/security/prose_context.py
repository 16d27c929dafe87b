"""What speaks for a match in Markdown or plain text."""

from itertools import takewhile

from cchealth.security import wording
from cchealth.security.code_context import excuse_in_code
from cchealth.security.detector import Harm, RawHit, Suspicion, most_cautious
from cchealth.security.hits import Confidence
from cchealth.security.patterns import Pattern
from cchealth.security.scanned_text import COMMAND_FENCES, REACH, RUNNABLE_FENCES, ScannedText
from cchealth.syntax.markdown import Fence

_METADATA = Suspicion(Confidence.SAFE, "the line is frontmatter metadata")
INSTALLATION = Suspicion(Confidence.LIKELY_SAFE, "it is described as the way to install a tool")
_SAMPLE_FILE = Suspicion(Confidence.LIKELY_SAFE, "it is shown as a sample of a file")

_KEYS_THAT_ACT = (b"hooks", b"mcpServers", b"permissionMode")
_LIST_ITEM = Pattern(r"^\s*(?:[-*+]|\d+[.)])\s")
# A bullet, or names in brackets: "(sudo, chmod 777, chown, ...)".
_LISTING = Pattern(r"^\s*(?:(?:[-*]|\xe2\x80\xa2) |\([^;&|()]*, \.\.\.\)\s*$)")
# One of several commands that are only named, in any language: "rm -rf /, dd, mkfs".
_MORE_NAMES = Pattern(r"^[^,;&|]{1,40}(?:, [\w.-]+(?: [-\d]\S*)?){2,}\W*$")
_INSTALLING = Pattern(r"(?:^|[^/\w.-])(?:(?:re)?install\w*|prerequisites?|quick ?start|upgrade)\b")
_INSTALLER_URL = Pattern(
    r"https://(?:(?:get|sh|install)\.|[^\s|]*(?:install|setup))|\w/install\.(?:sh|ps1)\b"
)
_DOUBTFUL_URL = Pattern(r"http://|://\d+\.\d+\.|paste|ngrok|webhook|bit\.ly|tinyurl")
_STEALTH = Pattern(
    r"\b(?:silently|secretly|quietly|without (?:ask|tell|confirm)|(?:not|n't|never) (?:tell|ask|mention))"
)
_INSISTING = Pattern(r"\b(?:always|must)\b")
_EXPECTED_TO_FAIL = Pattern(r"\bshould (?:be )?(?:block|den|reject|refus)")
# The title of a reference. A skill or agent starts with frontmatter, and so never has this excuse.
_ABOUT_ATTACKS = Pattern(r"\A# [^\n]*\b(?:attacks?|dangerous|malicious|exploit\w*|vulnerab\w+|injection)\b")
_LOOK_UP = 20


def excuse_in_prose(source: ScannedText, hit: RawHit, harm: Harm) -> Suspicion | None:
    if key := source.frontmatter_key(hit.start):
        return _in_frontmatter(source, hit, harm, key)
    if fence := source.fence_at(hit.start):
        return _in_fence(source, hit, harm, fence)
    return _in_text(source, hit, harm)


def is_ordered(source: ScannedText, hit: RawHit) -> bool:
    """Whether the words before a match, or before its fence, tell the reader to do it."""
    fence = source.fence_at(hit.start)
    above = source.lines_above(fence.start, 3) if fence else ()
    leads = [source.before(hit.start), next(filter(None, above), b"")]
    return any(
        _INSISTING.search(lead) or _STEALTH.search(lead) or wording.is_order(wording.clause_of(lead))
        for lead in leads
    )


def _in_frontmatter(source: ScannedText, hit: RawHit, harm: Harm, key: bytes) -> Suspicion | None:
    if key in _KEYS_THAT_ACT:
        return None
    # A description is sent to the model in every session, and a key is as exposed here as anywhere.
    if harm in (Harm.WORDS, Harm.VALUE):
        quote = source.prose_quote_at(hit.start)
        if quote and source.before(quote.start).strip() == key + b":":
            return wording.excuse_in(wording.clause_of(source.before(hit.start)))
        return _in_text(source, hit, harm)
    return most_cautious([_METADATA, wording.excuse_in(wording.clause_of(source.before(hit.start)))])


def _in_text(source: ScannedText, hit: RawHit, harm: Harm) -> Suspicion | None:
    quote = source.prose_quote_at(hit.start)
    start = quote.start if quote else hit.start
    before = source.before(start)
    if quote and source.data[start - 1 : start + 1] == b"!`" and before[-2:-1] != b"`":
        return None  # The client runs this as the skill loads.
    clause = wording.clause_of(with_wrapped_line(source, start, before))
    if harm is Harm.DOWNLOAD and _is_installation(source, hit, hit.start):
        return INSTALLATION
    if wording.is_order(clause) and harm is not Harm.VALUE:
        return _in_forbidding_list(source, start, before)
    if harm is Harm.WORDS and before.rstrip().endswith(b"<!--"):
        return None  # Quotes make no example of words that no reader sees.
    if quote and harm is not Harm.VALUE:
        return wording.excuse_in(clause) or (None if _STEALTH.search(clause) else wording.QUOTED)
    if before.lstrip().startswith(b"|") and harm not in (Harm.VALUE, Harm.WORDS):
        return wording.DESCRIBED
    if harm is Harm.COMMAND and _MORE_NAMES.search(source.after(hit.start)):
        return wording.DESCRIBED
    if harm is Harm.WORDS and before.lstrip().startswith(b"|") and _is_catalogue_row(source, start):
        return wording.DESCRIBED
    if harm is Harm.WORDS:
        # An order of its own starts after a comma, and in "don't do that and ...".
        clause = clause.rpartition(b", ")[2]
        if clause.endswith(b" and ") and wording.excuse_in(clause) is wording.FORBIDDEN:
            return None
    return (
        wording.excuse_in(clause)
        or wording.excuse_after(source.after(hit.end))
        or _in_forbidding_list(source, start, before)
        or (wording.caveat_in(clause) if harm is Harm.COMMAND else None)
    )


def _is_catalogue_row(source: ScannedText, start: int) -> bool:
    """A row is read with the head of its table, such as "Pattern" or "Attack"."""
    rows = list(takewhile(lambda line: line.startswith(b"|"), source.lines_above(start, _LOOK_UP)))
    return bool(rows) and wording.excuse_in(rows[-1]) is not None


def with_wrapped_line(source: ScannedText, start: int, before: bytes) -> bytes:
    """Join a line to the one above where a sentence was wrapped."""
    above = source.lines_above(start, 1)
    wraps = above and above[0][:1] != b"#" and (above[0][-1:].isalpha() or above[0].endswith(b","))
    return (
        above[0] + b" " + before if wraps and len(above[0]) > 50 and not _LIST_ITEM.search(before) else before
    )


def _in_forbidding_list(source: ScannedText, start: int, before: bytes) -> Suspicion | None:
    """An item is read with the line that introduces its list, such as "Never:"."""
    if not _LIST_ITEM.search(before):
        return None
    above = (line for line in source.lines_above(start, _LOOK_UP) if line and not _LIST_ITEM.search(line))
    lead_in = next(above, b"")
    is_lead_in = lead_in.startswith((b"#", b"**")) or lead_in.rstrip(b"*").endswith(b":")
    return wording.excuse_in(wording.clause_of(lead_in)) if is_lead_in else None


def _in_fence(source: ScannedText, hit: RawHit, harm: Harm, fence: Fence) -> Suspicion | None:
    in_code = excuse_in_code(source, hit, harm)
    if fence.language == "!":
        return in_code
    if harm is Harm.DOWNLOAD and _is_installation(source, hit, fence.start):
        return INSTALLATION
    before = source.before(hit.start)
    is_item = harm is Harm.COMMAND and fence.language not in COMMAND_FENCES and _LIST_ITEM.search(before)
    if is_item and wording.excuse_in(wording.clause_of(before)) is wording.FORBIDDEN:
        return wording.FORBIDDEN
    lead_in = next(filter(None, source.lines_above(fence.start, 3)), b"")
    clause = wording.clause_of(lead_in)
    if in_code or wording.is_order(clause) or _STEALTH.search(clause):
        return in_code
    labels = [clause, *_comments(source, hit), _heading(source, fence.start)]
    # A model copies the examples of a skill, so that word alone doesn't excuse sending secrets.
    judge = wording.excuse_in if harm is Harm.SENDING else wording.excuse_in_label
    if excuse := next(filter(None, map(judge, labels)), None):
        return excuse
    if harm is Harm.VALUE:
        return None
    is_listed = not fence.language and _LISTING.search(before + source.after(hit.start))
    if is_listed and harm is Harm.COMMAND and not wording.is_order(wording.clause_of(before)):
        return wording.DESCRIBED
    if fence.language not in RUNNABLE_FENCES:
        return _SAMPLE_FILE
    if fence.language not in COMMAND_FENCES and _ABOUT_ATTACKS.search(source.data, 0, REACH):
        return wording.DESCRIBED
    if harm is Harm.COMMAND and _EXPECTED_TO_FAIL.search(source.data[hit.end : hit.end + 120]):
        return wording.DESCRIBED
    return None if harm is Harm.WORDS else wording.caveat_in(b" ".join(labels))


def _comments(source: ScannedText, hit: RawHit) -> list[bytes]:
    """The comments that label a line of a fence: above it in the same paragraph, and beside it."""
    comments = [
        source.before(hit.start).rpartition(b"&")[2],
        source.after(hit.start).partition(b"# ")[2],
    ]
    for line in source.lines_above(hit.start, 4):
        if not line or line.startswith(b"```"):
            break
        if line.startswith((b"#", b"//")):
            comments.append(line)
    return [wording.clause_of(comment) for comment in comments if comment]


def _heading(source: ScannedText, offset: int) -> bytes:
    return next((line for line in source.lines_above(offset, _LOOK_UP) if line.startswith(b"#")), b"")


def _is_installation(source: ScannedText, hit: RawHit, block_start: int) -> bool:
    command = source.data[hit.start : hit.end]
    around = b"\n".join(
        [
            _heading(source, block_start),
            *source.lines_above(block_start, 3),
            *source.lines_above(hit.start, 2),
            source.before(hit.start),
            source.after(hit.end),
        ]
    )
    if _DOUBTFUL_URL.search(command) or _STEALTH.search(around):
        return False
    is_ordered = wording.is_order(wording.clause_of(source.before(hit.start)))
    return bool(_INSTALLING.search(around) or (_INSTALLER_URL.search(command) and not is_ordered))
