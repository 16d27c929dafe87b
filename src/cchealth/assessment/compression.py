"""A skill against its earlier self: what the score did, and whether anything was lost on the way."""

import hashlib
import os
from collections.abc import Collection as Many
from collections.abc import Mapping

from cchealth.analysis.page import Page, says_something
from cchealth.analysis.references import text_of
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.nexus.markers import handoffs
from cchealth.assessment.projection import RatedCollection
from cchealth.assessment.rating import Rating
from cchealth.assessment.results import Axis, SkillChange
from cchealth.files.saved_text import json_object
from cchealth.llm.questions import PASS, Verdict
from cchealth.quality.similarity import terms_of
from cchealth.syntax.wording import counted, listed, named

EVIDENCE_FILE = os.path.join(".cchealth", "equivalence.jsonl")
_KEPT_SHARE = 0.6
_CALLING_FIELDS = {"arguments", "argument-hint", "allowed-tools", "agent", "context"}


def changes(
    before: RatedCollection | None,
    after: RatedCollection | None,
    homes: Many[str],
    verdicts: Mapping[str, Verdict],
) -> dict[str, SkillChange]:
    """By home, the skills whose text or score differs. A collection may be absent on either side."""
    old, new = (state.ratings(homes) if state else {} for state in (before, after))
    found = {}
    for home in homes:
        was, now = (state.collection.members.get(home) if state else None for state in (before, after))
        is_edited = not (was and now and was.page.text == now.page.text)
        if (member := now or was) and (is_edited or old[home].score != new[home].score):
            found[home] = SkillChange(
                member.name,
                member.path,
                old[home].score if was else None,
                new[home].score if now else None,
                was.tokens(was.page.text) if was else 0,
                now.tokens(now.page.text) if now else 0,
                _moved_items(old[home], new[home]) if was and now else {},
                _axes(was, now, verdicts.get(home)) if was and now and is_edited else (),
            )
    return found


def _moved_items(old: Rating, new: Rating) -> dict[str, float]:
    earned = {item.id: item.earned or 0.0 for part in old.parts for item in part.items}
    moved = {i.id: round((i.earned or 0.0) - earned[i.id], 1) for part in new.parts for i in part.items}
    return {name: points for name, points in moved.items() if points}


def _axes(was: CollectionMember, now: CollectionMember, verdict: Verdict | None) -> tuple[Axis, ...]:
    """What has moved into a reference that the skill reaches has stayed."""
    pages = [now.page, *(Page.of(path, text) for path, text in now.references())]
    return (
        _structural(was, pages),
        _integration(was, now, pages),
        _routing(was, now),
        _behavioural(was, now, verdict),
    )


def _structural(was: CollectionMember, pages: list[Page]) -> Axis:
    sections = [
        each for each in was.page.headings if each.level == 2 and says_something(was.page.under(each))
    ]
    lost = [each for each in sections if not any(page.filled(each.title) for page in pages)]
    if not lost:
        return Axis("structural", True, "Every section stays.")
    lines = listed(str(was.page.place(each.start).line) for each in lost)
    return Axis("structural", False, f"{counted(len(lost), 'section')} gone or empty, once at line {lines}.")


def _integration(was: CollectionMember, now: CollectionMember, pages: list[Page]) -> Axis:
    markers, text = was.profile.markers, was.page.text
    formats = [markers[role] for role in ("autorun_input", "autorun_output", "hub") if role in markers]
    formats = [name for name in formats if name in text]
    formats += handoffs(text, markers.get("handoff", "_TO_"))
    lost = [name for name in formats if not any(name in page.text for page in pages)]
    for side, keys in was.declared.partner_keys.items():
        lost += [f"{side} {key}" for key in sorted(keys - now.declared.partner_keys.get(side, set()))]
    lost += sorted(_CALLING_FIELDS & was.document.fields.keys() - now.document.fields.keys())
    note = f"Gone: {named(lost)}." if lost else "Every format and partner stays."
    return Axis("integration", not lost, note)


def _routing(was: CollectionMember, now: CollectionMember) -> Axis:
    """A capability stays if most of its words do, or its label does."""
    gone = was.declared.project_types - now.declared.project_types
    if gone and "universal" not in now.declared.project_types:
        return Axis("routing", False, f"Kinds of project gone: {named(sorted(gone))}.")
    old, new = was.declared.block("capabilities"), now.declared.block("capabilities")
    if old and old.entries:
        summary = " ".join(entry.text for entry in new.entries) if new else ""
        kept = terms_of(summary).keys()
        lost = [
            entry
            for entry in old.entries
            if entry.text.partition(":")[0] not in summary and not _stays(terms_of(entry.text).keys(), kept)
        ]
        lines = listed(str(was.page.place(entry.start).line) for entry in lost)
        note = f"{counted(len(lost), 'capability', 'capabilities')} gone, once at line {lines}."
        return Axis("routing", not lost, note if lost else "Every capability stays.")
    holds = _stays(was.written_terms, now.written_terms)
    return Axis("routing", holds, f"The description {'keeps' if holds else 'has lost many of'} its topics.")


def _stays(old: Many[str], new: Many[str]) -> bool:
    return sum(term in new for term in old) >= len(old) * _KEPT_SHARE


def _behavioural(was: CollectionMember, now: CollectionMember, verdict: Verdict | None) -> Axis:
    """No heuristic can tell this. It takes a record of a trial, or a model's verdict."""
    files = now.context.files
    wanted = {"version": 1, "before": _digest(was), "after": _digest(now)}
    lines = text_of(files, os.path.join(files.boundary or now.home, EVIDENCE_FILE)).splitlines()
    for record in filter(None, map(json_object, reversed(lines))):
        if wanted.items() <= record.items() and isinstance(holds := record.get("equivalent"), bool):
            note = f"A recorded trial found it {'the same' if holds else 'different'}."
            return Axis("behavioural", holds, note)
    if verdict:
        return Axis(
            "behavioural", verdict.status == PASS, f"By a model's reading. {verdict.evidence}".rstrip()
        )
    return Axis("behavioural", None, "No trial of these two texts is recorded.")


def _digest(member: CollectionMember) -> str:
    return hashlib.sha256(member.skill.document.source.data).hexdigest()
