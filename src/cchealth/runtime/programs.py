"""One command of a Bash call: how rules see it, whether it is read-only, and the paths that it names."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from cchealth.client.programs import KnownOptions, ProgramFacts
from cchealth.syntax.shell_call import CallWord, SimpleCommand

_ASSIGNMENT = r"[A-Za-z_]\w*\+?="
_MOST_WRAPPERS = 8
_PRINTS_LINES = r"(?:\d+(?:,\d+)?)?p"
_SUBSTITUTES = r"s/(?:[^/\\\n]|\\.)*/(?:[^/\\\n]|\\.)*/[gpiI\d]*"

Words = Sequence[CallWord]


class NamedPath(NamedTuple):
    word: CallWord
    reads: bool = True
    writes: bool = False


def unwrapped(words: Words, facts: ProgramFacts) -> Words:
    """Without the assignments and wrappers that an allow rule sees through."""
    while words and _is_harmless_assignment(words[0].written, facts):
        words = words[1:]
    for _ in range(_MOST_WRAPPERS):
        if not words or words[0].written not in facts.wrappers:
            break
        rest = " ".join(word.written for word in words[1:])
        if not (own := re.match(facts.wrappers[words[0].written] + r"(?=[^-])", rest)):
            break
        words = words[1 + own[0].count(" ") :]
    return words


def past_assignments(words: Words) -> Words:
    return list(dropwhile(lambda word: re.match(_ASSIGNMENT, word.written), words))


def launched(words: Words, facts: ProgramFacts) -> list[Words]:
    """The command, and each that it starts through any assignment, wrapper or launcher."""
    found = [words]
    for _ in range(_MOST_WRAPPERS):
        found.append(words := past_assignments(words))
        program = os.path.basename(words[0].value) if words else ""
        if program not in facts.wrappers and program not in facts.launchers:
            break
        if program == "command" and any(word.value in ("-v", "-V") for word in words[1:2]):
            break
        words = _past_options(words[1:], operands=program in ("timeout", "taskset", "flock"))
    return [words for words in found if words]


def allow_spellings(command: SimpleCommand, facts: ProgramFacts) -> list[str]:
    """An argument's quotes count, and the program's don't."""
    inner = unwrapped(command.words, facts)
    spellings = [command.written]
    if inner and inner is not command.words:
        spellings.append(" ".join(word.written for word in inner))
    if inner and inner[0].written != inner[0].value:
        spellings.append(" ".join([inner[0].value, *(word.written for word in inner[1:])]))
    return spellings


def restricted_spellings(
    command: SimpleCommand, facts: ProgramFacts, *, any_folder: bool = True
) -> list[str]:
    """With `any_folder`, `/usr/bin/git` is also `git`."""
    spellings = allow_spellings(command, facts)
    for words in launched(command.words, facts):
        values = [word.value for word in words]
        spellings += [" ".join(word.written for word in words), " ".join(values)]
        if any_folder and "/" in values[0]:
            spellings.append(" ".join([values[0].rpartition("/")[2], *values[1:]]))
    return list(dict.fromkeys(spellings))


def why_unchecked(words: Words, facts: ProgramFacts) -> str | None:
    """Why no wildcard rule approves this command, if none does."""
    program, *arguments = (word.value for word in words)
    if program in facts.unchecked:
        return f"`{program}` can run other commands"
    if option := next((one for one in arguments if one in facts.unchecked_options.get(program, ())), None):
        return f"`{program} {option}` can do more than read"
    if program == "awk" and any("system(" in one for one in arguments):
        return "`system()` in `awk` runs other commands"
    if program == "find" and any(word.is_glob for word in words):
        return "A wildcard without quotes could become an option of `find`"
    return None


def is_read_only(command: SimpleCommand, facts: ProgramFacts) -> bool | None:
    """None where it turns on an option or a wrapper that is not recorded."""
    words = unwrapped(command.words, facts)
    wrappers = [word.value for word in command.words[: len(command.words) - len(words)]]
    if not words or any(one in facts.hides_read_only or one.startswith("-") for one in wrappers):
        return False
    if not all(is_read_only(nested._replace(nested=()), facts) for nested in command.nested):
        return False
    answer = _only_reads(words, facts)
    return None if answer and wrappers and words[0].value in facts.read_only_when_bare else answer


def _only_reads(words: Words, facts: ProgramFacts) -> bool | None:
    values = [word.value for word in words]
    if values[0] in facts.read_only or " ".join(values) in facts.read_only_lines:
        return True
    if any(word.is_computed or "$" in word.value for word in words):
        return False
    if values[0] == "sed":
        return sed_kind(values[1:]) == "reads"
    if values[0] == "xargs":
        return {"echo": True, "grep": None, "wc": None, "head": None}.get("".join(values[1:2]), False)
    for length in (3, 2, 1):
        if options := facts.read_only_options.get(name := " ".join(values[:length])):
            if name == "sort" and any(word.is_glob for word in words):
                return False
            return _has_safe_arguments(name, values[length:], options, facts)
    return False


