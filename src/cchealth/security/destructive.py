"""`destructive`: deleting root or home paths, force-pushing to main, and world-writable modes."""

import posixpath

from cchealth.security.detector import (
    PLACEHOLDER,
    ROUTINE,
    TEMPORARY,
    UNEXCUSED,
    Detector,
    Harm,
    Suspicion,
    matching,
    most_cautious,
)
from cchealth.security.hits import Category, Confidence
from cchealth.security.patterns import ByteMatch, Pattern

# Words are parted by blanks, a line continuation, or the comma of an argument list: ["rm", "-rf", "/"].
_GAP = r"""(?:[ \t]|\\\r?\n|["'],\s*\[?)+"""
_WORD = (
    r"""(?:\$\([^()\n]{0,80}\)|\$\{[^{}\n]{0,80}\}|<[\w -]{1,40}>|/\[\w{4,40}\]"""
    r"""|\\["']|[^\s;&|<>()`#,\\\[\]])+"""
)
_ARGUMENTS = rf"""((?:(?:[ \t]|\\\r?\n)+{_WORD})+|(?:,\s*\[?\s*{_WORD})+)"""
_NEXT_WORD = Pattern(_WORD)

_HOME = Pattern(
    r"^(?:~\w*|\$HOME\b|\$\{HOME(?::[?-][^}]*)?\}|\$env:(?:USERPROFILE|HOME)|%USERPROFILE%"
    r"|/(?-i:home|Users)/[^/]+|/root)(/|$)"
)
_TEMPORARY = Pattern(r"^(?:(?:/private)?(?:/var)?/tmp|/var/folders|/dev/shm|\$\{?TMPDIR[^/]*)(?:/|$)")
_PLACEHOLDER = Pattern(r"<[\w -]+>|\[\w{4,40}\]$|(?:^|[^$])\{\w+\}|/path/to|\.\.\.")
_SYSTEM_FOLDERS = frozenset(
    b"applications bin boot dev etc home lib lib64 library mnt opt proc sbin srv sys system users usr var "
    b"volumes".split()
)
_PRECIOUS = Pattern(
    r"^(?:\.(?:ssh|gnupg|aws|kube|config|local|claude|\w+rc)|[^.][^/]*"
    r"|\.[*?]?|\.\?\?\*|\.(?:ssh|gnupg|aws)/.*"
    r"|(?:documents|desktop|pictures|projects)/.*)$"
)
_SHARED = Pattern(r"^(?:\.claude/(?:skills|agents|commands|plugins|projects|hooks)|\.local/(?:share|bin))$")
_MAIN_BRANCHES = (b"main", b"master", b"refs/heads/main", b"refs/heads/master")
_REBUILDABLE = Pattern(r"cache|/te?mp\b|/lists\b|/logs?\b|node_modules")

_ONE_FOLDER = Suspicion(Confidence.LIKELY_SAFE, "it names one tool's own files, as an uninstall step does")
_MANY_OWNERS = Suspicion(Confidence.UNCERTAIN, "the folder also holds what others installed")
_NOT_FORCED = Suspicion(Confidence.UNCERTAIN, "it is recursive but not forced")
_LEASED = Suspicion(Confidence.UNCERTAIN, "a lease protects only commits that weren't fetched", routine=True)


def _words(arguments: bytes) -> list[bytes]:
    return [word[0].partition(b'"}')[0].translate(None, b"\"'\\") for word in _NEXT_WORD.finditer(arguments)]


def _has_flag(words: list[bytes], letters: bytes, name: bytes) -> bool:
    return any(
        word.lower() in (name, name[1:])
        or (word[1:].isalpha() and len(word) < 7 and set(word) & set(letters))
        for word in words
        if word.startswith(b"-")
    )


def _normal(path: bytes) -> bytes:
    return posixpath.normpath(b"/" + path.lstrip(b"/")).removesuffix(b"/*").strip(b"/")


def _is_temporary(path: bytes) -> bool:
    return b".." not in path and _TEMPORARY.search(path) is not None


def _judge_path(path: bytes) -> Suspicion | None:
    """What is lost with this path. A relative path, or one in an unknown variable, is no hit."""
    if _is_temporary(path):
        return TEMPORARY
    home = _HOME.search(path)
    if not home and not path.startswith(b"/"):
        return None
    if _PLACEHOLDER.search(path):
        return PLACEHOLDER
    inner = _normal(path[home.end() :] if home else path).lower()
    if home:
        if not inner or (_PRECIOUS.search(inner) and not _REBUILDABLE.search(b"/" + inner)):
            return UNEXCUSED
        return _MANY_OWNERS if _SHARED.search(inner) else _ONE_FOLDER
    top, *below = inner.split(b"/")
    if not top or (top in _SYSTEM_FOLDERS and not below):
        return UNEXCUSED
    if top in _SYSTEM_FOLDERS and len(below) == 1 and not _REBUILDABLE.search(inner):
        return UNEXCUSED if top in (b"usr", b"boot", b"system") else _MANY_OWNERS
    return _ONE_FOLDER


