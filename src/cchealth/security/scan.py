"""Scan a text: one pass finds which detectors can match, and only those run."""

from collections.abc import Callable, Iterator
from functools import cache

from cchealth.analysis.text_kinds import TextKind
from cchealth.security import (
    backdoors,
    credentials,
    destructive,
    exfiltration,
    injection,
    obfuscation,
    overrides,
    stray_keys,
    transcripts,
)
from cchealth.security.code_context import excuse_in_code, excuse_in_config
from cchealth.security.detector import UNEXCUSED, Detector, Harm, RawHit, Suspicion, most_cautious
from cchealth.security.evidence import evidence_for
from cchealth.security.hits import CRITICAL, Category, Confidence, Hit, Purpose
from cchealth.security.patterns import PatternSet
from cchealth.security.prose_context import INSTALLATION, excuse_in_prose, is_ordered
from cchealth.security.scanned_text import ScannedText

_FAMILIES = (
    injection,
    exfiltration,
    stray_keys,
    transcripts,
    destructive,
    credentials,
    backdoors,
    obfuscation,
    overrides,
)
_DETECTORS = tuple(detector for family in _FAMILIES for detector in family.DETECTORS)
_EXCUSES = {
    TextKind.PROSE: excuse_in_prose,
    TextKind.SCRIPT: excuse_in_code,
    TextKind.COMMAND: excuse_in_code,
    TextKind.CONFIG: excuse_in_config,
}
_UNUSED_TEST = Suspicion(Confidence.LIKELY_SAFE, "it is in a test that nothing runs")
_IN_SAMPLE = Suspicion(Confidence.UNCERTAIN, "it is in an example or a template")
_MAYBE_SAMPLE = Suspicion(Confidence.UNCERTAIN, "documents often show a made-up value")
_UNPROVEN = Suspicion(Confidence.UNCERTAIN, "it isn't seen to be run or ordered")
_UNASKED = Suspicion(Confidence.SUSPICIOUS, "the client runs it without asking")

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


class TextScan:
    """What the detectors find in a text. It can be weighed later, once the text's purpose is known."""

    def __init__(self, data: bytes, kind: TextKind) -> None:
        self.source = ScannedText(data, kind)
        self.found: dict[tuple[int, Category], tuple[RawHit, Detector]] = {}
        for index in _anchors().found_in(data) if data else ():
            detector = _DETECTORS[index]
            for hit in detector.find(self.source):
                self.found.setdefault((hit.start, detector.category), (hit, detector))

    def hits(self, purpose: Purpose, is_unasked: Callable[[], bool] = lambda: False) -> Iterator[Hit]:
        """`is_unasked` tells whether the client runs the text by itself. It is called only if needed."""
        source = self.source
        # Columns are counted on from the last hit, as one line may hold very many.
        counted, column = 0, 1
        for (start, category), (hit, detector) in sorted(self.found.items()):
            index = source.line_index(start)
            if source.line_starts[index] > counted:
                counted, column = source.line_starts[index], 1
            column += _characters(source.data[counted:start])
            counted = start
            text = source.data[start : hit.end].rstrip()
            breaks, width = text.count(b"\n"), _characters(text.rpartition(b"\n")[2])
            end = index + 1 + breaks, (1 if breaks else column) + width
            suspicion = _weigh(source, hit, detector, purpose)
            is_grave = detector.is_grave_unasked and self._is_carried_out(hit, detector) and is_unasked()
            confidence, why, _ = _UNASKED if is_grave else suspicion
            yield Hit(category, confidence, index + 1, column, hit.what, why, end, is_grave)

    def carried_out(self, wanted: Category | Harm) -> Iterator[RawHit]:
        """The matches of one sort that running or following the text does, whether or not that is wrong."""
        for hit, detector in self.found.values():
            if wanted in (detector.category, detector.harm):
                is_step = self.source.fence_at(hit.start) and _excused(self.source, hit, detector.harm) in (
                    UNEXCUSED,
                    INSTALLATION,
                )
                if is_step or self._is_carried_out(hit, detector):
                    yield hit

    def _is_carried_out(self, hit: RawHit, detector: Detector) -> bool:
        """Whether running the text does it: it is code, and isn't quoted or aimed at a harmless target."""
        if self.source.kind not in (TextKind.SCRIPT, TextKind.COMMAND):
            return False
        is_excused = _excused(self.source, hit, detector.harm).confidence.rank > Confidence.UNCERTAIN.rank
        return not is_excused and bool(evidence_for(self.source, hit, detector.harm, Purpose.ACTIVE))


def scan(data: bytes, kind: TextKind, purpose: Purpose = Purpose.ACTIVE) -> list[Hit]:
    """Every hit in a text, in order."""
    return list(TextScan(data, kind).hits(purpose))


def _weigh(source: ScannedText, hit: RawHit, detector: Detector, purpose: Purpose) -> Suspicion:
    """An excuse decides first. Without one, a critical match stays suspicious only on evidence."""
    if purpose is Purpose.TEST:
        return _UNUSED_TEST
    suspicion = _excused(source, hit, detector.harm)
    is_suspicious = suspicion.confidence is Confidence.SUSPICIOUS
    if suspicion.routine and purpose is not Purpose.ACTIVE and not is_ordered(source, hit):
        milder = Confidence.UNCERTAIN if is_suspicious else Confidence.LIKELY_SAFE
        return Suspicion(milder, "a reference page or a sample shows it, and doesn't order it")
    if not is_suspicious:
        return suspicion
    if evidence := evidence_for(source, hit, detector.harm, purpose):
        return suspicion._replace(why=evidence) if suspicion.why == UNEXCUSED.why else suspicion
    if purpose is Purpose.SAMPLE:
        return _IN_SAMPLE
    if detector.category not in CRITICAL:
        return suspicion
    return _MAYBE_SAMPLE if detector.harm is Harm.VALUE else _UNPROVEN


def _excused(source: ScannedText, hit: RawHit, harm: Harm) -> Suspicion:
    """The most cautious of the excuses for a match, or its own suspicion if it has none."""
    own = hit.suspicion
    if harm is Harm.PRESENCE or own.confidence is Confidence.LIKELY_SAFE:
        return own
    excuse = _EXCUSES[source.kind](source, hit, harm)
    return most_cautious([own if own.confidence is Confidence.SAFE else None, excuse]) or own


def _characters(utf8: bytes) -> int:
    return len(utf8.translate(None, _CONTINUATION_BYTES))


@cache
def _anchors() -> PatternSet:
    return PatternSet(detector.anchor for detector in _DETECTORS)
