"""The emulated venue: its tags, the visitors who tap them, and the sandbox that crowds walk in.

Taps go to the rehearsal's stored tags until a crowd is sent. From then on everything happens on a copy in
memory, until somebody leaves the sandbox. A venue without a folder is a sandbox for good.
"""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import StrEnum, auto
from typing import NamedTuple

from emulator.chips import Firmware
from emulator.crowd import Crowd, Visits, Wanderers
from emulator.field import touch
from emulator.ordinary_phone import read_as_phone
from emulator.sandbox.inside import Probe
from emulator.sandbox.map_data import distinct_titles
from emulator.sandbox.trails import Trails
from emulator.sandbox.unusable_tags import UNUSABLE_TAGS
from emulator.store import Tags, open_tags, tags_file
from reader.app.context import AppContext
from reader.app.screen import revisions
from reader.app.server import BadRequestError, Json
from reader.app.visitor import Visitor
from reader.core.ranking.evidence import NO_EVIDENCE
from reader.core.ranking.totals import Row, Totals
from reader.snapshot import Snapshot
from reader.storage.visit_files import drop_ended_visits
from reader.tap import Reader

_WALKS_DRAWN = 6
_BUSY_S = 1.0


class SandboxEvent(StrEnum):
    """What last happened to the tags as a whole. Every browser is told."""

    NONE = auto()
    ENTERED = auto()
    WIPED = auto()
    LEFT = auto()


class _Sandbox(NamedTuple):
    tags: Tags
    crowd: Crowd


