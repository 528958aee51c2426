"""The round of `restore`: counts from a backup onto tags that have lost theirs, or never had any."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from reader.core.catalogue import Item
from reader.folder import load_master
from reader.storage.place import Place
from tagformat.chips import Chip
from tools.history.backups import Backup, history_of
from tools.history.dates import in_words, local_day
from tools.history.taking_in import for_venue
from tools.staff.assigning import AssigningOptions
from tools.staff.progress import Control, RequestError, Summary
from tools.staff.recovery import Recover, end_recovery, is_recovering, recover_folder
from tools.staff.restore_job import Restore
from tools.staff.rounds import check_new_chip, open_venue_tags, run, skip


class RestoreRequest(NamedTuple):
    """The options of `tagtrail restore`. To replace a tag, give the item and `replace`."""

    backup: Backup | None = None
    """None takes the latest that the folder knows, from rounds and from readers."""
    item: str | None = None
    replace: bool = False
    chip: Chip | None = None
    forward: bool = False
    force: bool = False
    open: bool = False
    key: Path | None = None
    listed: Sequence[Item] = ()
    """Today's spreadsheet, for the round that follows `key`."""
    finish: bool = False


class RestoreResult(NamedTuple):
    summary: Summary
    recovering: bool
    """The folder was made from a backup, and has yet to hear from every real tag."""
    unheard: list[Item]
    """Listed items that are newer than the backup, and whose tags have not been seen."""


def restore(folder: Path, request: RestoreRequest, control: Control) -> RestoreResult:
    backup, listed = request.backup, request.listed
    if request.replace and request.item is None:
        raise RequestError("Name the ITEM whose tag to --replace.")
    check_new_chip(request.chip, control, replace=request.replace)
    if request.key and backup and recover_folder(folder, backup, request.key):
        control.say(
            f"Made the master folder {folder.name} again, as it was on {in_words(local_day(backup.made))}."
        )
    venue = load_master(folder, "restore tags", while_recovering=True)
    if request.finish and not is_recovering(folder):
        raise RequestError("--finish ends the round that follows --key, and none is under way.")
    place, backup = Place.of_reader(folder, control.reader), backup and for_venue(backup, venue)
    number = None if request.item is None else venue.catalogue.active_number(request.item)
    choices = AssigningOptions(number, request.chip, force=request.force, open=request.open)
    recovering = not place.is_rehearsal and number is None and (is_recovering(folder) or bool(listed))
    if listed and not recovering:
        raise RequestError("--items is for a whole round of real tags. `update` changes the catalogue.")
    with (
        open_venue_tags(place, venue, confirm_date=control.confirm_date) as tags,
        history_of(backup, venue) if backup else nullcontext() as saved,
    ):
        if backup and backup.is_rehearsal == place.is_rehearsal:
            tags.take_in(backup, confirm_date=control.confirm_date)
        if recovering:
            job: Restore = Recover(tags, choices, listed, saved, forward=request.forward)
        else:
            job = Restore(tags, choices, saved, forward=request.forward)
        if request.replace and choices.item is not None:
            tags.bring_new_tag(choices.item, request.chip or venue.chip)
        summary = skip(job) if request.finish else run(job, control, request.chip)
    if request.finish or (recovering and not job.left):
        end_recovery(folder)
    return RestoreResult(summary, is_recovering(folder), job.unnumbered if isinstance(job, Recover) else [])
