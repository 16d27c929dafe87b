"""Which version of the client to follow: the one asked for, else the one in the newest transcript."""

from cchealth.api.client_name import unrecorded_note, version_asked
from cchealth.client.versions import NEWEST, nearest, version_in
from cchealth.environment.evidence.bundled import with_sent_bundled
from cchealth.environment.evidence.last_session import last_version, newest_transcripts, sent_listing
from cchealth.model.session import Launch
from cchealth.syntax.wording import named

_LISTINGS_TRIED = 5


def with_client(launch: Launch, given: str | None, *, transcripts: bool) -> Launch:
    paths = newest_transcripts(launch.machine.config) if transcripts else []
    if given is not None:
        version, chosen_by = version_asked(given), "--client"
    elif written := next(filter(None, (version_in(last_version(path)) for path in paths)), None):
        version, chosen_by = written, "the newest transcript"
    else:
        return launch._replace(client=NEWEST)
    launch = launch._replace(client=nearest(version), client_chosen_by=chosen_by, client_note="")
    if note := unrecorded_note(version):
        return _corrected(launch, version, note, paths[:_LISTINGS_TRIED])
    return launch


def _corrected(launch: Launch, version: str, note: str, paths: list[str]) -> Launch:
    for path in paths:
        written = last_version(path)
        sent = sent_listing(path, written) if version_in(written) == version else None
        if sent and (client := with_sent_bundled(launch, sent)):
            before, after = launch.client.listing.bundled_widths, client.listing.bundled_widths
            added, gone = [n for n in after if n not in before], [n for n in before if n not in after]
            changes = [f"with {named(added)}"] * bool(added) + [f"without {named(gone)}"] * bool(gone)
            note += f" Bundled skills are corrected from the listing that a transcript of {version} shows"
            note += f": {', and '.join(changes)}." if changes else "."
            return launch._replace(client=client, client_note=note)
    return launch._replace(client_note=f"{note} No transcript shows its bundled skills, which may differ.")
