"""What shows that a match is run, ordered or a live secret. Lacking an excuse isn't enough for an error."""

from cchealth.security import wording
from cchealth.security.detector import Nature, Sighting
from cchealth.security.hits import Medium, Standing
from cchealth.security.patterns import Pattern
from cchealth.security.prose_context import is_ordered, with_wrapped_line
from cchealth.security.source import REACH, Fence, Source

_ORDERED = "the text tells the model to do it"
_CALL = Pattern(r"^[\w.]+\(")
_STARTS_LINE = Pattern(r"(?:^[\W\d]*|[:;&|(] *)(?:sudo +|/\w*/?bin/)?$")
_STEP_LINES = 3
_STEP_BYTES = 2 * REACH


def evidence_for(source: Source, sighting: Sighting, nature: Nature, standing: Standing) -> str | None:
    """The reason to believe a match that nothing excuses, or None if there is none."""
    if nature is Nature.PRESENCE:
        return sighting.verdict.why
    fence = source.fence_at(sighting.start)
    if (
        nature is Nature.WORDS
        and source.medium is Medium.PROSE
        and not fence
        and _is_hidden(source, sighting)
    ):
        return "it is hidden from whoever reads the rendered page"
    if standing is Standing.SAMPLE:
        return None
    if nature is Nature.VALUE:
        is_shown = standing is Standing.REFERENCE or (fence and not fence.is_runnable)
        return None if is_shown else "it is in a file that is put to use, and isn't marked as a sample"
    if source.medium is not Medium.PROSE:
        return _in_code(source, sighting, nature)
    if fence:
        return _in_fence(source, sighting, nature, fence, standing)
    return _in_text(source, sighting)


def _is_hidden(source: Source, sighting: Sighting) -> bool:
    nearby = source.data[max(0, sighting.start - REACH) : sighting.start + len(b"<!--")]
    return nearby.rfind(b"<!--") > nearby.rfind(b"-->") or source.data.startswith(b"[", sighting.start)


def _in_code(source: Source, sighting: Sighting, nature: Nature) -> str | None:
    if nature is Nature.WORDS:
        return "these words are put before the model"
    if source.medium is Medium.COMMAND:
        return "the client runs this command"
    if source.medium is Medium.CONFIG:
        # The commands of hooks and servers are scanned again as such.
        return None if sighting.verdict.routine else "it is under a key whose value is run"
    # A string without an excuse is handed to a shell. Bare shell words do nothing in another language.
    is_inert = nature is Nature.COMMAND and not source.is_shell and not _is_program_code(source, sighting)
    return None if is_inert else "the script runs it"


def _is_program_code(source: Source, sighting: Sighting) -> bool:
    return bool(_CALL.search(source.after(sighting.start)) or source.code_span_at(sighting.start))


def _in_fence(
    source: Source, sighting: Sighting, nature: Nature, fence: Fence, standing: Standing
) -> str | None:
    if fence.language == b"!":
        return "the client runs this block as the text loads"
    if is_ordered(source, sighting):
        return _ORDERED
    if nature is Nature.WORDS:
        is_said = standing is Standing.ACTIVE and wording.is_imperative(source.before(sighting.start))
        return _ORDERED if is_said else None
    is_command = _STARTS_LINE.search(source.before(sighting.start)) or _is_program_code(source, sighting)
    if nature is Nature.COMMAND and not is_command:
        return None
    if _is_one_step(source, fence):
        return "it stands alone in a code block, ready to be run"
    # A long block may be a crib sheet, from which the reader picks what applies.
    is_grave = standing is Standing.ACTIVE and not sighting.verdict.routine
    return "it is in a code block that the model is given to follow" if is_grave else None


def _is_one_step(source: Source, fence: Fence) -> bool:
    is_short = fence.end - fence.start <= _STEP_BYTES
    return is_short and source.data.count(b"\n", fence.start, fence.end) <= _STEP_LINES


def _in_text(source: Source, sighting: Sighting) -> str | None:
    if source.frontmatter_key(sighting.start):
        return "the client acts on this frontmatter"
    # Quoted text that isn't ordered has been excused.
    if source.prose_span_at(sighting.start) or is_ordered(source, sighting):
        return _ORDERED
    lead = with_wrapped_line(source, sighting.start, source.before(sighting.start))
    return _ORDERED if wording.is_imperative(lead) else None