class EmulatedVenue:
    def __init__(self, context: AppContext, visits: Visits | None = None) -> None:
        """`visits` invents the crowd's walks."""
        self.evidence = context.reader.snapshot.evidence if context.reader.snapshot else NO_EVIDENCE
        """What lists rest on besides the tags' counts. No tap here changes it."""
        self.context, self._visits = context, visits
        self._own_reader = context.reader
        self._titles = distinct_titles(context.venue.catalogue)
        self._sandbox: _Sandbox | None = None
        self._trails = Trails()
        self._store_stamp: int | None = None
        self._revision = self._changed_at = next(revisions)
        self._change = SandboxEvent.NONE
        self._ratings_problem: str | None = None
        self._visitors: dict[str, Visitor] = {}
        self.ended_at = 0
        """The revision at which every visit was last ended, if that has happened."""
        if context.folder is None:
            self._enter(Tags(context.venue), SandboxEvent.NONE)

    def visitor(self, secret: str) -> Visitor:
        """The visitor whose browser keeps this secret."""
        name = hashlib.sha256(secret.encode()).hexdigest()[:32]
        if name not in self._visitors:
            visitor = Visitor(self.context, name)
            if self.ended_at:
                visitor.end_visit()  # One that was saved before the app started, and has missed that.
            self._visitors.setdefault(name, visitor)
        return self._visitors[name]

    def end_idle_visits(self) -> None:
        """Also lets go of the visitors of whom nothing is left, and whose browsers have gone."""
        for name, visitor in list(self._visitors.items()):
            visitor.end_if_idle()
            if visitor.is_abandoned:
                del self._visitors[name]
        if self.context.folder:
            drop_ended_visits(self.context.folder)

    def tap(self, visitor: Visitor, item: str, pull_after: int | None = None) -> Json:
        """Gives the inside of the tag."""
        number = self.context.venue.catalogue.number(item)
        with visitor.all_or_nothing(), self._changing_tag(number) as tags:
            return self._tap(visitor, tags[number], pull_after)

    def tap_unusable(self, visitor: Visitor, kind: str) -> Json:
        with self.context.lock:
            return self._tap(visitor, self._unusable(kind), None)

    def read_with_ordinary_phone(self, *, item: str = "", unusable: str = "") -> Json:
        """Gives the inside of the tag, with the links that the phone found."""
        if not item:
            return self._read(self._unusable(unusable))
        number = self.context.venue.catalogue.number(item)
        with self._changing_tag(number) as tags:
            return self._read(tags[number])

    def look_inside(self, item: str) -> Json:
        """The tag as it is now. It is not touched."""
        with self.context.lock, self._open(write=False) as tags:
            firmware = tags.peek(self.context.venue.catalogue.number(item))
            return Probe(firmware).report(self.context.venue, self._titles)

    def send_crowd(self, count: int) -> list[list[int]]:
        """Gives a few of the walks, to be drawn."""
        with self.context.lock:
            sandbox = self._sandbox or self._enter(self._copy_stored(), SandboxEvent.ENTERED)
            walks = sandbox.crowd.send(count)
            for number in {number for walk in walks for number in walk}:
                self._trails.read(number, sandbox.tags[number])
            self._revision = next(revisions)
        return walks[:_WALKS_DRAWN]

    def wipe(self) -> None:
        """Begin a sandbox of freshly flashed tags."""
        with self.context.lock:
            self._end_visits()
            self._trails = Trails()
            self._enter(Tags(self.context.venue), SandboxEvent.WIPED)

    def leave_sandbox(self) -> None:
        with self.context.lock:
            if self.context.folder and self._sandbox:
                self._copy_stored()
                self._end_visits()
                self._sandbox, self.context.reader, self.context.in_sandbox = None, self._own_reader, False
                self._announce(SandboxEvent.LEFT)

    def totals(self) -> Totals:
        """What a staff round would find on the tags now."""
        with self.context.lock:
            self._follow_store()
            rows = ((number, Row(head)) for number, head in self._trails.heads.items())
            return Totals(len(self.context.venue.catalogue), rows)

    def overview(self, seen: int = 0) -> Json | None:
        """The trails and the crowd's hit rate. None if revision `seen` still holds, or the tags are busy."""
        if not self.context.lock.acquire(timeout=_BUSY_S):
            return None
        try:
            self._follow_store()
            if self._ratings_problem != (problem := self.context.ratings_problem):
                self._ratings_problem, self._revision = problem, next(revisions)
            crowd = self._sandbox and self._sandbox.crowd
            return None if seen == self._revision else {
                "revision": self._revision,
                "sandbox": self._sandbox is not None,
                "change": self._change,
                "changed_at": self._changed_at,
                "ended_at": self.ended_at,
                "ratings_problem": problem,
                "busiest": self._trails.busiest_item(),
                "steps": self._trails.busiest_steps(),
                "visitors": crowd.visitors if crowd else 0,
                "curve": crowd.curve() if crowd else [],
            }  # fmt: skip
        finally:
            self.context.lock.release()

    def _tap(self, visitor: Visitor, firmware: Firmware, pull_after: int | None) -> Json:
        probe = Probe(firmware)
        tag = touch(firmware, pull_after=pull_after, trace=probe.trace)
        commands_to_identify = len(probe.trace)
        tap = visitor.tap(tag)
        was_known = tap is not None and len(probe.trace) == commands_to_identify
        return probe.report(self.context.venue, self._titles, tap) | {"was_known": was_known}

    def _read(self, firmware: Firmware) -> Json:
        probe = Probe(firmware)
        found = read_as_phone(firmware, probe.trace)
        return probe.report(self.context.venue, self._titles) | {"links": found.links, "texts": found.texts}

    def _unusable(self, kind: str) -> Firmware:
        if kind not in UNUSABLE_TAGS:
            raise BadRequestError(f"An unusable tag is one of {', '.join(UNUSABLE_TAGS)}.")
        return UNUSABLE_TAGS[kind](self.context.venue)

    @contextmanager
    def _changing_tag(self, number: int) -> Iterator[Tags]:
        """As the block ends, that item's tag is stored and its trails are read again."""
        with self.context.lock:
            trails_are_current = self._store_stamp == self._stamp()
            with self._open(write=True) as tags:
                yield tags
            self._trails.read(number, tags[number])
            self._revision = next(revisions)
            if trails_are_current:
                self._store_stamp = self._stamp()

    def _open(self, *, write: bool) -> AbstractContextManager[Tags]:
        if self._sandbox:
            return nullcontext(self._sandbox.tags)
        assert self.context.folder
        return open_tags(self.context.folder, self.context.venue, write=write)

    def _enter(self, tags: Tags, change: SandboxEvent) -> _Sandbox:
        self._visits = self._visits or Wanderers(self.context.venue.catalogue).visits
        # The crowd and the visitors share one reader's snapshot, which is dropped with the sandbox.
        venue, folder = self.context.venue, self.context.folder if change is SandboxEvent.ENTERED else None
        snapshot = Snapshot(venue, folder, emulated=True, save=False)
        snapshot.evidence = self.evidence
        self._sandbox = _Sandbox(
            tags, Crowd(tags, self._visits, self._trails.unreadable, snapshot.totals, self.evidence)
        )
        self.context.reader, self.context.in_sandbox = Reader(venue, snapshot=snapshot), True
        self._announce(change)
        return self._sandbox

    def _announce(self, change: SandboxEvent) -> None:
        self._change = change
        self._revision = self._changed_at = next(revisions)

    def _end_visits(self) -> None:
        # A history holds counts read from tags, and would carry a crowd's onto the tags that replace them.
        for visitor in list(self._visitors.values()):
            visitor.end_visit()
        self.ended_at = next(revisions)

    def _stamp(self) -> int | None:
        """Changes when any process saves the stored tags."""
        path = self.context.folder and tags_file(self.context.folder)
        return path.stat().st_mtime_ns if path and path.exists() else None

    def _follow_store(self) -> None:
        if not self._sandbox and self._store_stamp != self._stamp():
            self._copy_stored()

    def _copy_stored(self) -> Tags:
        """The stored tags, in memory and with no way back to the store. The trails become theirs."""
        folder, venue = self.context.folder, self.context.venue
        copies, trails, stamp = Tags(venue), Trails(), self._stamp()
        if folder and stamp is not None:
            with open_tags(folder, venue, write=False) as stored:
                copies.update({number: stored[number] for number in stored.in_use()})
        for number, firmware in copies.items():
            trails.read(number, firmware)
        self._trails, self._store_stamp, self._revision = trails, stamp, next(revisions)
        return copies
