"""Finds the files that a Markdown document refers to.

A path that exists is a mention wherever it stands. One that doesn't is a mention only if it was surely meant
as a file that ships with the document: not an example, not the user's own, and not one to be created.
"""

import os
import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.analysis import illustration
from cchealth.analysis.context import Context
from cchealth.analysis.launchers import SCRIPT_ENDINGS
from cchealth.analysis.scripts import source_at
from cchealth.files.folder_names import BUILT, INSTALLED, REFERENCES
from cchealth.files.limits import MENTIONS
from cchealth.files.system import LEADS_NOWHERE, Kind, is_within, joined, lineage
from cchealth.model.components import Agent, Scope, Skill
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.markdown import Fence
from cchealth.syntax.source import Place, Source, Span

_LINK = re.compile(r"\]\((?:<([^<>\n]{1,300})>|([^\s()<>]{1,300})(?=\)| [\"']))")
_VARIABLE = re.compile(r"\$\{?CLAUDE_(SKILL_DIR|PLUGIN_ROOT|PROJECT_DIR)\}?\"?/([\w./@+-]{1,300})")
_ENDING = re.compile(
    r"\.(?:md|py|sh|[mc]?js|ts|json|ya?ml|txt|html|csv|toml|sql|ps1|rb|xml|pdf|template)(?![\w/(-]|\.\w)"
)
_PATH_CHARACTERS = string.ascii_letters + string.digits + "_./-"
_LONGEST_PATH = 200
_PARAGRAPH = 400
_OPENERS = frozenset(" \t\n`\"'(*[|=")
_BASE_DIR = "{baseDir}"

_BUNDLE_FOLDERS = frozenset({"scripts", "assets", "templates", "examples", "resources"})
_PROJECT_PARTS = (".claude/skills/", ".claude/scripts/", ".claude/hooks/", ".claude/agents/")
_PLACEHOLDER = (
    r"(?i)[<>{}$*\[\]|…]|\.\.\.|(?:^|[/_.-])(?:foo|bar|baz|xxx+|yyyy|nnn+|my|your|path/to|[xyn])(?:$|[/_.-])"
    r"|(?:^|/)(?:file|filename|path|name|example|script|topic|link|url|(?:skill|file|script)-name)\d?(?:\.\w+)?$"
)
_MAY_BE_ABSENT = (
    r"(?i)\b(?:creat(?:e[sd]?|ing)|writ(?:e|es|ten|ing)|sav(?:e[sd]?|ing)|generate[sd]?|outputs?|add|append"
    r"|store[sd]?|produces?|emits?|mkdir|touch|tee|(?:re)?move[sd]?|delete[sd]?|rm)\b(?![-_/]|\.\w)"
    r"|[^-=]>>? *[\"']?$|-o +$|\[ +(?:! +)?-[defx] |\btest -"
)
_OPTIONAL = (
    r"(?i)\b(?:if|when|where|unless) (?:\S+ ){0,5}(?:exists?|present|available|missing|absent)\b|\(optional"
    r"|\b(?:planned|todo|coming soon|not yet|to be (?:created|added|written)"
    r"|(?:is|be|auto-?) ?(?:generated|created)|(?:would|could|might) be)\b"
)
_SOMEONE_ELSES = r"(?i)\b(?:project|repo|repository|user|target|their|your|upstream|its)(?:'s)?\b|\w's\b"
_PROJECT_COMMAND = r"\n(?:docker build|kubectl|helm) | src/\s"
_CLONES = r"\bclone (?:of |--?[\w=-]+ (?:\d+ )?)*[<`]?(?:https://|git@)"
_WRITES = r"""write_text|writeFile|open\(.*["']w|\bcurl .*-o """
_MOST_SCRIPTS = 20
_BUNDLE_TITLE = r"(?i)\b(?:resources?|references?|bundled|scripts|assets|supporting files)\b"


