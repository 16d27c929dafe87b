"""Everything that the report is judged from, gathered once."""

import os
from collections.abc import Callable, Iterator
from typing import TypeVar

from cchealth.analysis.context import Context, RuleOptions
from cchealth.environment.evidence.context import ContextUsage, NoContext
from cchealth.environment.evidence.instructions_log import InstructionsLog
from cchealth.environment.evidence.paste_fit import fit_of, full_path
from cchealth.environment.evidence.transcripts import Transcripts, read_transcripts
from cchealth.environment.report import AREA_TITLES
from cchealth.environment.tokens import Basis, Tokens
from cchealth.environment.usage import Usage
from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.display import with_familiar_paths
from cchealth.loader.memory import project_data_folder
from cchealth.loader.models import BY_TRANSCRIPT
from cchealth.loader.reader import Reader
from cchealth.loader.session import load_session
from cchealth.loader.tokens import estimate_tokens
from cchealth.model.session import Launch, Session
from cchealth.model.skips import Cause, failure
from cchealth.syntax.wording import counted, named

Result = TypeVar("Result")
Empty = TypeVar("Empty")


class Facts:
    def __init__(
        self,
        launch: Launch,
        *,
        transcripts: bool,
        context: ContextUsage | NoContext | None = None,
        log: InstructionsLog | None = None,
        files: Disk | None = None,
    ) -> None:
        machine = launch.machine
        own_folder = project_data_folder(machine, launch.project, launch.client)
        read = read_transcripts(machine.config, own_folder) if transcripts else Transcripts()
        self.measured = context if isinstance(context, ContextUsage) else None
        self.log = log if log and log.paths else None
        shown = self.measured and self.measured.model
        launch = launch._replace(last_model=shown or (read.newest.model if read.newest else None))
        self.reader = Reader(files or Disk(), launch.client)
        session = load_session(self.reader, launch)
        if shown and session.model.chosen_by == BY_TRANSCRIPT:
            session = session._replace(model=session.model._replace(chosen_by="/context"))
        fit = fit_of(self.measured, session) if self.measured else None
        self.measured = fit.usage if fit else None
        self.unmeasured = fit.estimated if fit else frozenset()
        """The categories of `/context` that were cut off, or don't fit this home."""
        self.session = session = _with_shown_window(session, self.measured)
        self.client = session.client
        self.found = session.inventory
        self.failed: set[str] = set()
        self.usage = Usage(session.state, read)
        self.notes = [*filter(None, [launch.client_note]), *self._state_notes(), *_transcript_notes(read)]
        self.notes += fit.warnings if fit else ()
        self.notes += filter(None, (getattr(context, "note", None), log and log.note))

    def guarded(self, work: Callable[[], Result], instead: Empty, *parts: str) -> Result | Empty:
        """A bug in one part leaves a note, and the rest of the report. `parts` are area ids, or a name."""
        try:
            return work()
        except UsageError:
            raise
        except Exception as error:
            titles = [AREA_TITLES.get(part, part) for part in parts]
            bug = failure("", f"The report's work on {named(titles)}", error)
            self.notes.append(f"{bug.reason} {bug.cure}")
            self.failed.update(parts)
            return instead

    def estimate(self, text: str) -> int:
        return estimate_tokens(text, self.session.model.characters_per_token)

    def rule_context(self) -> Context:
        return Context(self.reader, self.found, RuleOptions(), variables=self.session.settings.variables)

    def with_familiar_paths(self, text: str) -> str:
        return with_familiar_paths(text, self.session.launch.project, self.session.launch.machine.home)

    def file_tokens(self, path: str, text: str) -> Tokens:
        """Of an instruction file."""
        for item in self.measured.memory_files if self.measured else ():
            if full_path(item.name, self.session) == path and item.tokens is not None:
                return Tokens(item.tokens, Basis.MEASURED)
        return Tokens(self.estimate(text))

    def _state_notes(self) -> Iterator[str]:
        machine = self.session.launch.machine
        if not self.reader.files.is_folder(machine.config):
            yield f"There is no folder `{machine.config}`, so nothing of your own was found."
        for skip in self.found.other_skips:
            if skip.kind == "state":
                yield f"`{os.path.basename(skip.path)}` was not used. {skip.reason}"
        for plugin in self.found.plugins:
            if plugin.skip and plugin.skip.cause is Cause.NOT_A_COMPONENT:
                yield f"`{plugin.name}` adds nothing. {plugin.skip.reason} {plugin.skip.cure}"


def _with_shown_window(session: Session, measured: ContextUsage | None) -> Session:
    if measured and measured.window and measured.model == session.model.id and not session.launch.window_size:
        return session._replace(model=session.model._replace(usable_window=measured.window))
    return session


def _transcript_notes(read: Transcripts) -> Iterator[str]:
    if read.unreadable_lines:
        yield f"Passed over {counted(read.unreadable_lines, 'cut-off or broken transcript line')}."
    if read.unreadable_files:
        yield f"Passed over {counted(read.unreadable_files, 'unreadable transcript')}."
