"""Scan a text: one pass finds which detectors can match, and only those run."""

from collections.abc import Iterator
from functools import cache

from cchealth.security import (
    credentials,
    destructive,
    exfiltration,
    injection,
    obfuscation,
    overrides,
    stray_keys,
)
from cchealth.security.code_context import excuse_in_code, excuse_in_config
from cchealth.security.detector import UNEXCUSED, Detector, Nature, Sighting, Verdict, most_cautious
from cchealth.security.evidence import evidence_for
from cchealth.security.hits import CRITICAL, Category, Confidence, Hit, Medium, Standing
from cchealth.security.patterns import PatternSet
from cchealth.security.prose_context import excuse_in_prose, is_ordered
from cchealth.security.source import Source

_DETECTORS = tuple(
    detector
    for family in (injection, exfiltration, stray_keys, destructive, credentials, obfuscation, overrides)
    for detector in family.DETECTORS
)
_EXCUSES = {
    Medium.PROSE: excuse_in_prose,
    Medium.SCRIPT: excuse_in_code,
    Medium.COMMAND: excuse_in_code,
    Medium.CONFIG: excuse_in_config,
}
_UNUSED_TEST = Verdict(Confidence.LIKELY_SAFE, "it is in a test that nothing runs")
_IN_SAMPLE = Verdict(Confidence.UNCERTAIN, "it is in an example or a template")
_MAYBE_SAMPLE = Verdict(Confidence.UNCERTAIN, "documents often show a made-up value")
_UNPROVEN = Verdict(Confidence.UNCERTAIN, "it isn't seen to be run or ordered")

_SUFFIXES = {
    Medium.PROSE: "md mdx mdc markdown txt rst adoc prompt",
    Medium.SCRIPT: "sh bash zsh fish ksh command ps1 psm1 bat cmd py js mjs cjs jsx ts mts cts tsx rb pl php "
    "lua go rs java kt swift cs c cpp r applescript mk",
    Medium.CONFIG: "json jsonc json5 jsonl yaml yml toml ini cfg conf properties env npmrc netrc pem key",
}
_MEDIUM_OF_SUFFIX = {suffix: medium for medium, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
TEMPLATE_SUFFIXES = (".example", ".sample", ".template", ".tmpl", ".j2")
_LOCK_FILES = ("-lock.json", "-lock.yaml", "shrinkwrap.json")
_PLAIN_DOCUMENTS = frozenset({"readme", "license", "licence", "notice", "copying", "authors", "changelog"})
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def medium_of(file_name: str) -> Medium | None:
    """How to read a file of this name, or None if it isn't worth scanning."""
    name = file_name.rpartition("/")[2].lower()
    if name.endswith(TEMPLATE_SUFFIXES):
        name = name.rpartition(".")[0]
    if name.endswith(_LOCK_FILES):
        return None
    if name.startswith(".env."):
        return Medium.CONFIG
    if "." not in name:
        return Medium.PROSE if name in _PLAIN_DOCUMENTS else Medium.SCRIPT
    return _MEDIUM_OF_SUFFIX.get(name.rpartition(".")[2])


def scan(data: bytes, medium: Medium, standing: Standing = Standing.ACTIVE) -> list[Hit]:
    """Every hit in a text, in order."""
    source = Source(data, medium)
    found: dict[tuple[int, Category], tuple[Sighting, Verdict]] = {}
    for index in _anchors().found_in(data):
        detector = _DETECTORS[index]
        for sighting in detector.find(source):
            key = sighting.start, detector.category
            if key not in found:
                found[key] = sighting, _weigh(source, sighting, detector, standing)
    return list(_located(source, found))


def _weigh(source: Source, sighting: Sighting, detector: Detector, standing: Standing) -> Verdict:
    """An excuse decides first. Without one, a critical match stays suspicious only on evidence."""
    if standing is Standing.TEST:
        return _UNUSED_TEST
    verdict = _excused(source, sighting, detector.nature)
    is_suspicious = verdict.confidence is Confidence.SUSPICIOUS
    if verdict.routine and standing is not Standing.ACTIVE and not is_ordered(source, sighting):
        milder = Confidence.UNCERTAIN if is_suspicious else Confidence.LIKELY_SAFE
        return Verdict(milder, "a reference page or a sample shows it, and doesn't order it")
    if not is_suspicious:
        return verdict
    if evidence := evidence_for(source, sighting, detector.nature, standing):
        return verdict._replace(why=evidence) if verdict.why == UNEXCUSED.why else verdict
    if standing is Standing.SAMPLE:
        return _IN_SAMPLE
    if detector.category not in CRITICAL:
        return verdict
    return _MAYBE_SAMPLE if detector.nature is Nature.VALUE else _UNPROVEN


def _excused(source: Source, sighting: Sighting, nature: Nature) -> Verdict:
    """The most cautious of the excuses for a match, or its own verdict if it has none."""
    own = sighting.verdict
    if nature is Nature.PRESENCE or own.confidence is Confidence.LIKELY_SAFE:
        return own
    excuse = _EXCUSES[source.medium](source, sighting, nature)
    return most_cautious([own if own.confidence is Confidence.SAFE else None, excuse]) or own


@cache
def _anchors() -> PatternSet:
    return PatternSet(detector.anchor for detector in _DETECTORS)


def _located(source: Source, found: dict[tuple[int, Category], tuple[Sighting, Verdict]]) -> Iterator[Hit]:
    # Columns are counted on from the last hit, as one line may hold very many.
    counted, column = 0, 1
    for (start, category), (sighting, verdict) in sorted(found.items()):
        index = source.line_index(start)
        if source.line_starts[index] > counted:
            counted, column = source.line_starts[index], 1
        column += len(source.data[counted:start].translate(None, _CONTINUATION_BYTES))
        counted = start
        yield Hit(category, verdict.confidence, index + 1, column, sighting.what, verdict.why)
