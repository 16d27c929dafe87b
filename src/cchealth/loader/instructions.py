"""CLAUDE.md files, rules and their imports."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cchealth.files.limits import IMPORTS
from cchealth.files.system import Kind, is_within, joined
from cchealth.loader.built_in_plugins import InstructionFiles
from cchealth.loader.containment import containing
from cchealth.loader.denials import Denials
from cchealth.loader.folders import markdown_files
from cchealth.loader.reader import Reader
from cchealth.model.arguments import Arguments
from cchealth.model.instructions import Instruction, Reach
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.syntax import globs
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.scalars import as_globs
from cchealth.syntax.source import Place

_IMPORT = re.compile(r"(?:^|(?<=\s))@((?:[^\s\\]|\\ )+)")
_IMPORT_START = re.compile(r"[A-Za-z0-9._-]|~/|/.")
_SHARED_NAMES = ("CLAUDE.md", os.path.join(".claude", "CLAUDE.md"))
_AGENTS_NAMES = ("AGENTS.md", os.path.join(".claude", "AGENTS.md"))
_IN_EVERY_PROJECT = (Reach.MANAGED, Reach.USER)
_BUILT_IN = "the built-in plugin `agents-md`"
LOCAL_NAME = "CLAUDE.local.md"


class InstructionLimits(NamedTuple):
    """What the settings and the user's answers leave out."""

    denials: Denials
    excludes: Sequence[str] = ()
    chosen: InstructionFiles = InstructionFiles.EITHER
    external_approved: bool = False


