"""A plan on the disk, and off it again."""

from datetime import UTC, datetime

from cchealth.changes.edit import EditError
from cchealth.changes.revisions import revert, revisions_of, write
from cchealth.environment.plan.build import ProvenPlan
from cchealth.environment.plan.components import withheld_skills
from cchealth.environment.plan.results import Undone
from cchealth.errors import UsageError
from cchealth.model.session import Machine
from cchealth.store.journal import Journal, JournalEntry


def apply_plan(proven: ProvenPlan) -> None:
    """All of it or, where a file can't be written, none. After a kill, `undo_last` takes back the part."""
    draft = proven.draft
    machine = draft.here.launch.machine
    try:
        revisions = tuple(revisions_of(draft.now.files))
    except EditError as error:
        raise UsageError(f"Nothing was changed: {error}. Run this again.") from error
    if not revisions:
        return
    journal = Journal(machine.variables)
    path = journal.add(JournalEntry(machine.now, revisions), withheld_skills(draft))
    try:
        write(revisions)
    except EditError as error:
        journal.free_spare_room(path)
        try:
            revert(revisions)
        except EditError:
            rest = "Every file is whole, and `cchealth tune --undo` takes back the part that was applied."
            raise UsageError(f"{error}. {rest}") from error
        journal.remove(path)
        raise UsageError(f"Nothing was changed: {error}.") from error


def undo_last(machine: Machine) -> Undone:
    journal = Journal(machine.variables)
    if not (entries := journal.entries()):
        raise UsageError(f"There is no applied plan to undo in {journal.folder}.")
    *earlier, path = entries
    entry = journal.read(path)
    journal.free_spare_room(path)
    try:
        result = revert(entry.revisions)
    except EditError as error:
        raise UsageError(f"{error}. Nothing is lost: mend that, and run --undo again.") from error
    conflicts = [f"In `{file}`, {why}, so that stays as it is." for file, why in result.conflicts.items()]
    kept = journal.set_aside(path) if conflicts else None
    journal.remove(path)
    when = datetime.fromtimestamp(entry.applied_at, UTC).isoformat(timespec="seconds")
    return Undone(when, tuple(result.restored), tuple(result.merged), tuple(conflicts), kept, len(earlier))
