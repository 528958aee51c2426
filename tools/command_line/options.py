"""Arguments and options that several commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from reader.storage.visit_files import drop_ended_visits

MAX_TOP = 100
_Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _without_ended_visits(_: click.Context, __: click.Parameter, folder: Path) -> Path:
    """Every command clears out visitors' expired trails, so that none waits for the next tap."""
    # This deletes files, so the folder must be a venue, and not just any that has a `visits` folder.
    if (folder / "venue.json").is_file():
        drop_ended_visits(folder)
    return folder


venue_argument = click.argument(
    "folder", metavar="VENUE", type=click.Path(path_type=Path), callback=_without_ended_visits
)
input_file = click.Path(exists=True, dir_okay=False, path_type=Path)
output_file = click.Path(dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
confirm_date_option = click.option(
    "--confirm-date", is_flag=True, help="Go on although today's date does not fit the venue's history."
)
top_option = click.option(
    "--top", type=click.IntRange(1, MAX_TOP), default=3, show_default=True, help="How many to recommend."
)
readers_option = click.option(
    "--readers", type=click.IntRange(0, 100), default=10, show_default=True, metavar="N",
    help="Visitors take this many readers in turn. With 0, each has one that remembers nothing.",
)  # fmt: skip
reader_option = click.option(
    "--reader", "reader_path", default="emulator", show_default=True, metavar="READER",
    help="emulator, auto (the reader that is plugged in), or a name that `tagtrail doctor` gives.",
)  # fmt: skip


def combined(*options: _Decorator) -> _Decorator:
    """Several options as one decorator. The help lists them in this order."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def echo_json(value: Any) -> None:
    click.echo(json.dumps(value))


class _CountOr(click.ParamType[int]):
    """A whole number, or a word that means no limit."""

    def __init__(self, word: str, least: int) -> None:
        self.name, self._word, self._range = f"N|{word}", word, click.IntRange(least, 100_000)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).lower() == self._word:
            return 0
        if not str(value).isdecimal():
            self.fail(f"{value!r} is neither a whole number nor {self._word!r}.", param, ctx)
        return self._range.convert(value, param, ctx)


counting_options = combined(
    click.option(
        "--window", type=_CountOr("all", 1), help="How many of a visitor's latest items a tap counts."
    ),
    click.option("--half-life", type=_CountOr("off", 1), help="Taps of a tag after which its counts halve."),
    click.option("--same-cluster/--any-cluster", default=None, help="Recommend inside the cluster only."),
)
"""The settings that shape any ranking's lists. Pass what they give to `chosen_settings`."""


def chosen_settings(given: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, as fields of Settings."""
    chosen = {name: value for name, value in given.items() if value is not None}
    return chosen | {name: None for name in ("window", "half_life") if chosen.get(name) == 0}
