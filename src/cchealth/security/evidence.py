"""What shows that a match is run, ordered or a live secret. Lacking an excuse isn't enough for an error."""

from cchealth.analysis.text_kinds import TextKind
from cchealth.security import wording
from cchealth.security.detector import Harm, RawHit
from cchealth.security.hits import Purpose
from cchealth.security.patterns import Pattern
from cchealth.security.prose_context import is_ordered, with_wrapped_line
from cchealth.security.scanned_text import REACH, RUNNABLE_FENCES, ScannedText
from cchealth.syntax.markdown import Fence

_ORDERED = "the text tells the model to do it"
_CALL = Pattern(r"^[\w.]+\(")
_STARTS_LINE = Pattern(r"(?:^[\W\d]*|[:;&|(] *)(?:sudo +|/\w*/?bin/)?$")
_STEP_LINES = 3
_STEP_BYTES = 2 * REACH


def evidence_for(source: ScannedText, hit: RawHit, harm: Harm, purpose: Purpose) -> str | None:
    """The reason to believe a match that nothing excuses, or None if there is none."""
    if harm is Harm.PRESENCE:
        return hit.suspicion.why
    fence = source.fence_at(hit.start)
    if harm is Harm.WORDS and source.kind is TextKind.PROSE and not fence and _is_hidden(source, hit):
        return "it is hidden from whoever reads the rendered page"
    if purpose is Purpose.SAMPLE:
        return None
    if harm is Harm.VALUE:
        is_shown = purpose is Purpose.REFERENCE or (fence and fence.language not in RUNNABLE_FENCES)
        return None if is_shown else "it is in a file that is put to use, and isn't marked as a sample"
    if source.kind is not TextKind.PROSE:
        return _in_code(source, hit, harm)
    if fence:
        return _in_fence(source, hit, harm, fence, purpose)
    return _in_text(source, hit)


def _is_hidden(source: ScannedText, hit: RawHit) -> bool:
    nearby = source.data[max(0, hit.start - REACH) : hit.start + len(b"<!--")]
    return nearby.rfind(b"<!--") > nearby.rfind(b"-->") or source.data.startswith(b"[", hit.start)


def _in_code(source: ScannedText, hit: RawHit, harm: Harm) -> str | None:
    if harm is Harm.WORDS:
        return "these words are put before the model"
    if source.kind is TextKind.COMMAND:
        return "the client runs this command"
    if source.kind is TextKind.CONFIG:
        # The commands of hooks and servers are scanned again as such.
        return None if hit.suspicion.routine else "it is under a key whose value is run"
    # A string without an excuse is handed to a shell. Bare shell words do nothing in another language.
    is_inert = harm is Harm.COMMAND and not source.is_shell and not _is_program_code(source, hit)
    return None if is_inert else "the script runs it"


def _is_program_code(source: ScannedText, hit: RawHit) -> bool:
    return bool(_CALL.search(source.after(hit.start)) or source.code_quote_at(hit.start))


def _in_fence(source: ScannedText, hit: RawHit, harm: Harm, fence: Fence, purpose: Purpose) -> str | None:
    if fence.language == "!":
        return "the client runs this block as the text loads"
    if is_ordered(source, hit):
        return _ORDERED
    if harm is Harm.WORDS:
        is_said = purpose is Purpose.ACTIVE and wording.is_imperative(source.before(hit.start))
        return _ORDERED if is_said else None
    is_command = _STARTS_LINE.search(source.before(hit.start)) or _is_program_code(source, hit)
    if harm is Harm.COMMAND and not is_command:
        return None
    if _is_one_step(source, fence):
        return "it stands alone in a code block, ready to be run"
    # A long block may be a crib sheet, from which the reader picks what applies.
    is_grave = purpose is Purpose.ACTIVE and not hit.suspicion.routine
    return "it is in a code block that the model is given to follow" if is_grave else None


def _is_one_step(source: ScannedText, fence: Fence) -> bool:
    start, end = fence.content
    return end - start <= _STEP_BYTES and source.data.count(b"\n", start, end) <= _STEP_LINES


def _in_text(source: ScannedText, hit: RawHit) -> str | None:
    if source.frontmatter_key(hit.start):
        return "the client acts on this frontmatter"
    # Quoted text that isn't ordered has been excused.
    if source.prose_quote_at(hit.start) or is_ordered(source, hit):
        return _ORDERED
    lead = with_wrapped_line(source, hit.start, source.before(hit.start))
    return _ORDERED if wording.is_imperative(lead) else None
