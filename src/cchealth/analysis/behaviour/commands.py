"""What a simple command does with a hook's input: the shell's own, jq, and the scripts that it starts."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from cchealth.analysis.behaviour.jq import filtered
from cchealth.analysis.behaviour.shell_script import ShellScript, positional
from cchealth.analysis.behaviour.shell_words import formatted
from cchealth.analysis.behaviour.trail import Feed, Trail
from cchealth.analysis.behaviour.values import (
    ANYTHING,
    EVENT_TEXT,
    Constant,
    JsonText,
    Values,
    joined,
    parsed,
    sure_text,
    text,
    worked_out,
)
from cchealth.analysis.launchers import program_name
from cchealth.analysis.scripts import UNKNOWN
from cchealth.client.shapes import one_of

_SILENT = one_of(": true false set shopt trap umask unset wait sleep test [ chmod")
_QUIET = r"-[A-Za-z]*q[A-Za-z]*|--quiet"
_SOUGHT_KEY = r'"(\w+)"(?:[ *]|\\s|\[\[:space:\]\])*:'
_WRITERS = one_of("touch rm mv cp mkdir tee")
_JQ_BINDINGS = one_of("--arg --argjson --slurpfile --rawfile")
_JQ_OTHER_INPUT = one_of("--null-input --slurp --raw-input --from-file --args --jsonargs --indent")

Start = Callable[[ShellScript, list[Values], Feed], bool]
"""Follows the script that a command starts. False if it starts none."""


def run_command(start: Start, shell: ShellScript, words: list[Values], feed: Feed) -> Values:
    trail, name, given = shell.trail, sure_text(words[0]) or UNKNOWN, words[1:]
    if (status := shell.call(name, given, feed)) is not None:
        return status
    program = program_name(name)
    trail.found.keeps_state |= program in _WRITERS
    if program in ("timeout", "gtimeout", "command") and given[1:] and sure_text(given[0]) != "-v":
        return run_command(start, shell, given[program != "command" :], feed)
    if program == "jq":
        return _jq(given, feed, trail)
    if _ends_or_sets(shell, program, given, feed) or program in _SILENT:
        return worked_out(*given) if program == "test" else ANYTHING
    if (output := _output(shell, program, given, feed)) is not None:
        trail.say(output)
        return ANYTHING
    if start(shell, words, feed):
        return ANYTHING
    if program in ("grep", "sed") and feed.values == EVENT_TEXT:
        for key in re.findall(_SOUGHT_KEY, " ".join(sure_text(each) or "" for each in given)):
            trail.found.keys_sought.setdefault(key, trail.spot)
    result = worked_out(feed.values, *given)
    if program != "grep" or not any(re.fullmatch(_QUIET, sure_text(each) or "") for each in given):
        trail.say(result)
    return result


def _ends_or_sets(shell: ShellScript, name: str, given: list[Values], feed: Feed) -> bool:
    trail = shell.trail
    if name == "exit":
        trail.exit(given[0] if given else ANYTHING)
    elif name in ("return", "break", "continue"):
        trail.left = "return"
    elif name == "cd":
        shell.folder = given[-1] if given else ANYTHING
    elif name in ("shift", "eval"):
        shell.variables.update(dict.fromkeys(positional([]), ANYTHING))
        trail.found.is_partial |= name == "eval"
    elif name in ("read", "mapfile"):
        names = [word for each in given if (word := sure_text(each) or "").isidentifier()]
        trail.found.reads_input = True
        for each in names:
            trail.assign(shell.variables, each, feed.values if len(names) == 1 else worked_out(feed.values))
    else:
        return False
    return True


def _output(shell: ShellScript, name: str, given: list[Values], feed: Feed) -> Values | None:
    operands = [each for each in given if sure_text(each) not in ("-n", "-e", "-", "--", "-f", "/dev/stdin")]
    path = sure_text(operands[0]) if operands else None
    if name == "echo":
        return joined([piece for each in operands for piece in (text(" "), each)][1:])
    if name == "printf" and path == "-v" and given[1:]:
        shell.trail.assign(shell.variables, sure_text(given[1]) or "", ANYTHING)
        return text("")
    if name == "printf" and operands:
        return formatted(operands[0], operands[1:])
    if name == "tee" or (name == "cat" and not operands):
        return shell.trail.take(feed)
    if name == "pwd":
        return shell.folder
    if name in ("dirname", "realpath", "readlink") and path:
        return text(os.path.dirname(os.path.normpath(path)) if name == "dirname" else path)
    return None


def _jq(given: list[Values], feed: Feed, trail: Trail) -> Values:
    variables, operands, has_other_input = {}, [], False
    words = iter(given)
    for word in words:
        option = sure_text(word) or ""
        if option in _JQ_BINDINGS:
            name, values = sure_text(next(words, ANYTHING)), next(words, ANYTHING)
            as_given = values if option == "--arg" and sure_text(values) else worked_out(values)
            variables[f"${name}"] = parsed(values) if option == "--argjson" else as_given
        elif option.startswith("-"):
            is_short = not option.startswith("--") and not set(option).isdisjoint("nsRf")
            has_other_input |= is_short or option in _JQ_OTHER_INPUT
        else:
            operands.append(word)
    program = sure_text(operands[0]) if operands else "."
    source = ANYTHING if has_other_input or operands[1:] else parsed(trail.take(feed))
    values = worked_out(source) if program is None else filtered(program, source, variables, trail)
    trail.say(
        tuple(each if isinstance(each, Constant) or each in ANYTHING else JsonText(each) for each in values)
    )
    return worked_out(values)
