"""A round on the command line: a line for each tag, and a summary."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

from tagformat.text import printable
from tools.command_line import options
from tools.staff.progress import (
    Control,
    Event,
    RequestError,
    Served,
    Summary,
    TagOutcome,
    Waiting,
    name_of,
)

_LISTED = 12


class Terminal:
    def __init__(self, as_json: bool) -> None:
        """With `as_json` the running lines go to standard error."""
        self._as_json, self._has_waited = as_json, False

    def say(self, text: str) -> None:
        click.echo(printable(text), err=self._as_json)

    @contextmanager
    def control(self, reader: str, count: int | None, confirm_date: bool) -> Iterator[Control]:
        try:
            yield Control(reader, self._show, count=count, confirm_date=confirm_date)
        except RequestError as error:
            raise click.UsageError(str(error)) from error

    def _show(self, event: Event) -> None:
        if isinstance(event, Waiting) and not self._has_waited:
            self._has_waited = True
            self.say("Ctrl-C stops.")
        if not isinstance(event, Served):
            self.say(event.text if isinstance(event, Waiting) else event)
        # A rehearsal waits for no tag and goes through all at once, so only what needs attention gets a line.
        elif self._has_waited or event.total == 1 or event.needs_attention:
            item = f"{name_of(event.item)}, " if event.item else ""
            tag = f"{item}{event.chip.name} {event.uid}"
            self.say(f"[{event.done:,}/{event.total:,}] {tag}: {event.outcome}. {event.note}".strip())

    def report(
        self,
        summary: Summary,
        lists: Mapping[str, list[int]],
        advice: Mapping[str, str] | None = None,
        **more: Any,
    ) -> None:
        """`lists` names items, `advice` follows a list that is not empty, and `more` goes into the JSON."""
        catalogue, tally = summary.venue.catalogue, Counter(served.outcome for served in summary.served)
        named = {name: [catalogue.item(number).id for number in found] for name, found in lists.items()}
        if self._as_json:
            tags = [
                {"item": item and item.id, "uid": uid, "chip": chip.name, "outcome": outcome, "note": note}
                for uid, chip, outcome, item, note, *_ in summary.served
            ]
            return options.echo_json(
                {"emulated": summary.place.is_rehearsal, "outcomes": tally, **named, **more, "tags": tags}
            )
        if tally:
            kind = "Emulated tags" if summary.place.is_rehearsal else "Tags"
            self.say(f"{kind}: {', '.join(f'{count:,} {outcome}' for outcome, count in tally.items())}.")
        for name, ids in named.items():
            if ids:
                rest = f" and {len(ids) - _LISTED:,} more, which --json lists" if len(ids) > _LISTED else ""
                listed = f"{name.capitalize()} ({len(ids):,}): {', '.join(ids[:_LISTED])}{rest}."
                self.say(f"{listed} {(advice or {}).get(name, '')}".strip())

    def advise_new_packs(self, summary: Summary) -> None:
        """Readers go by their pack's list of the venue's tags."""
        if self._has_waited and {TagOutcome.FLASHED, TagOutcome.RESTORED} & {
            each.outcome for each in summary.served
        }:
            self.say("If you lend readers, refresh them with `tagtrail pack` and `tagtrail join`.")

    def exit_if_unfinished(self, summary: Summary) -> None:
        if summary.unfinished:
            if self._has_waited:
                self.say("Repeat the command to go on.")
            raise click.exceptions.Exit(1)
