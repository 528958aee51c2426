"""The emulated venue: its tags, the phones that tap them, and the sandbox that crowds walk in.

Taps go to the venue's stored tags until a crowd is sent. From then on everything happens on a copy in
memory, until somebody leaves the sandbox. A venue without a folder is a sandbox for good.
"""

import hashlib
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from emulator.app.guide import Guide, Json
from emulator.app.inside import Probe
from emulator.app.phone import Phone, revisions
from emulator.app.strays import STRAYS
from emulator.app.trails import Trails
from emulator.chips import Firmware
from emulator.crowd import Crowd, Visits, Wanderers
from emulator.field import touch
from emulator.store import Tags, open_tags
from reader.screens.floor_plan import draw_plan
from reader.storage.folder import STORE_FILE

_MOST_PHONES = 1000
_WALKS_DRAWN = 6


class _Sandbox(NamedTuple):
    tags: Tags
    crowd: Crowd


class Floor:
    def __init__(self, guide: Guide, folder: Path | None, visits: Visits | None = None) -> None:
        self.guide, self._folder = guide, folder
        self._visits = visits or Wanderers(guide.venue.catalogue).visits
        self._phones: dict[str, Phone] = {}
        self._sandbox: _Sandbox | None = None
        self._trails = Trails()
        self._store_stamp: int | None = None
        self._revision = next(revisions)
        if folder is None:
            self.wipe()

    def phone(self, browser: str) -> Phone:
        """The phone of the browser that goes by this secret."""
        if phone := self._phones.get(browser):
            return phone
        with self.guide.lock:
            recent = [pair for pair in self._phones.items() if not pair[1].is_idle]
            self._phones = dict(recent[-_MOST_PHONES:])
            owner = f"visitor-{hashlib.sha256(browser.encode()).hexdigest()[:32]}"
            return self._phones.setdefault(browser, Phone(self.guide, owner))

    def describe(self) -> Json:
        catalogue = self.guide.venue.catalogue
        plan = draw_plan(catalogue)
        items = [(catalogue.items[number], spot) for number, spot in sorted(plan.spots.items())]
        return self.guide.describe() | {
            "mode": "demo" if self._folder is None else "emulator",
            "width": plan.width,
            "height": plan.height,
            "rooms": [room._asdict() for room in plan.rooms],
            "items": [[item.id, item.name, item.cluster, round(x, 7), round(y, 7)] for item, (x, y) in items],
        }

    def tap(self, phone: Phone, item: str, pull_after: int | None) -> None:
        number = self.guide.venue.catalogue.number(item)
        if not phone.nfc_is_on:
            return
        with self.guide.lock:
            drawn = self._store_stamp == self._stamp()
            with phone.undone_on_error(), self._open() as tags:
                self._tap(phone, tags[number], pull_after)
            self._trails.read(number, tags[number])
            self._revision = next(revisions)
            if drawn:
                self._store_stamp = self._stamp()

    def tap_stray(self, phone: Phone, kind: str) -> None:
        if kind not in STRAYS:
            raise ValueError(f"a stray tag is one of {', '.join(STRAYS)}")
        if phone.nfc_is_on:
            with self.guide.lock:
                self._tap(phone, STRAYS[kind](self.guide.venue), None)

    def send_crowd(self, count: int) -> list[list[str]]:
        """Gives a few of the walks, to be drawn."""
        with self.guide.lock:
            sandbox = self._sandbox or self._enter(self._copy_stored())
            walks = sandbox.crowd.send(count)
            for number in {number for walk in walks for number in walk}:
                self._trails.read(number, sandbox.tags[number])
            self._revision = next(revisions)
        items = self.guide.venue.catalogue.items
        return [[items[number].id for number in walk] for walk in walks[:_WALKS_DRAWN]]

    def wipe(self) -> None:
        """Begin a sandbox of freshly flashed tags."""
        with self.guide.lock:
            self._trails = Trails()
            self._enter(Tags(self.guide.venue))
            self._end_visits()

    def leave_sandbox(self) -> None:
        with self.guide.lock:
            if self._folder and self._sandbox:
                self._copy_stored()
                self._sandbox = None
                self._end_visits()

    def picture(self, after: int = 0) -> Json | None:
        """The trails and the crowd's hit rate, or None if they have not changed since that revision."""
        with self.guide.lock:
            if not self._sandbox and self._store_stamp != self._stamp():
                self._copy_stored()
            if after == self._revision:
                return None
            item, crowd = self.guide.venue.catalogue.item, self._sandbox and self._sandbox.crowd
            visits = self._trails.visits
            return {
                "revision": self._revision,
                "sandbox": self._sandbox is not None,
                "busiest": item(max(visits, key=visits.__getitem__)).id if visits else None,
                "steps": [[item(a).id, item(b).id, visitors] for visitors, a, b in self._trails.busiest()],
                "visitors": crowd.visitors if crowd else 0,
                "curve": crowd.curve() if crowd else [],
            }

    def _tap(self, phone: Phone, firmware: Firmware, pull_after: int | None) -> None:
        probe = Probe(firmware)
        tap = phone.tap(touch(firmware, pull_after=pull_after, trace=probe.trace))
        phone.show_inside(probe.report(self.guide, tap))

    def _open(self) -> AbstractContextManager[Tags]:
        if self._sandbox:
            return nullcontext(self._sandbox.tags)
        assert self._folder
        return open_tags(self._folder, self.guide.venue)

    def _enter(self, tags: Tags) -> _Sandbox:
        self._sandbox = _Sandbox(tags, Crowd(tags, self._visits, self._trails.unreadable))
        self._revision = next(revisions)
        return self._sandbox

    def _end_visits(self) -> None:
        # A history holds counts read from tags, and would carry a crowd's onto the tags that replace them.
        for phone in self._phones.values():
            phone.new_visit()

    def _stamp(self) -> int | None:
        """Changes when any process saves the stored tags."""
        path = self._folder and self._folder / STORE_FILE
        return path.stat().st_mtime_ns if path and path.exists() else None

    def _copy_stored(self) -> Tags:
        """The stored tags, in memory and with no way back to the store. The trails become theirs."""
        copies, trails, stamp = Tags(self.guide.venue), Trails(), self._stamp()
        if self._folder and stamp is not None:
            with open_tags(self._folder, self.guide.venue, write=False) as stored:
                copies.update({number: stored[number] for number in stored.in_use()})
        for number, firmware in copies.items():
            trails.read(number, firmware)
        self._trails, self._store_stamp, self._revision = trails, stamp, next(revisions)
        return copies