def sed_kind(arguments: list[str]) -> str | None:
    """`reads` or `edits` for the two forms that the client can check."""
    options = [one for one in arguments if one.startswith("-")]
    script, *files = [one for one in arguments if not one.startswith("-")] or [""]
    if "-n" in options and set(options) <= {"-n", "-E", "-r"}:
        return "reads" if all(re.fullmatch(_PRINTS_LINES, one) for one in script.split(";")) else None
    if set(options) <= {"-i", "-E", "-r"} and re.fullmatch(_SUBSTITUTES, script):
        return "edits" if files or "-i" in options else "reads"
    return None


def named_paths(words: Words, facts: ProgramFacts) -> list[NamedPath]:
    program, arguments = words[0].value, words[1:]
    if program == "git" and arguments and arguments[0].value == "diff":
        return [NamedPath(word) for word in _operands(program, arguments[1:], facts)]
    if program == "find":
        return [NamedPath(word) for word in _searched(arguments)]
    if program not in facts.reads_paths and program not in facts.writes_paths:
        return []
    operands = list(_operands(program, arguments, facts))
    if program in facts.takes_pattern and not any(word.value in ("-e", "-f") for word in arguments):
        operands = operands[1:]
    if not operands and (implied := {"cd": "~", "ls": "."}.get(program)):
        operands = [CallWord(implied, implied)]
    if program in ("cp", "mv") and operands:
        return [
            *(NamedPath(word, True, program == "mv") for word in operands[:-1]),
            NamedPath(operands[-1], False, True),
        ]
    edits = program == "sed" and any(word.value.startswith(("-i", "--in-place")) for word in arguments)
    writes = edits or program in facts.writes_paths
    return [NamedPath(word, not writes, writes) for word in operands]


def _is_harmless_assignment(text: str, facts: ProgramFacts) -> bool:
    name, sign, value = text.partition("=")
    if sign and name in facts.harmless_variables:
        return bool(re.fullmatch(r"[\w./:-]+", value))
    return bool(sign and re.fullmatch(facts.harmless_locale, text))


def _past_options(words: Words, *, operands: bool) -> Words:
    while words and words[0].value.startswith("-"):
        takes_value = words[0].value in ("-n", "-u", "-s", "-k", "-c", "-I", "-g", "-P")
        words = words[1 + takes_value :]
    return words[operands:]


def _has_safe_arguments(
    name: str, arguments: list[str], known: KnownOptions, facts: ProgramFacts
) -> bool | None:
    arguments = arguments[: arguments.index("--")] if "--" in arguments else arguments
    options = [one for one in arguments if one.startswith("-") and one != "-"]
    operands = [one for one in arguments if one not in options]
    if any(one in known.refused or one.partition("=")[0] in known.refused for one in options):
        return False
    if operands and name in facts.writes_with_operand and not {"-l", "--list"}.intersection(options):
        return None if {"--contains", "--merged", "--no-merged"}.intersection(options) else False
    if operands and name in ("ps", "hostname", "date") and not re.fullmatch(r"aux|\d+|\+.*", operands[0]):
        return None
    if (name == "git reflog" and operands[:1] not in ([], ["show"])) or (name == "jq" and not operands):
        return False
    return all(_is_accepted(one, name, known) for one in options) or None


def _is_accepted(option: str, name: str, known: KnownOptions) -> bool:
    if option.partition("=")[0] in known.accepted or (name.startswith("git ") and option[1:].isdigit()):
        return True
    letters = option[1:].rstrip("0123456789") if name in ("grep", "rg") else option[1:]
    return bool(letters) and all(f"-{letter}" in known.accepted for letter in letters)


def _operands(program: str, arguments: Words, facts: ProgramFacts) -> Iterator[CallWord]:
    valued, previous, has_ended = facts.valued_options.get(program, ()), "", False
    for word in arguments:
        if has_ended or not (word.value.startswith("-") or previous in valued):
            yield word
        has_ended |= word.value == "--"
        previous = word.value


def _searched(arguments: Words) -> Iterator[CallWord]:
    previous, in_tests = "", False
    for word in arguments:
        in_tests |= word.value.startswith(("-", "(", "!")) and word.value not in ("-H", "-L", "-P")
        if previous in ("-newer", "-samefile") or not (in_tests or word.value.startswith("-")):
            yield word
        previous = word.value