class Instructions:
    """Adds files in the order given, each real file once."""

    def __init__(
        self,
        found: Inventory,
        reader: Reader,
        project: str,
        limits: InstructionLimits,
        home: str | None = None,
    ) -> None:
        """Without a `home`, imports that start with `~` are unknowable and passed over."""
        self.found, self.reader, self.files = found, reader, reader.files
        self.project, self.home, self.limits = project, home, limits
        self._seen: set[str] = set()
        self._imported: dict[str, int] = {}
        """By real path, each imported file's position among the instructions."""

    def add_folder(self, folder: str, reach: Reach, local_reach: Reach, *, shared: bool = True) -> None:
        """What one project folder gives. Without `shared`, only its private file."""
        if shared:
            for name in _SHARED_NAMES:
                self.add_file(os.path.join(folder, name), reach)
            self.add_rules(os.path.join(folder, ".claude", "rules"), reach)
            self._note_wrong_case(folder)
            self._note_wrong_case(os.path.join(folder, ".claude"))
        self.add_file(os.path.join(folder, LOCAL_NAME), local_reach)

    def add_agents_files(self, folders: Sequence[tuple[str, Reach]]) -> None:
        """By default, AGENTS.md stands in only where no project folder has a CLAUDE.md."""
        own = [item for item in self.found.instructions if item.reach not in _IN_EVERY_PROJECT]
        rival = next((item for item in own if item.kind == "instructions"), None)
        known = {item.text for item in own if item.at_start}
        for folder, reach in folders:
            for path in (os.path.join(folder, name) for name in _AGENTS_NAMES):
                if not self.reader.client.reading.reads_agents_md:
                    if self.files.is_file(path) and self.files.real(path) not in self._seen:
                        reason = f"Claude Code {self.reader.client.version} doesn't read this file."
                        cure = "If it should, add the line `@AGENTS.md` to a CLAUDE.md."
                        self._skip(Place(path), Cause.AGENTS_MD_HIDDEN, reason, cure)
                elif self.limits.chosen is InstructionFiles.CLAUDE_MD:
                    if self.files.is_file(path) and self.files.real(path) not in self._seen:
                        self._skip(Place(path), Cause.DISABLED, f"Left out by the settings of {_BUILT_IN}.")
                elif not rival or self.limits.chosen is InstructionFiles.BOTH:
                    self._add_unless_copy(path, reach, known)
                elif self.files.is_file(path) and self.files.real(path) not in self._seen:
                    reason = f"`{os.path.basename(rival.path)}` exists, so the client doesn't read this file."
                    cure = "If it should, add the line `@AGENTS.md` there."
                    self._skip(Place(path), Cause.AGENTS_MD_HIDDEN, reason, cure, rival.path)

    def _add_unless_copy(self, path: str, reach: Reach, known: set[str]) -> None:
        document = self.reader.markdown(path, "instructions") if known and self.files.is_file(path) else None
        if isinstance(document, Document) and document.markdown.without_block_comments().strip() in known:
            self._skip(Place(path), Cause.SAME_FILE, "A file with the same text is already loaded.")
        else:
            self.add_file(path, reach)

    def add_rules(self, folder: str, reach: Reach) -> None:
        asks = self.reader.client.reading.asks_about_linked_folder
        trusted = self.project if asks else self.files.real(os.path.dirname(folder))
        for path in markdown_files(self.found, self.reader, folder, "rule"):
            # The client knows a linked rule by its target, and treats that like an import.
            linked = self.home and self.files.is_file(path) and self.files.real(path) != path
            is_outside = linked and not is_within(self.files.real(path), trusted)
            if is_outside and reach not in _IN_EVERY_PROJECT and not self._may_read(self.files.real(path)):
                reason = (
                    "This rule is linked from outside the launch folder, "
                    "so it loads only after the user approves it."
                )
                self._skip(Place(path), Cause.IMPORT_EXTERNAL, reason, "Approve it when Claude Code asks.")
            elif not (linked and self._is_left_out(path, reach)):
                self.add_file(self.files.real(path) if linked else path, reach, "rule")

    def _may_read(self, path: str) -> bool:
        return self.limits.external_approved or is_within(path, self.project)

    def add_file(
        self,
        path: str,
        reach: Reach,
        kind: str = "instructions",
        imported_at: Place | None = None,
        hops: int = 0,
    ) -> None:
        if not self.files.exists(path) or self.files.real(path) in self._seen:
            return
        if self._is_left_out(path, reach):
            return
        self._seen.add(self.files.real(path))
        with containing(self.found, path):
            self._add_text(path, reach, kind, imported_at, hops)

    def _is_left_out(self, path: str, reach: Reach) -> bool:
        """Adds the skip that says why."""
        if reach is Reach.MANAGED:
            return False
        denials = self.limits.denials
        is_deniable = reach is not Reach.USER and self.reader.client.reading.read_denials_drop_instructions
        if self.limits.chosen is InstructionFiles.MANAGED_ONLY:
            self._skip(Place(path), Cause.DISABLED, f"Left out by `managed-only` in {_BUILT_IN}.")
        elif any(
            globs.matches(path, glob.removeprefix("!")) != glob.startswith("!")
            for glob in self.limits.excludes
        ):
            self._skip(Place(path), Cause.DISABLED, "Left out by `claudeMdExcludes`.")
        elif is_deniable and (rule := denials.of_reading(path) or denials.of_reading(self.files.real(path))):
            where = f"line {rule.line} of {os.path.basename(rule.path)}"
            reason = f"The `Read` deny rule on {where} covers this file, so it doesn't load."
            self._skip(
                Place(path), Cause.READ_DENIED, reason, "Narrow that rule, unless this is meant.", rule.path
            )
        else:
            return False
        return True

    def _add_text(self, path: str, reach: Reach, kind: str, imported_at: Place | None, hops: int) -> None:
        if not (document := self.found.unless_skip(self.reader.markdown(path, "instructions"))):
            return
        text = document.markdown.without_block_comments().strip()
        if not text:
            self._skip(Place(path), Cause.EMPTY, "The file has no text.")
            return
        paths = tuple(as_globs(document.fields.get("paths"))) if kind == "rule" else ()
        at_start = not paths and reach is not Reach.NESTED
        if imported_at:
            self._imported[self.files.real(path)] = len(self.found.instructions)
        self.found.instructions.append(Instruction(kind, reach, document, text, at_start, paths, imported_at))
        for count, (target, place) in enumerate(imports_of(document)):
            if count == IMPORTS:
                reason = f"This file has more than {IMPORTS:,} imports, so the rest were not followed."
                self._skip(place, Cause.OVER_LIMIT, reason, "Split it.")
                break
            self._add_import(target, place, reach, hops + 1)

    def _add_import(self, target: str, place: Place, reach: Reach, hops: int) -> None:
        if target.startswith("~/") and not self.home:
            return
        base, relative = (
            (self.home or "", target[2:])
            if target.startswith("~/")
            else (os.path.dirname(self.files.real(place.path)), target)
        )
        path = joined(base, relative)
        if not self.files.exists(path):
            path = joined(base, relative.rstrip(self.reader.client.reading.import_punctuation))
        kind = self.files.kind(path)
        if kind is Kind.OUTSIDE:
            return
        if (real := self.files.real(path)) in self._seen:
            self._note_repeat(real, place)
            return
        limits = self.reader.client.limits
        ending = os.path.splitext(path)[1][1:].lower()
        if kind in (Kind.MISSING, Kind.FOLDER) or (ending and ending not in limits.text_endings):
            if "." in os.path.basename(path) or "/" in target:
                problem = {Kind.MISSING: "doesn't exist", Kind.FOLDER: "is a folder"}.get(
                    kind, "has an ending that the client doesn't import"
                )
                self.found.other_skips.append(_missing_import(place, target, problem, path))
        elif hops > limits.import_hops:
            reason = (
                f"This import is {hops} hops from the first file, "
                f"and the client follows {limits.import_hops}, so it doesn't load."
            )
            self._skip(place, Cause.IMPORT_TOO_DEEP, reason, "Import it from an earlier file.", path)
        elif reach is not Reach.USER and not self._may_read(path):
            reason = (
                "This import lies outside the launch folder, so it loads only after the user approves it."
            )
            self._skip(place, Cause.IMPORT_EXTERNAL, reason, "Approve it when Claude Code asks.", path)
        else:
            self.add_file(path, reach, "import", place, hops)

    def _note_repeat(self, real: str, place: Place) -> None:
        if (index := self._imported.get(real)) is not None:
            item = self.found.instructions[index]
            self.found.instructions[index] = item._replace(also_imported_at=(*item.also_imported_at, place))

    def _note_wrong_case(self, folder: str) -> None:
        right = os.path.join(folder, "CLAUDE.md")
        if not is_within(folder, self.project) or self.files.exists(right):
            return
        for name in self.files.entries(folder):
            if name.lower() == "claude.md":
                reason = f"The file is named `{name}`, so it doesn't load on Linux."
                place = Place(os.path.join(folder, name))
                self._skip(place, Cause.WRONG_EXTENSION, reason, "Rename it to `CLAUDE.md`.", right)

    def _skip(self, place: Place, cause: Cause, reason: str, cure: str = "", other: str = "") -> None:
        self.found.other_skips.append(Skip(place, "instructions", cause, reason, cure, other=other))


def imports_of(document: Document) -> Iterator[tuple[str, Place]]:
    text = document.source.text
    if "@" not in text:
        return
    for start, end in document.markdown.prose():
        for mention in _IMPORT.finditer(text[start:end]):
            target = mention[1].partition("#")[0].replace("\\ ", " ")
            if _IMPORT_START.match(target):
                yield target, document.source.place(start + mention.start())


def _missing_import(place: Place, target: str, problem: str, path: str) -> Skip:
    outcome, cure = f"{problem}, so nothing is loaded for it.", "Correct the path, or put it in backticks."
    skip = Skip(place, "instructions", Cause.IMPORT_MISSING, f"The import `@{target}` {outcome}", cure)
    return skip._replace(other=path, arguments=Arguments(target=target), unquoted=f"This import {outcome}")
