"""Picks the command, imports only its module, and turns failures into exit codes."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cchealth import __version__
from cchealth.errors import UsageError

# Each is a module here with `configure(parser)` and `run(arguments) -> exit code`.
COMMANDS = {
    "check": "findings and grades for a file, skill, plugin, marketplace, project or tree",
    "env": "the report on your whole environment (the default command)",
    "tune": "one plan for a lean set-up, to apply and to undo",
    "loaded": "what Claude Code loads here, and what it skips",
    "why": "why a skill, agent, hook, server, setting or instruction file does or doesn't work",
    "would": "whether a tool call is allowed, by which rule, and which hooks run",
    "vet": "what a plugin costs and can do, before you install or update it",
    "assess": "a five-part assessment of skills, with proposals",
    "review": "which skills are due for review",
    "server": "the language server, for findings in an editor while you type",
    "hook": "tell Claude what its edit broke, as a PostToolUse hook",
    "rule": "list or explain the rules",
    "report": "list, check or annotate saved reports",
    "config": "stored preferences",
}
_INTERRUPTED = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def main(argv: Sequence[str] | None = None) -> int:
    """With `argv`, it is part of another program: it leaves the process alone, and lets bugs through."""
    if argv is not None:
        return _run(list(argv))
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8":
        # The client reads file names as UTF-8 in every locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    # Nearly all that a run allocates lives to its end, so collections only cost time, the last one too.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        return _run(sys.argv[1:])
    except Exception as error:
        return _refuse(_unexpected(error))
    finally:
        gc.freeze()


def _run(words: list[str]) -> int:
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "env")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _dispatch(words)
        sys.stdout.flush()
    except UsageError as error:
        return _refuse(str(error))
    except BrokenPipeError:
        from cchealth.cli.streams import discard_stdout

        discard_stdout()
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    return code


def _refuse(reason: str) -> int:
    from cchealth.cli.streams import note

    note(f"cchealth: {reason}")
    return 2


def _unexpected(error: Exception) -> str:
    """The exception's text may quote an inspected file, so only its type and place are given."""
    from traceback import extract_tb

    try:
        os.getcwd()
    except FileNotFoundError:
        return "the working folder has been deleted. Change to one that exists."
    package = os.path.dirname(os.path.dirname(__file__))
    *_, last = (frame for frame in extract_tb(error.__traceback__) if frame.filename.startswith(package))
    where = f"{os.path.relpath(last.filename, package)}:{last.lineno}"
    other = " Another --format may work meanwhile." if where.startswith("output") else ""
    return f"{type(error).__name__} at {where}. This is a bug in cchealth: please report it.{other}"


def _dispatch(words: list[str]) -> int:
    name = words[0]
    if name not in COMMANDS:
        if not name.startswith("-"):
            raise UsageError(_unknown_command(name))
        _overview().parse_args(words)
    command = import_module(f"cchealth.cli.{name}")
    parser = argparse.ArgumentParser(prog=f"cchealth {name}", description=COMMANDS[name], allow_abbrev=False)
    command.configure(parser)
    code: int = command.run(parser.parse_args(words[1:]))
    return code


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cchealth",
        description="Works out what Claude Code will really load, without running anything.",
        epilog="Exit codes: 0 a pass, 1 a failed gate, 2 a wrong call or nothing to check.",
    )
    parser.add_argument("--version", action="version", version=f"cchealth {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _unknown_command(name: str) -> str:
    from cchealth.syntax.spelling import nearest

    meant = [f"check {name}"] if os.path.exists(name) else nearest(name, COMMANDS)
    hint = f"Did you mean `cchealth {meant[0]}`?" if meant else "See `cchealth --help`."
    return f"there is no command `{name}`. {hint}"
