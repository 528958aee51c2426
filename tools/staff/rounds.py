"""A round as the person at the reader sees it: a line for each tag, a running count, and a summary."""

from collections import Counter
from typing import Any

import click

from tagformat.chips import Chip
from tagformat.text import printable
from tools import options
from tools.staff.bench import Event, Job

_LISTED = 12
# The emulator goes through every tag at once, so only what needs attention gets a line.
_ROUTINE = {"read", "unchanged", "flashed", "restored", "updated", "rekeyed", "open"}


class Round:
    def __init__(self, as_json: bool, count: int | None = None) -> None:
        """With `as_json` the running lines go to standard error. `count` ends it after so many tags."""
        self._as_json, self._count = as_json, count
        self._events: list[Event] = []
        self._job: Job | None = None
        self._stopped_as_asked = False

    def say(self, text: str) -> None:
        if text:
            click.echo(printable(text), err=self._as_json)

    def skip(self, job: Job) -> None:
        self._job, self._stopped_as_asked = job, True

    def run(self, job: Job, chip: Chip | None = None) -> None:
        """Ctrl-C at a real reader ends the round in good order."""
        self._job, bench, at_start = job, job.bench, job.left
        try:
            for event in bench.walk(job, chip):
                self._events.append(event)
                word, number, note = event.outcome
                if not bench.emulated or job.total == 1 or word not in _ROUTINE:
                    item = "" if number is None else f"{bench.name(number)}, "
                    place = f"[{job.total - job.left:,}/{job.total:,}]"
                    self.say(f"{place} {item}{event.chip.name} {event.uid}: {word}. {note}".strip())
                if at_start - job.left == self._count:
                    self._stopped_as_asked = True
                    return
        except KeyboardInterrupt:
            if bench.emulated:
                raise

    def report(self, lists: dict[str, list[int]], **more: Any) -> None:
        """`lists` names items, and `more` goes into the JSON as it is."""
        assert self._job
        catalogue = self._job.bench.venue.catalogue
        named = {name: [catalogue.item(number).id for number in found] for name, found in lists.items()}
        tally = Counter(event.outcome.word for event in self._events)
        if self._as_json:
            tags = [
                {"item": None if number is None else catalogue.item(number).id, "uid": uid, "chip": chip.name,
                 "outcome": word, "note": note}
                for uid, chip, (word, number, note) in self._events
            ]  # fmt: skip
            emulated = self._job.bench.emulated
            return options.echo_json({"emulated": emulated, "outcomes": tally, **named, **more, "tags": tags})
        if tally:
            kind = "Emulated tags" if self._job.bench.emulated else "Tags"
            self.say(f"{kind}: {', '.join(f'{count:,} {word}' for word, count in tally.items())}.")
        for name, ids in named.items():
            if ids:
                rest = f" and {len(ids) - _LISTED:,} more, which --json lists" if len(ids) > _LISTED else ""
                self.say(f"{name.capitalize()} ({len(ids):,}): {', '.join(ids[:_LISTED])}{rest}.")

    def exit_if_unfinished(self) -> None:
        if self._job and self._job.left and not self._stopped_as_asked:
            self.say("" if self._job.bench.emulated else "Repeat the command to go on.")
            raise click.exceptions.Exit(1)
