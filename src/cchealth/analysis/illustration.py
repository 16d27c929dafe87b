"""Tells a passage that shows something from one that means it."""

import re

from cchealth.syntax.markdown import Markdown

# How far around an offset its line is read. The bound keeps very long lines cheap.
_REACH = 300
SHELL_FENCES = frozenset({"bash", "sh", "shell", "zsh", "console", "powershell", "!"})
_SHOWING = (
    r"(?i)\b(?:examples?\b(?![/.-]\w|/)|e\.g\b|(?:ex|ej)[.:] |z\. ?b\.|for instance|such as|like\b"
    r"|(?:good|bad|wrong|correct|incorrect)\W*:"
    r"|instead of|never\b|don't|do not|avoid)|[❌✅✗✓]"
)
_SHOWING_TITLE = r"(?i)\b(?:examples?|samples?|templates?|anti-?patterns?|mistakes?|pitfalls?)\b"
_ABOUT_AUTHORING = (
    r"(?i)\b(?:skill|plugin|command|hook|agent)s?[-_ ](?:creat|develop|dev\b|author|build|writ|structure"
    r"|maker|generat|settings|template|best)|(?:writing|creat(?:e|ing)|authoring|build|new|mcp)[-_ ]"
    r"(?:skill|plugin|command|hook|agent|integration)"
)


def around(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after a stretch of text on its line."""
    before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    return before, text[end : end + _REACH].partition("\n")[0]


def in_inline_code(before: str) -> bool:
    return len(re.findall("`+", before)) % 2 == 1


def is_shell(info: str) -> bool:
    return info.partition(" ")[0].lower() in SHELL_FENCES


def words_show_example(words: str) -> bool:
    return re.search(_SHOWING, words) is not None


def title_shows_example(markdown: Markdown, offset: int) -> bool:
    section = markdown.section_at(offset)
    return bool(section and re.search(_SHOWING_TITLE, section.title[:_REACH]))


def teaches_authoring(path: str) -> bool:
    """Whether a component is about writing components, so that the paths in it belong to imagined ones."""
    return re.search(_ABOUT_AUTHORING, "/".join(path.replace("\\", "/").split("/")[-2:])) is not None
