"""The page “Tags”: which need attention, and the rounds at the reader."""

from collections import Counter, deque
from dataclasses import replace
from enum import StrEnum, auto
from threading import Event as Signal

import msgspec
from flask import Flask, Response

from reader.app.server import Json, request_body
from reader.storage.place import Place
from reader.venue import Venue
from tagformat.chips import chip_named
from tagformat.messages import Message, Step
from tools.console.tasks import Area, Task
from tools.console.workspace import Workspace, item_card
from tools.doctor import diagnose
from tools.history.backups import encode_backup
from tools.history.conditions import LIST_ADVICE, lists_of
from tools.history.dates import as_datetime
from tools.history.history import VenueHistory
from tools.history.opening import reading
from tools.staff.backing_up import BackupRequest, back_up
from tools.staff.flashing import FlashRequest, flash, waiting_items
from tools.staff.progress import Control, Event, Outcome, Served, Summary, Waiting
from tools.staff.rekeying import rekey
from tools.staff.restoring import RestoreRequest, restore

_REMEDIES = {
    Step.FORCE: "force",
    Step.OVERWRITE_LOAN_TAG: "loan-tag",
    Step.USE_CHIP: "chip",
    Step.GO_WITHOUT_PASSWORD: "open",
    Step.NAME_ITEM: "name-item",
    Step.REPLACE: "replace",
}
_MOST_LISTED = 200
_MOST_LOGGED = 30
_TOUCH_WAIT_S = 0.05


class Job(StrEnum):
    WRITE = auto()
    CHECK = auto()
    REPLACE = auto()
    MEND = auto()
    REKEY = auto()
    STAFF_TAG = auto()


class Asked(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A job, with the options of its command."""

    job: Job
    item: str | None = None
    chip: str | None = None
    force: bool = False
    loan_tag: str | None = None
    open: bool = False
    restart: bool = False
    finish: bool = False


class _Touch(msgspec.Struct):
    all_the_rest: bool = False


class _Round:
    """Runs one job, and tells the page of each tag."""

    def __init__(self, workspace: Workspace, asked: Asked) -> None:
        self._folder, self._reader, self._asked = workspace.folder, workspace.reader, asked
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
        summary = self._do(task, control)
        task.show(left=len(summary.left), next=None)

    def _do(self, task: Task, control: Control) -> Summary:
        folder, asked = self._folder, self._asked
        if asked.job is Job.CHECK:
            return back_up(folder, BackupRequest(restart=asked.restart), control).summary
        if asked.job is Job.REKEY:
            return rekey(folder, control, again=asked.restart, finish=asked.finish).summary
        is_new_tag = asked.job is Job.REPLACE
        if asked.job in (Job.REPLACE, Job.MEND):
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
            staff_tag=asked.job is Job.STAFF_TAG,
            force=asked.force,
            loan_tag=asked.loan_tag,
            open=asked.open,
        )
        if control.is_rehearsal and asked.job is Job.WRITE and not asked.item:
            return self._rehearse_writing(task, request, control)
        return flash(folder, request, control)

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
            if event.outcome is Outcome.UNCHANGED:
                event = event._replace(outcome=Outcome.FLASHED, note=Message(""))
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
            if (self._asked.force or self._asked.open) and event.outcome is not Outcome.CUT:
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
                "remedy": next(
                    (_REMEDIES[each.step] for each in event.note.remedies if each.step in _REMEDIES), None
                ),
            }
            self._log.appendleft(entry)
            tally = dict(self._outcomes)
            task.show(log=list(self._log), outcomes=tally, done=event.done, total=event.total, notice="")
        else:
            task.show(notice=event)


def add_routes(app: Flask, workspace: Workspace) -> None:
    latest: _Round | None = None

    @app.get("/api/tags")
    def tag_status() -> Json:
        with reading(Place(workspace.folder, workspace.rehearsal), workspace.venue) as history:
            return _status(history)

    @app.post("/api/tags/start")
    def start_round() -> Json:
        nonlocal latest
        asked = request_body(Asked)
        started = workspace.tasks.start(Area.TAGS, asked.job, (new := _Round(workspace, asked)).run)
        latest = new
        workspace.tasks.forget_made_files()
        return started

    @app.post("/api/tags/touch")
    def touch() -> Json:
        if latest:
            latest.touch(all_the_rest=request_body(_Touch).all_the_rest)
        return {}

    @app.get("/api/tags/backup")
    def latest_backup() -> Response:
        with reading(place := Place(workspace.folder, workspace.rehearsal), workspace.venue) as history:
            return Response(encode_backup(place, history), mimetype="application/octet-stream")

    @app.get("/api/reader")
    def check_reader() -> Json:
        found = diagnose()
        return {
            "readers": [reader.name for reader in found.readers],
            "problems": [problem._asdict() for problem in found.problems],
            "notes": found.notes,
        }


def _status(history: VenueHistory) -> Json:
    waiting, last_round = waiting_items(history.venue, history.register), history.round
    untagged = sum(number not in history.register.tags for number in waiting)
    items = history.venue.catalogue.items
    return {
        "untagged": untagged,
        "outdated": len(waiting) - untagged,
        "checked": last_round and last_round.ended and as_datetime(last_round.ended).isoformat(),
        "findings": [
            {
                "kind": kind,
                "count": len(numbers),
                "items": [item_card(items[number]) for number in numbers[:_MOST_LISTED]],
                "advice": LIST_ADVICE[kind],
            }
            for kind, numbers in lists_of(history).items()
            if numbers
        ],
    }
