"""Flags that several commands share."""

import argparse
from collections.abc import Sequence
from typing import Any

_CLIENT_FLAGS = ("client", "settings", "agents", "agent", "bare", "safe_mode")


def add_output(parser: argparse.ArgumentParser, formats: Sequence[str], default: str | None = "text") -> None:
    parser.add_argument("--format", choices=formats, default=default, help="the form of the result")
    parser.add_argument("--output", metavar="FILE", help="write the result here, not to stdout")


def add_verbose(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-v", "--verbose", action="store_true", help="show everything, not a summary")


def add_launch(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("how Claude Code is started")
    group.add_argument("--project", metavar="DIR", help="the folder it starts in (default: this one)")
    group.add_argument("--model", help="as for claude: an alias or a model id")
    group.add_argument("--plugin-dir", action="append", default=[], metavar="DIR", help="as for claude")
    group.add_argument("--add-dir", action="append", default=[], metavar="DIR", help="as for claude")
    group.add_argument("--settings", metavar="JSON|FILE", help="as for claude: more settings")
    group.add_argument("--agents", metavar="JSON|FILE", help="as for claude: more agents")
    group.add_argument("--agent", metavar="NAME", help="as for claude: the agent that the session runs as")
    group.add_argument("--bare", action="store_true", help="as for claude")
    group.add_argument("--safe-mode", action="store_true", help="as for claude")
    group.add_argument(
        "--client", metavar="VERSION", help="its version (default: the one in the newest transcript)"
    )
    group.add_argument("--window-size", type=int, metavar="N", help="the context window in tokens")


def launch_arguments(arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        "project": arguments.project,
        "model": arguments.model,
        "plugin_dirs": arguments.plugin_dir,
        "add_dirs": arguments.add_dir,
        "window_size": arguments.window_size,
        **{name: value for name in _CLIENT_FLAGS if (value := getattr(arguments, name))},
    }


def add_assessment(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--profile", help="nexus, generic or a TOML file (default: detected)")
    parser.add_argument(
        "--as-of", metavar="DATE", help="the day to count from, as 2026-03-31 (default: today)"
    )
