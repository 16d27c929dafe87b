"""`cchealth report`: list saved reports, check a page, record where one was published, or clean up."""

import argparse
from datetime import UTC, datetime

from cchealth.cli.options import add_output
from cchealth.cli.streams import emit, note
from cchealth.model.session import Machine
from cchealth.output.delivery.exchange import Exchange
from cchealth.output.delivery.page_check import check_page_file
from cchealth.output.json_document import json_document, plain
from cchealth.output.terminal import printable
from cchealth.store.folder import data_folder
from cchealth.store.reports import list_reports
from cchealth.store.sidecar import read_publication, record_publication, sidecar_path


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="{list,check,published,clean}", required=True)
    listing = actions.add_parser("list", help="the saved reports, newest first")
    listing.set_defaults(action=_list)
    add_output(listing, ("text", "json"))

    check = actions.add_parser("check", help="check that a page is self-contained and finished")
    check.set_defaults(action=_check)
    check.add_argument("file", metavar="FILE")
    add_output(check, ("text", "json"))

    published = actions.add_parser("published", help="record where a report was published")
    published.set_defaults(action=_published)
    published.add_argument("file", metavar="FILE")
    published.add_argument("--url", required=True, help="the Artifact's address")
    published.add_argument("--title", help="its title, to be used again")
    published.add_argument("--favicon", help="its favicon, to be used again")

    clean = actions.add_parser("clean", help="remove the temporary folder of `env --exchange ID`")
    clean.set_defaults(action=_clean)
    clean.add_argument("id", metavar="ID")


def run(arguments: argparse.Namespace) -> int:
    code: int = arguments.action(arguments)
    return code


def _list(arguments: argparse.Namespace) -> int:
    folder = data_folder(Machine.current().variables)
    reports = [(report, read_publication(report.path)) for report in list_reports(folder)]
    if arguments.format == "json":
        rows = [plain(report) | {"published": plain(published)} for report, published in reports]
        emit(json_document({"reports": rows}), arguments.output)
        return 0
    lines = ((report.path, report.project, published and published.url) for report, published in reports)
    emit("".join(printable("  ".join(filter(None, line))) + "\n" for line in lines), arguments.output)
    if not reports:
        note(f"No report is saved in {folder}. `cchealth env --format html` saves one.")
    return 0


def _check(arguments: argparse.Namespace) -> int:
    problems = check_page_file(arguments.file)
    if arguments.format == "json":
        text = json_document({"problems": plain(problems)})
    else:
        lines = [
            f"{arguments.file}:{problem.line}: {problem.check}: {problem.message}" for problem in problems
        ]
        text = "".join(printable(line) + "\n" for line in lines or [f"{arguments.file} passes."])
    emit(text, arguments.output)
    return int(bool(problems))


def _clean(arguments: argparse.Namespace) -> int:
    Exchange(Machine.current().home, arguments.id).remove()
    return 0


def _published(arguments: argparse.Namespace) -> int:
    record_publication(
        arguments.file,
        url=arguments.url,
        title=arguments.title,
        favicon=arguments.favicon,
        now=datetime.now(UTC),
    )
    emit(sidecar_path(arguments.file) + "\n", None)
    return 0