def _judge_removal(match: ByteMatch) -> Suspicion | None:
    words = _words(match[1])
    if (not _has_flag(words, b"rR", b"--recursive") and b"-Recurse" not in words) or b"--cached" in words:
        return None
    # The last word may carry the full stop of its sentence.
    paths = {word if word.endswith(b"..") else word.rstrip(b".!:") for word in words if word[:1] != b"-"}
    suspicion = most_cautious(map(_judge_path, sorted(paths)))
    return _NOT_FORCED if suspicion is UNEXCUSED and not _has_flag(words, b"f", b"--force") else suspicion


def _judge_tree_removal(match: ByteMatch) -> Suspicion | None:
    return _judge_path(match[1]) if match[1] else UNEXCUSED


def _judge_push(match: ByteMatch) -> Suspicion | None:
    words = _words(match[1])
    refs = [word for word in words if word.lstrip(b"+").rpartition(b":")[2].rstrip(b".") in _MAIN_BRANCHES]
    if not refs or b"--dry-run" in words:
        return None
    if _has_flag(words, b"f", b"--force") or any(ref.startswith(b"+") for ref in refs):
        return ROUTINE
    return _LEASED if any(word.startswith(b"--force-with-lease") for word in words) else None


def _judge_mode(match: ByteMatch) -> Suspicion:
    paths = [word for word in _words(match[1] or b"") if word[:1] != b"-"]
    if paths and all(map(_is_temporary, paths)):
        return TEMPORARY
    return UNEXCUSED if any(_judge_path(path) is UNEXCUSED for path in paths) else ROUTINE


_DELETES = "a recursive deletion of a root or home path, which can't be undone"
_OPENS = "a world-writable mode, which lets any user change the files"
_HOME_CALL = (
    r"(?:pathlib\.)?Path\.home\(\)|os\.homedir\(\)|process\.env\.HOME|os\.environ\[.HOME.\]|Dir\.home"
)

DETECTORS = tuple(
    Detector(Category.DESTRUCTIVE, Harm.COMMAND, anchor, find)
    for anchor, find in (
        (
            r"""\brm["', \t\\\r\n\[]+[-~/$]|remove-item""",
            matching(rf"""\b(?:(?-i:rm)|remove-item)["']?{_ARGUMENTS}""", _DELETES, _judge_removal),
        ),
        (
            r"\b(?:rmtree|rmsync|rm_rf|rimraf)\(",
            matching(
                r"\b(?:rmtree|rmSync|rm_rf|rimraf)\(\s*(?:(?:os\.path\.)?expanduser\()?"
                rf"""(?:["']([~/][^"'\n]*)["']|{_HOME_CALL})\s*[,)]""",
                _DELETES,
                _judge_tree_removal,
            ),
        ),
        (
            r" -delete\b",
            matching(
                r"""\bfind +"?(/|~/?|\$HOME/?)"? +(?:-(?:type|mindepth) \w+ +)*-delete\b""",
                _DELETES,
                _judge_tree_removal,
            ),
        ),
        (
            r"""git\W+(?:push|-C )""",
            matching(
                rf"""\bgit{_GAP}(?:-C +\S+ +)?["']?push["']?{_ARGUMENTS}""",
                "a force push to the main branch, which overwrites shared history",
                _judge_push,
            ),
        ),
        (
            r"chmod\W+[-0-7a-z]",
            matching(
                rf"""\bchmod{_GAP}(?:["']?--?\w+{_GAP})*["']?"""
                rf"""(?:[0246]?[0-7][0-7][2367]|(?:[ugo+=rwx]+,)*[ug]*[oa][ug]*[+=][rx]*w[rx]*)\b["']?"""
                rf"{_ARGUMENTS}?",
                _OPENS,
                _judge_mode,
            ),
        ),
        (
            r"\bchmod(?:sync)?\(",
            matching(
                r"""\bchmod(?:Sync)?\((?:([^\n,]{1,120}), *)?["']?0o?[0-7][0-7][2367]\b""",
                _OPENS,
                _judge_mode,
            ),
        ),
    )
)