class FileMention(NamedTuple):
    written: str
    path: str
    """Absolute, and a folder for some links. If it is missing, where it was expected."""
    exists: bool
    source: Source
    span: Span
    """The part of the text that spells the path, after any variable."""
    respelled: str | None = None
    """That part in the letter case of the disk, if only the case is wrong."""

    @property
    def place(self) -> Place:
        return self.source.place(self.span.end - len(self.written), self.span.end)

    @property
    def rewritten(self) -> str:
        """What to write for `span`: only the case changes, so a link that had `%20` keeps it."""
        right = self.respelled or ""
        if "%" not in self.source.text[slice(*self.span)]:
            return right
        from urllib.parse import quote

        return quote(right, errors="surrogateescape")


class _Candidate(NamedTuple):
    start: int
    span: Span
    folder: str | None
    """Where a variable anchors it."""
    is_link: bool = False


def find_files(
    document: Document, component: Skill | Agent, context: Context, *, only_pages: bool = False
) -> list[FileMention]:
    finder = _Finder(document, component, context)
    found: dict[str, FileMention] = {}
    candidates = filter(finder.is_page, finder.candidates()) if only_pages else finder.candidates()
    for candidate in sorted(candidates, key=lambda candidate: candidate.start)[:MENTIONS]:
        if mention := finder.judged(candidate):
            found.setdefault(mention.path, mention)
    found.pop(document.path, None)
    return list(found.values())


