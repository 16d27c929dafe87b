"""How to show a command, a permission rule, a URL or a source line without its secrets.

No pattern knows every password. So the `shown_` functions keep only what is plainly harmless, and
every report uses them. The `mask_` functions keep the length, for the user's own screen.
"""

import re
from collections.abc import Iterator

from cchealth.syntax.secrets import (
    URL_PART,
    URL_TAIL,
    is_reference,
    looks_random,
    mask,
    secret_spans,
    starred,
)

_LEFT_OUT = "…"
_LONGEST = 2000
_WORD = r"""(?:"(?:\\.|[^"\\])*+"?|'[^']*+'?|\\.?|[^\s"'\\;|&])++|\|\|?|&&|[;\n]"""
_OPERATORS = ("|", "||", "&&", ";", "\n")
_USER = r"[^/?#]*@|[^/:]*:(?!\d+/)[^@]*@"
_NAME = r"[A-Za-z][\w.+-]{0,40}"
_PATH = (
    r"(?:\$\{?\w+(?::-\.)?\}?|~|\.\.?)?/[\w./*@ -]*|\.?[\w./*-]+\.(?:sh|bash|py|[cm]?[jt]s|rb|ps1|json|md)"
)
_PACKAGE = r"(?:@[a-z][\w.-]*/)?[a-z][a-z._/-]*(?:\d(?:[_-][a-z_-]+)?)?(?:(?:@|==)(?:[a-z]+|[~^]?\d[\d.]*))?"
_FLAG = r"--[a-z][a-z-]{0,30}|-[a-zA-Z]|-(?![pPauwk])[a-zA-Z]{2,4}"
_SUBCOMMAND = r"[a-z]{1,14}(?:[:-][a-z]{1,14}){0,3}"
_BEFORE_A_SECRET = r"(?i)log-?in|auth|pass|token|secret|key|unlock|^set$"
_WRAPPERS = r"sudo|env|exec|time|nohup|command|xargs|then|do|else|if"
_LAUNCHERS = r"npx|bunx|pnpx|uvx|dlx|pipx|python[\d.]*|node|(?:ba|z)?sh"
_WITH_SUBCOMMANDS = (
    r"git|gh|glab|npm|pnpm|yarn|bun|deno|uv|pip3?|poetry|cargo|go|docker|podman|kubectl|helm|terraform|aws|az"
    r"|gcloud|make|just|brew|apt|apt-get|dotnet|bundle|composer|mvn|gradle|systemctl|claude"
)


def shown_url(url: str) -> str:
    """The scheme, the host and the port."""
    parts = re.fullmatch(rf"(?s)([A-Za-z][\w+.-]*://)?(?:{_USER})?([^/?#]*)(.*)", url.strip())
    assert parts
    host = re.sub(r"[\w-]+", lambda label: _LEFT_OUT if looks_random(label[0]) else label[0], parts[2])
    host = re.sub(r"(?s)(?::(?!\d{1,5}$)|[;\s]).*", "", host) if not host.startswith("[") else host
    return (parts[1] or "") + mask(host) + (f"/{_LEFT_OUT}" if parts[3].strip("/") else "")


def shown_rule(rule: str) -> str:
    """A permission rule, with a command or a URL in its brackets cut down."""
    tool, bracket, rest = rule.partition("(")
    if not (bracket and re.fullmatch(r"\s*[\w*-]+\s*", tool)):
        return mask_command(rule)
    specifier = rest.removesuffix(")")
    if tool.strip().lower() in ("bash", "powershell", "shell", "monitor"):
        command = specifier.removesuffix(":*")
        shown = shown_command(command) + specifier[len(command) :]
    elif "://" in specifier:
        shown = shown_url(specifier.removeprefix("domain:"))
    elif re.fullmatch(r"\*?" if tool.startswith("mcp__") else r"[\w./*~@${}:, -]*", specifier):
        shown = mask_command(specifier)
    else:
        shown = _LEFT_OUT
    return mask_command(tool) + bracket + shown + rest[len(specifier) :]


def shown_command(command: str) -> str:
    """Its programs, scripts, packages, subcommands, flags and hosts. `…` stands for all else."""
    shown: list[str] = []
    before: list[str] = []
    # A here-document's lines are data, though they look like commands.
    text, is_cut, _ = command[:_LONGEST].partition("<<")
    for written in re.findall(_WORD, text.strip(), re.S):
        word = re.sub("[\"']", "", written)
        if written in _OPERATORS:
            before, part = [], written.replace("\n", ";")
        elif not before and (assigned := re.match(r"[A-Za-z_]\w*=", word)):
            part = assigned[0] + _LEFT_OUT
        else:
            part = _shown_word(word, before)
            before += [] if not before and re.fullmatch(_WRAPPERS, word) else [word]
        if part != _LEFT_OUT or shown[-1:] != [_LEFT_OUT]:
            shown.append(part)
    if (is_cut or len(command) > _LONGEST) and shown[-1:] != [_LEFT_OUT]:
        shown.append(_LEFT_OUT)
    return " ".join(shown)


def _shown_word(word: str, before: list[str]) -> str:
    """`before` holds the words of this command so far."""
    if re.match(r"[a-z][\w+.-]*://\S+$", word):
        return shown_url(word)
    if word == "*" or re.fullmatch(r"\$\{?[A-Z_]+\}?", word):
        return word
    is_shown = mask(word) == word and not looks_random(word) and _is_harmless(word, before)
    return word if is_shown else _LEFT_OUT


