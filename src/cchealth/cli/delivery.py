"""Gets the environment report to its reader: rendered, checked, saved, and shown or handed to a model."""

import argparse
import sys
from datetime import datetime

from cchealth.cli.streams import emit, note, terminal
from cchealth.environment.changes import snapshot_of
from cchealth.environment.report import Report
from cchealth.errors import UsageError
from cchealth.model.session import Machine
from cchealth.output.delivery.channel import Channel, Wishes, choose_channel
from cchealth.output.env import text as env_text
from cchealth.output.json_document import json_document, plain
from cchealth.store.folder import data_folder
from cchealth.store.preferences import load_preferences
from cchealth.store.reports import save_report


def deliver(report: Report, arguments: argparse.Namespace, machine: Machine, failures: list[str]) -> None:
    """`failures` say why the gate failed."""
    folder = data_folder(machine.variables)
    preferences = load_preferences(folder)
    flags = (arguments.artifact, arguments.local, arguments.open, arguments.screenshot, arguments.handoff)
    channel = choose_channel(Wishes(arguments.format, *flags), preferences)
    notices = list(preferences.notes)
    content = _rendered(report, channel, arguments, failures)

    path = None
    if channel.kind:
        now = datetime.fromtimestamp(machine.now).astimezone()
        try:
            path = save_report(
                folder, channel.kind, content, project=report.project, snapshot=snapshot_of(report), now=now
            )
        except UsageError as error:
            notices.append(f"The report was not saved: {error}.")
    is_looked_at = sys.stdout.isatty() or ((arguments.open or arguments.screenshot) and not arguments.format)
    if channel.format == "html" and path and is_looked_at and not (arguments.output or arguments.handoff):
        emit(env_text.render(report, terminal(None), verbose=arguments.verbose), None)
    elif arguments.output or not arguments.handoff:
        emit(content, arguments.output)

    page = (path or arguments.output) if channel.kind == "html" else None
    screenshot = _show(page, channel, arguments, machine, notices)
    if arguments.handoff:
        from cchealth.output.env.handoff import handoff
        from cchealth.store.sidecar import latest_publication

        published = latest_publication(folder, report.project)
        summary = env_text.render(report, terminal("-"), verbose=arguments.verbose)
        emit(json_document(handoff(channel, path, screenshot, published, summary, notices)), None)
        return
    saved = [f"{label}: {file}" for label, file in (("Saved", path), ("Screenshot", screenshot)) if file]
    for line in (*saved, *notices):
        note(line)


def _rendered(report: Report, channel: Channel, arguments: argparse.Namespace, failures: list[str]) -> str:
    if channel.format == "json":
        return json_document(plain(report))
    if channel.format == "text":
        return env_text.render(report, terminal(arguments.output), verbose=arguments.verbose)
    if channel.format == "md":
        from cchealth.output.env import markdown as env_markdown

        return env_markdown.render(report)

    from cchealth.output.delivery.page_check import check_page
    from cchealth.output.env.page import render_env

    is_fragment = channel.kind == "artifact.html"
    page = render_env(report, artifact=is_fragment, failures=failures)
    if problem := next(iter(check_page(page, fragment=is_fragment)), None):
        raise UsageError(
            f"The page was not written, as line {problem.line} fails its check: {problem.message}. "
            "This is a bug in cchealth: please report it, and use `--format md` meanwhile."
        )
    return page


def _show(
    page: str | None, channel: Channel, arguments: argparse.Namespace, machine: Machine, notices: list[str]
) -> str | None:
    """Takes the screenshot and opens the page, as asked. Gives the screenshot's path."""
    if not page:
        if arguments.screenshot or arguments.open:
            notices.append("--screenshot and --open need a whole page: use --format html with --local.")
        return None
    screenshot = None
    if arguments.screenshot:
        from cchealth.output.delivery.screenshot import take_screenshot

        screenshot, notice = take_screenshot(page, machine.variables)
        notices += filter(None, [notice])
    if channel.opens:
        from cchealth.output.delivery.browser import open_page

        notices += filter(None, [open_page(page, machine.variables)])
    return screenshot
