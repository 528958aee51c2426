"""The round of `restore`: counts from a backup onto tags that have lost theirs, or never had any."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reader.core.catalogue import Item
from reader.storage.backup import Backup
from reader.storage.folder import load_master
from tagformat.chips import Chip
from tools.latest_counts import latest_known
from tools.staff.assigning import Choices
from tools.staff.progress import Control, RequestError, Summary
from tools.staff.recovery import Recover, end_recovery, is_recovering, recover_folder
from tools.staff.restore_job import Restore
from tools.staff.rounds import check_new_chip, open_venue_tags, run, skip
from tools.venues import active_number


class RestoreRequest(NamedTuple):
    """The options of `tagtrail restore`. To replace a tag, give the item and `replace`."""

    backup: Backup | None = None
    """None takes the latest that the folder knows, from rounds and from readers."""
    item: str | None = None
    warm_up: bool = False
    """Take no backup, but the emulated tags as they are."""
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
        control.say(f"Made the master folder {folder} again, as it was on {backup.made:%Y-%m-%d}.")
    venue = load_master(folder, "restore tags", while_recovering=True)
    if request.finish and not is_recovering(folder):
        raise RequestError("--finish ends the round that follows --key, and none is under way.")
    backup = backup or latest_known(folder, venue, emulated=control.emulated or request.warm_up)
    choices = Choices(
        active_number(venue, request.item), request.chip, force=request.force, open=request.open
    )
    recovering = not control.emulated and request.item is None and (is_recovering(folder) or bool(listed))
    if listed and not recovering:
        raise RequestError("--items is for a whole round of real tags. `update` changes the catalogue.")
    with open_venue_tags(folder, venue, emulated=control.emulated) as tags:
        if recovering:
            job: Restore = Recover(tags, backup, choices, listed, forward=request.forward)
        else:
            job = Restore(tags, backup, choices, forward=request.forward)
        if request.replace and choices.item is not None:
            tags.bring_new_tag(choices.item, request.chip or venue.chip)
        summary = skip(job) if request.finish else run(job, control, request.chip)
    if request.finish or (recovering and not job.left):
        end_recovery(folder)
    return RestoreResult(summary, is_recovering(folder), job.unnumbered if isinstance(job, Recover) else [])