def _is_harmless(word: str, before: list[str]) -> bool:
    if not before:
        return bool(re.fullmatch(rf"(?:{_NAME}|{_PATH}|[\w.-]+(?:/[\w.-]+)+)\*?", word))
    program, *arguments = before
    if re.fullmatch(_FLAG, word):
        return True
    if arguments and re.search(_BEFORE_A_SECRET + r"|^-[pPawk]$", arguments[-1]):
        return False
    if re.fullmatch(_PATH, word):
        return True
    plain = [argument for argument in arguments if not argument.startswith("-")]
    if (
        re.fullmatch(_LAUNCHERS, before[len(plain)] if plain == ["dlx"] else program)
        and "-c" not in arguments
    ):
        return plain in ([], ["dlx"], ["run"]) and bool(re.fullmatch(_PACKAGE, word))
    is_subcommand = plain == arguments and len(plain) < 2 and re.fullmatch(rf"{_SUBCOMMAND}\*?", word)
    return bool(is_subcommand and re.fullmatch(_WITH_SUBCOMMANDS, program))


_TOKEN = r"""[^\s"'`\\,;|&()<>=:\[\]]++"""
_KNOWN_WITH_DIGITS = (
    r"(?i)(?:python|pip|base|sha|md|utf|iso|int|win|x|arm|amd|sqlite|http|oauth|node)\d+[a-z]*"
)
_SHORT_OPTION = (
    r"""(?<![^\s"'])-(?:[pP](?:[ \t]+|",\s*"|)|[awk](?:[ \t]+|",\s*"))(?!-)"""
    r"""(?:\\?"([^"\r\n]+?)\\?"|'([^'\r\n]+)'|([^\s"'`\\;|&)]{3,}))"""
)
_WITHOUT_PASSWORDS = (
    r"\b(?:mkdir|cp|ls|tee|ps|read|find|grep|rg|git|ssh|scp|tsc|npx|npm|node|claude|cargo|pytest|jq|wc|open"
    r"|rsync|perl|uname|command|type|mktemp|xargs|black|prettier|gofmt|shfmt|if|test)\b|\[ "
)
_JSON_STRING = r'"(?:\\.|[^"\\\r\n])*+"'
_COMMAND_PLACES = (
    rf'"(?:command|url|if|\w*(?:Helper|Refresh|Export))"\s*+:\s*+({_JSON_STRING})'
    rf'|"args"\s*+:\s*+\[((?:{_JSON_STRING}|[^"\]])*+)'
    r"|\b(?:command|url|args): ([^\r\n]++)|\b(?i:Bash|PowerShell|WebFetch) ?\(([^\r\n]++)|!`([^`\r\n]++)"
)
_PRIVATE_TABLE = rf'"(?:env|headers|options)"\s*+:\s*+\{{((?:{_JSON_STRING}|[^"}}])*+)'


def mask_command(command: str) -> str:
    """The whole command, with asterisks for each word that might be a secret."""
    return starred(command, (*secret_spans(command), *_doubtful_spans(command, 0, len(command))))


def mask_source(text: str, path: str) -> str:
    """A file or a line of it. Commands are masked as such, and so are the values of variables and headers."""
    if path.endswith((".sh", ".bash", ".zsh")) or (text.startswith("#!") and "sh" in text.partition("\n")[0]):
        return mask_command(text)
    spans = list(secret_spans(text))
    # Most lines hold neither, and compiling a pattern is paid at each start.
    may_hold_command = any(sign in text for sign in ('":', '" :', "(", "command:", "url:", "args:", "!`"))
    for place in re.finditer(_COMMAND_PLACES, text) if may_hold_command else ():
        spans += _doubtful_spans(text, *place.span(place.lastindex or 0))
    for table in re.finditer(_PRIVATE_TABLE, text) if "{" in text else ():
        for member in re.compile(rf"{_JSON_STRING}\s*+:\s*+({_JSON_STRING})").finditer(text, *table.span(1)):
            start, end = member.start(1) + 1, member.end(1) - 1
            if re.match(r"https?://|(?:Bearer )?\$\{", text[start:end]):
                spans += _doubtful_spans(text, start, end)
            elif end - start > 3 and not is_reference(text[start:end]):
                spans.append((start, end))
    return starred(text, spans)


def _doubtful_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for tail in re.compile(URL_TAIL).finditer(text, start, end):
        for part in re.compile(URL_PART).finditer(text, *tail.span(1)):
            is_plain = re.fullmatch(r"\.?[a-z]{1,14}(?:[._-][a-z]{1,14}){0,2}|v?[\d.]{1,6}|\*+", part[0])
            if (text[part.start() - 1] == "=" or not is_plain) and not is_reference(part[0]):
                yield part.span()
    for option in re.compile(_SHORT_OPTION).finditer(text, start, end):
        command = re.split(r"[;|&\n]", text[max(start, option.start() - 200) : option.start()])[-1]
        value = option[group := option.lastindex or 0]
        is_harmless = is_reference(value) or re.fullmatch(rf"{_PATH}|\d{{1,5}}(?::\d{{1,5}})?", value)
        if not is_harmless and not re.search(_WITHOUT_PASSWORDS, command):
            yield option.span(group)
    for token in re.compile(_TOKEN).finditer(text, start, end):
        if _is_doubtful(token[0]):
            yield token.span()


def _is_doubtful(token: str) -> bool:
    if len(token) < 7 or token[0] in "$/~" or re.fullmatch(_PATH, token):
        return False
    mixed = re.findall(r"(?<![A-Za-z0-9])(?=[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z0-9]{7,}", token)
    return looks_random(token) or any(not re.fullmatch(_KNOWN_WITH_DIGITS, run) for run in mixed)