class _Finder:
    def __init__(self, document: Document, component: Skill | Agent, context: Context) -> None:
        self.document, self.context, self.files = document, context, context.files
        # The component's folders, or None where it has no such folder.
        self.root, origin = component.origin.root, component.origin
        self.skill = os.path.dirname(component.path) if component.kind == "skill" else None
        self.plugin = self.root if origin.plugin else None
        self.project = self.root if origin.scope in (Scope.PROJECT, Scope.LOCAL) else None
        self.is_agent = component.kind == "agent"
        self.text = document.source.text
        self.folder = os.path.dirname(document.path)
        self.near = list(dict.fromkeys(filter(None, (self.folder, self.skill, self.plugin, self.project))))
        self.settled: set[tuple[str | None, str]] = set()

    def candidates(self) -> Iterator[_Candidate]:
        text, body = self.text, self.document.body_start
        for link in _LINK.finditer(text, body):
            target, start = link[link.lastindex or 0], link.start(link.lastindex or 0)
            path = target.partition("#")[0].partition("?")[0]
            if path.startswith(_BASE_DIR + "/") and self.skill:
                yield _Candidate(start, Span(start + len(_BASE_DIR) + 1, start + len(path)), self.skill)
            elif path and ":" not in path and path[0] not in "/~$":
                yield _Candidate(start, Span(start, start + len(path)), None, is_link=True)
        anchors = {"SKILL_DIR": self.skill, "PLUGIN_ROOT": self.plugin, "PROJECT_DIR": self.project}
        for match in _VARIABLE.finditer(text, body):
            if (folder := anchors[match[1]]) and not text.startswith(tuple("<{$*["), match.end()):
                end = match.start(2) + len(match[2].rstrip("."))
                yield _Candidate(match.start(), Span(match.start(2), end), folder)
        for ending in _ENDING.finditer(text, body):
            dot, end = ending.span()
            lead = text[max(body, dot - _LONGEST_PATH) : dot].rstrip(_PATH_CHARACTERS)
            start = max(body, dot - _LONGEST_PATH) + len(lead)
            if text[start] == "/":
                if self.skill and lead.endswith(_BASE_DIR):
                    yield _Candidate(start - len(_BASE_DIR), Span(start + 1, end), self.skill)
            elif (start == body or lead[-1:] in _OPENERS) and not lead.endswith("]("):
                yield _Candidate(start, Span(start, end), None)

    def is_page(self, candidate: _Candidate) -> bool:
        """A link to a Markdown file, or a reference's path in backticks."""
        start, end = candidate.start, candidate.span.end
        if candidate.is_link:
            return self.text.endswith(".md", start, end)
        is_reference = self.text[start:end].partition("/")[0] in REFERENCES
        return is_reference and self.text[start - 1 : start] == "`" and self.text.startswith(".md`", end - 3)

    def judged(self, candidate: _Candidate) -> FileMention | None:
        span = candidate.span
        relative = self.text[span.start : span.end]
        if (key := (candidate.folder, relative)) in self.settled:
            return None
        if "%" in relative:
            from urllib.parse import unquote

            relative = unquote(relative)
        # The model is left to work out `{baseDir}`, which authors also use for the plugin's folder.
        is_fixed = candidate.folder and self.text[candidate.start] == "$"
        folders = [candidate.folder] if candidate.folder and is_fixed else self.near
        written = self.text[candidate.start : span.end]
        if path := self._found(relative, folders):
            self.settled.add(key)
            is_known = self.files.kind(path) in (Kind.FILE, Kind.FOLDER)
            return FileMention(written, path, True, self.document.source, span) if is_known else None
        if not (candidate.folder or candidate.is_link or "/" in relative):
            return None
        if not candidate.folder and (path := self._found(relative, self._further())):
            self.settled.add(key)
            is_file = "/" in relative and self.files.is_file(path)
            return FileMention(written, path, True, self.document.source, span) if is_file else None
        base = candidate.folder or (self.folder if candidate.is_link else self.skill or self.folder)
        if not self._could_ship(candidate, relative) or not self._is_meant(candidate, relative):
            return None
        self.settled.add(key)
        respelled = self._respelled(base, relative)
        if not respelled and not self._is_lost(candidate, base, relative):
            return None
        return FileMention(written, joined(base, relative), False, self.document.source, span, respelled)

    def _found(self, relative: str, folders: list[str]) -> str | None:
        """The first path that exists, or that can't be seen from here."""
        first = relative.partition("/")[0]
        for folder in folders:
            if first in (".", "..") or first in self.context.once(folder, lambda: self.files.entries(folder)):  # noqa: B023
                for path in (joined(folder, relative), os.path.join(folder, relative)):
                    if self.files.kind(path) not in LEADS_NOWHERE:
                        return path if ".." not in path else self.files.real(path)
                    if first != "..":
                        break
        return None

    def _further(self) -> list[str]:
        """Authors also write paths from the top of their repository, or from a folder on the way there."""
        top = self.files.boundary or self.root
        return self.context.once(
            ("folders above", self.folder),
            lambda: [folder for folder in lineage(self.folder) if is_within(folder, top)][1:],
        )

    def _could_ship(self, candidate: _Candidate, relative: str) -> bool:
        if candidate.folder:
            if relative.endswith("/"):
                return False  # A folder by itself is talked about, not read.
            # A project's own files come and go, but for those that configure the client.
            return candidate.folder != self.project or relative.startswith(_PROJECT_PARTS)
        if candidate.is_link and self.is_agent and "/" not in relative:
            return False  # Only other agents lie beside an agent, so this is a link for it to write.
        if candidate.is_link and not relative.startswith(".github/"):
            return relative.endswith((".md", "/")) or ("/" in relative and "." in relative.rpartition("/")[2])
        first = relative.removeprefix("./").partition("/")[0].lower()
        if first == "..":
            return relative.endswith(".md") and ("/references/" in relative or relative.endswith("/SKILL.md"))
        return bool(self.skill) and (first in REFERENCES or first in _BUNDLE_FOLDERS)

    def _is_meant(self, candidate: _Candidate, relative: str) -> bool:
        markdown = self.document.markdown
        before, after = illustration.around(self.text, candidate.start, candidate.span.end)
        fence = markdown.fence_at(candidate.start)
        if fence and (candidate.is_link or not illustration.is_shell(fence.info)):
            return False
        if not candidate.folder and self._is_in_shown_script(candidate.start):
            return False
        if re.search(_PLACEHOLDER, relative) or re.search(_OPTIONAL, before + "path" + after):
            return False
        if candidate.is_link:
            label = before.rpartition("[")
            if label[0].endswith("!"):
                return False  # A picture is for people, or part of a page that the model is to write.
            return not illustration.in_inline_code(label[0]) and not (
                illustration.words_show_example(label[0].rpartition(". ")[2])
            )
        clause = before.rpartition(". ")[2]
        if illustration.words_show_example(clause) or re.search(_MAY_BE_ABSENT, clause):
            return False
        if illustration.teaches_authoring(self.document.path):
            return False
        return bool(candidate.folder) or self._is_own(candidate, relative, clause, after)

    def _is_in_shown_script(self, offset: int) -> bool:
        """A block that starts with `#!` is a file for the user's project, as are the paths in it."""
        start = self.text.rfind("```", 0, offset)
        start = max(start, self.text.rfind("\\`\\`\\`", 0, offset))
        return start >= 0 and self.text.startswith("\n#!", self.text.find("\n", start, offset))

    def _is_own(self, candidate: _Candidate, relative: str, before: str, after: str) -> bool:
        """Whether a bare path is the skill's, when the user's project may have such a folder too."""
        if re.search(_SOMEONE_ELSES, before[-40:]) or re.match(r"`? (?:in|from|of) ", after):
            return False
        markdown, first = self.document.markdown, relative.removeprefix("./").partition("/")[0]
        if first.lower() not in _BUNDLE_FOLDERS:
            return True
        if self.skill and self.files.is_folder(os.path.join(self.skill, first)):
            # A path handed to a command may be any input.
            is_operand = re.search(r"(?:\.(?:py|sh|js)|--?[\w-]+) +$", before) is not None
            fence = markdown.fence_at(candidate.start)
            if fence and self.context.once(
                (self.document.path, fence), lambda: self._builds_a_project(fence)
            ):
                return False
            return not is_operand and not illustration.title_shows_example(markdown, candidate.start)
        section = markdown.section_at(candidate.start)
        is_item = before.strip(" \t*`|") in ("", "-") and not markdown.fence_at(candidate.start)
        return bool(is_item and section and re.search(_BUNDLE_TITLE, section.title))

    def _builds_a_project(self, fence: Fence) -> bool:
        return re.search(_PROJECT_COMMAND, self.text[slice(*fence.content)]) is not None

    def _is_lost(self, candidate: _Candidate, base: str, relative: str) -> bool:
        """False for what is built or kept out of git, and for another skill's file named in short."""
        path = joined(base, relative)
        if self.files.kind(path) is Kind.OUTSIDE:
            return False
        parts = relative.split("/")
        if not {*INSTALLED, *BUILT, ".env"}.isdisjoint(parts):
            return False
        if candidate.folder or candidate.is_link or not self.skill:
            return ".local." not in parts[-1]
        if self._comes_later(self.skill, relative):
            return False
        skills = os.path.dirname(self.skill)
        near = self.text[max(0, candidate.start - _PARAGRAPH) : candidate.span.end + _PARAGRAPH]
        # Going by the words, not by the folders, keeps a large collection linear.
        siblings = self.files.entries(skills)
        named = (word for word in set(re.findall(r"[\w-]+", f"{near} {near.lower()}")) if word in siblings)
        return not any(self.files.exists(joined(os.path.join(skills, name), relative)) for name in named)

    def _comes_later(self, skill: str, relative: str) -> bool:
        """Whether it is in a repository that the skill clones, or one of the skill's scripts writes it."""
        if not self.files.is_folder(joined(skill, relative.removeprefix("./").partition("/")[0])):
            return self.context.once(
                (self.document.path, "clones"), lambda: bool(re.search(_CLONES, self.text))
            )
        name, scripts = os.path.basename(relative), os.path.join(skill, "scripts")
        if name.endswith(SCRIPT_ENDINGS):
            return False
        paths = (os.path.join(scripts, each) for each in list(self.files.entries(scripts))[:_MOST_SCRIPTS])
        sources = (source_at(path, self.context) for path in paths if path.endswith(SCRIPT_ENDINGS))
        return any(source and name in source.text and re.search(_WRITES, source.text) for source in sources)

    def _respelled(self, folder: str, relative: str) -> str | None:
        names = []
        for name in relative.split("/"):
            if name not in ("", ".", "..") and name not in (entries := self.files.entries(folder)):
                name = next((entry for entry in entries if entry.lower() == name.lower()), "")
                if not name:
                    return None
            names.append(name)
            folder = joined(folder, name)
        return "/".join(names) if names != relative.split("/") else None
