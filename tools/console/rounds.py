"""Runs a job at the reader, and tells the page of each tag."""

from collections import Counter, deque
from dataclasses import replace
from enum import StrEnum, auto
from threading import Event as Signal

import msgspec

from reader.app.server import BadRequestError, Json
from reader.storage.place import Place
from reader.venue import Venue
from tagformat.chips import chip_named
from tagformat.messages import Message
from tools.console.dates import asking_about_date
from tools.console.tasks import Task
from tools.console.workspace import Workspace, item_card
from tools.history.opening import reading
from tools.staff.backing_up import BackupRequest, back_up
from tools.staff.flashing import FlashRequest, flash, waiting_items
from tools.staff.progress import Control, Event, Served, Summary, TagOutcome, Waiting
from tools.staff.recovery import is_recovering
from tools.staff.rekeying import rekey
from tools.staff.restoring import RestoreRequest, restore
from tools.tables.catalogue import read_catalogue
from tools.tables.options import TableOptions
from tools.tables.remembering import options_after

_MOST_LOGGED = 30
_TOUCH_WAIT_S = 0.05


class JobName(StrEnum):
    WRITE = auto()
    CHECK = auto()
    REPLACE = auto()
    MEND = auto()
    REKEY = auto()
    STAFF_TAG = auto()
    RECOVER = auto()


class Asked(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A job, with the options of its command."""

    job: JobName
    item: str | None = None
    chip: str | None = None
    force: bool = False
    loan_tag: str | None = None
    open: bool = False
    restart: bool = False
    go_on: bool = False
    finish: bool = False
    spreadsheet: str | None = None
    """For a recovery: the name under which today's catalogue was uploaded."""


class RunningJob:
    def __init__(self, workspace: Workspace, asked: Asked) -> None:
        self._folder, self._reader, self._asked = workspace.folder, workspace.reader, asked
        self._spreadsheet = workspace.recovery_files.path(asked.spreadsheet) if asked.spreadsheet else None
        self._chip = chip_named(asked.chip) if asked.chip else None
        self._log: deque[Json] = deque(maxlen=_MOST_LOGGED)
        self._outcomes, self._turns = Counter[str](), 0
        self._touched, self._all_the_rest = Signal(), False

    def touch(self, *, all_the_rest: bool) -> None:
        """In a rehearsal, this stands for holding a tag to the reader."""
        self._all_the_rest = all_the_rest
        self._touched.set()

    def run(self, task: Task) -> None:
        task.show(asked=msgspec.to_builtins(self._asked), log=[], outcomes={})
        control = Control(self._reader, lambda event: self._show(task, event), task.stop)
        summary = asking_about_date(
            task, lambda is_right: self._do(task, replace(control, confirm_date=is_right))
        )
        task.show(left=len(summary.left), next=None)

    def _do(self, task: Task, control: Control) -> Summary:
        folder, asked = self._folder, self._asked
        if asked.job is JobName.CHECK:
            items = [asked.item] if asked.item else []
            checking = BackupRequest(items, restart=asked.restart, go_on=asked.go_on, finish=asked.finish)
            return back_up(folder, checking, control).summary
        if asked.job is JobName.RECOVER:
            return self._recover(task, control)
        if asked.job is JobName.REKEY:
            return rekey(folder, control, again=asked.restart, finish=asked.finish).summary
        is_new_tag = asked.job is JobName.REPLACE
        if asked.job in (JobName.REPLACE, JobName.MEND):
            venue = Venue.load(folder)
            with reading(Place.of_reader(folder, control.reader), venue) as history:
                known = history.counts_at(history.life(venue.catalogue.active_number(asked.item or "")).now)
            # A loan tag is only ever taken by `flash`. “Mend” can then give it the counts.
            if known and not asked.loan_tag:
                mending = RestoreRequest(
                    None, asked.item, replace=is_new_tag, chip=self._chip, force=asked.force, open=asked.open
                )
                return restore(folder, mending, control).summary
        request = FlashRequest(
            asked.item,
            self._chip,
            replace=is_new_tag,
            staff_tag=asked.job is JobName.STAFF_TAG,
            force=asked.force,
            loan_tag=asked.loan_tag,
            open=asked.open,
        )
        if control.is_rehearsal and asked.job is JobName.WRITE and not asked.item:
            return self._rehearse_writing(task, request, control)
        return flash(folder, request, control)

    def _recover(self, task: Task, control: Control) -> Summary:
        folder, listed = self._folder, []
        if control.is_rehearsal or not is_recovering(folder):
            raise BadRequestError("No recovery of these tags is under way.")
        if self._spreadsheet:
            listed = read_catalogue(
                self._spreadsheet, options_after(Venue.load(folder).table, TableOptions())
            )
        result = restore(folder, RestoreRequest(listed=listed, finish=self._asked.finish), control)
        task.show(recovering=result.recovering, unheard=[item.name for item in result.unheard[:_MOST_LOGGED]])
        return result.summary

    def _rehearse_writing(self, task: Task, request: FlashRequest, control: Control) -> Summary:
        """Emulated tags would all be done at once, which is no rehearsal. So each waits for a button."""
        venue = Venue.load(self._folder)
        with reading(place := Place(self._folder, is_rehearsal=True), venue) as history:
            numbers = waiting_items(venue, history.register)
        total, items = len(venue.catalogue.active), venue.catalogue.items
        waiting = {items[number].id: number for number in numbers}

        def report(event: Event) -> None:
            if not isinstance(event, Served) or not event.item or event.item.id not in waiting:
                return
            del waiting[event.item.id]
            # An emulated tag is given its item as it is first fetched, so the round finds nothing to write.
            if event.outcome is TagOutcome.UNCHANGED:
                event = event._replace(outcome=TagOutcome.FLASHED, note=Message(""))
            control.report(event._replace(done=total - len(waiting), total=total))

        all_at_once = False
        while waiting and not all_at_once:
            item = items[next(iter(waiting.values()))]
            control.report(Waiting(item, Message(""), total - len(waiting), total))
            while not task.stop.is_set() and not self._touched.wait(_TOUCH_WAIT_S):
                pass
            self._touched.clear()
            if task.stop.is_set():
                break
            # Read once, since the button can also be pressed while this tag is being written.
            if all_at_once := self._all_the_rest:
                task.show(next=None)
            which = None if all_at_once else item.id
            flash(self._folder, request._replace(item=which), replace(control, report=report))
        return Summary(venue, place, [], [*waiting.values()], bool(waiting))

    def _show(self, task: Task, event: Event) -> None:
        if isinstance(event, Waiting):
            waiting = {"item": event.item and item_card(event.item), "text": event.text}
            task.show(next=waiting, done=event.done, total=event.total)
        elif isinstance(event, Served):
            if (self._asked.force or self._asked.open) and event.outcome is not TagOutcome.CUT:
                # Staff agreed to overwrite one tag, or to leave one without a password, and not a whole roll.
                task.stop.set()
            self._turns += 1
            self._outcomes[event.outcome] += 1
            entry = {
                "turn": self._turns,
                "item": event.item and item_card(event.item),
                "uid": event.uid,
                "chip": event.chip.name,
                "outcome": event.outcome,
                "note": event.note,
                "failed": event.needs_attention,
                "steps": [remedy.step.name for remedy in event.note.remedies],
            }
            self._log.appendleft(entry)
            tally = dict(self._outcomes)
            task.show(log=list(self._log), outcomes=tally, done=event.done, total=event.total, notice="")
        else:
            task.show(notice=event)
