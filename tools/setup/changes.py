"""Previews a new venue or an update, and then saves it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from reader.core.catalogue import Catalogue, Content
from reader.fit import check_fit
from reader.storage.folder import (
    MEDIA_FOLDER,
    change_venue,
    create_folder,
    is_round_under_way,
    load_master,
    require_free,
)
from reader.venue import Venue, VenueError
from tagformat.chips import Chip
from tools.setup.differences import Differences, Sweep, compare, kept_numbers, outdated_by, sweeps
from tools.setup.edits import Edit, check_new_id, edited, with_earlier_edits
from tools.setup.media import Kind, MediaImport, Progress, Wanted, remove_unused
from tools.setup.settings import checked_settings
from tools.setup.sources import UnusableFileError
from tools.staff.knowledge import numbers_on_tags
from tools.tables.catalogue import CatalogueFile, read_catalogue_file
from tools.tables.options import TableOptions

_CONTENT_FILES = (Kind.PICTURE, Kind.AUDIO)


class StalePreviewError(VenueError):
    """The venue changed after the preview was made. Make another."""


@dataclass(frozen=True)
class Request:
    """What staff ask for. Every part is optional, except `items` for a new venue."""

    items: Path | None = None
    table: TableOptions = field(default_factory=TableOptions)
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Settings`."""
    plans: Mapping[str, Path | None] = field(default_factory=dict)
    """By floor. None removes a floor's plan."""
    edits: tuple[Edit, ...] = ()
    new_ids: Mapping[str, str] = field(default_factory=dict)
    """By present id."""
    media: MediaImport | None = None
    """One that several previews share, so that each picture is prepared only once."""


class FileProblem(NamedTuple):
    kind: Kind
    file: str
    cause: str
    items: list[str]

    def __str__(self) -> str:
        others = f" and {len(self.items) - 1:,} more" if len(self.items) > 1 else ""
        of = f" of item {self.items[0]}{others}" if self.items else ""
        return f"The {self.kind} {self.file[:200]!r}{of} {self.cause}."


@dataclass(frozen=True)
class Preview:
    old: Venue
    """For a new venue, the same venue with no items."""
    venue: Venue
    sheet: CatalogueFile | None
    """Says which column was taken for what."""
    differences: Differences
    reflash: list[str]
    """Items whose tags need flashing again."""
    sweeps: list[Sweep]
    """Staff must agree to these before `apply_update` is called."""
    problems: list[FileProblem]
    """Files that are left out. Where an item had a picture or audio before, it keeps that."""
    media: MediaImport

    @property
    def relinked(self) -> int:
        """How many items have a new link, and so need a new label."""
        kept = kept_numbers(self.old.catalogue, self.venue.catalogue)
        return sum(self.old.link(number) != self.venue.link(number) for number in kept)

    @property
    def plans_without_items(self) -> list[str]:
        return sorted(self.venue.plans.keys() - {item.floor for item in self.venue.catalogue.items})


def _no_progress(done: int, total: int) -> None:
    pass


def preview_new(folder: Path, chip: Chip, request: Request, progress: Progress = _no_progress) -> Preview:
    require_free(folder)
    if not request.items:
        raise VenueError("A new venue needs a spreadsheet of items.")
    return _preview(None, Venue.create([], chip), request, progress)


def preview_update(folder: Path, request: Request, progress: Progress = _no_progress) -> Preview:
    return _preview(folder, load_master(folder, "change the venue"), request, progress)


def apply_new(folder: Path, preview: Preview) -> None:
    create_folder(
        folder, preview.venue, lambda draft: preview.media.store(draft / MEDIA_FOLDER, preview.venue)
    )


def apply_update(folder: Path, preview: Preview) -> None:
    """Save exactly what was previewed, or raise StalePreviewError."""
    old, new = preview.old.catalogue, preview.venue.catalogue
    given_back = {number for number, item in enumerate(old.items) if not new.is_same_item(number, item.id)}

    def change(current: Venue) -> Venue:
        is_in_use = given_back and not given_back <= _unused_numbers(folder, current)
        if is_in_use or current.describe() != preview.old.describe():
            raise StalePreviewError("The venue has changed since this preview. Nothing was saved.")
        preview.media.store(folder / MEDIA_FOLDER, preview.venue)
        return replace(preview.venue, reserved=current.reserved)

    change_venue(folder, change, tidy=lambda venue: remove_unused(folder / MEDIA_FOLDER, venue))


def _preview(folder: Path | None, old: Venue, request: Request, progress: Progress) -> Preview:
    venue = replace(old, settings=checked_settings(old.settings, request.settings))
    sheet = read_catalogue_file(request.items, request.table, old.table or None) if request.items else None
    listed = _revised(folder, old, sheet, request.new_ids)
    venue = replace(venue, catalogue=listed, table=sheet.reading if sheet else old.table)
    check_fit(venue)
    for edit in request.edits:
        listed.active_number(edit.item)

    media, problems = request.media or MediaImport(folder and folder / MEDIA_FOLDER), list[FileProblem]()
    if request.items:
        listed, problems = _with_media(listed, old.catalogue, request.items.parent, media, progress)
    plans = _plans(old.plans, request.plans, media, problems)
    venue = replace(venue, catalogue=edited(listed, request.edits), plans=plans)

    differences, unasked = compare(old.catalogue, listed), []
    if sheet:
        asked = {role for role, _ in request.table.columns} | {"url"}.intersection(request.settings)
        unasked = sweeps(old.catalogue, listed, differences, sheet.missing, asked)
    if request.edits:
        differences = compare(old.catalogue, venue.catalogue)
    outdated = outdated_by(old, venue, kept_numbers(old.catalogue, listed))
    reflash = [listed.items[number].id for number in outdated]
    return Preview(old, venue, sheet, differences, reflash, unasked, problems, media)


def _revised(
    folder: Path | None, old: Venue, sheet: CatalogueFile | None, new_ids: Mapping[str, str]
) -> Catalogue:
    """The new numbering. Pictures and audio from a sheet are still the paths that its cells give."""
    catalogue = old.catalogue
    if not sheet and not new_ids:
        return catalogue
    items = sheet.items if sheet else [catalogue.items[number] for number in catalogue.active]
    renamed = dict(sheet.former_ids) if sheet else {}
    for present, typed in new_ids.items():
        present = catalogue.items[catalogue.active_number(present)].id
        new_id = check_new_id(catalogue, typed, renamed)
        renamed[new_id] = present
        if all(item.id != new_id for item in items):
            items = [item._replace(id=new_id) if item.id == present else item for item in items]
    known = catalogue.matched([item.id for item in items], renamed)
    if sheet:
        items = [
            with_earlier_edits(item, catalogue.items[known[item.id]], sheet.missing)
            if item.id in known
            else item
            for item in items
        ]
    unused = _unused_numbers(folder, old) if folder and sheet and len(known) < len(catalogue) else set()
    revised = catalogue.revised(items, renamed, unused)
    # The items that a venue opens with are all equally unknown, so none of them is new.
    return revised if folder else Catalogue(revised.items, former_ids=revised.former_ids)


def _unused_numbers(folder: Path, venue: Venue) -> set[int]:
    if is_round_under_way(folder):
        # The round has the catalogue that it started with, and may yet put any of its numbers on a tag.
        return set()
    return set(range(venue.reserved, len(venue.catalogue))) - numbers_on_tags(folder, venue)


def _with_media(
    listed: Catalogue, old: Catalogue, source_folder: Path, media: MediaImport, progress: Progress
) -> tuple[Catalogue, list[FileProblem]]:
    """Put the name of a file in the media folder in place of each path."""
    wanted = (one for number in listed.active for one in _files_of(listed.items[number].content))
    found = media.add_all(wanted, source_folder, progress)
    if not found:
        return listed, []
    items, failed = list(listed.items), defaultdict[Wanted, dict[str, None]](dict)
    for number in listed.active:
        item = items[number]
        was_there = number < len(old) and listed.is_same_item(number, old.items[number].id)
        earlier = {content.language: content for content in old.items[number].content} if was_there else {}
        contents = []
        for content in item.content:
            names = {}
            for one in _files_of([content]):
                if isinstance(name := found[one], UnusableFileError):
                    failed[one][item.id] = None
                    name = getattr(earlier.get(content.language, Content()), one.kind)
                names[one.kind.value] = name
            contents.append(content._replace(**names))
        items[number] = item._replace(content=tuple(contents))
    return listed.with_items(items), [
        FileProblem(*one, str(found[one]), [*ids]) for one, ids in failed.items()
    ]


def _files_of(contents: Iterable[Content]) -> list[Wanted]:
    return [Wanted(kind, cell) for one in contents for kind in _CONTENT_FILES if (cell := getattr(one, kind))]


def _plans(
    old: Mapping[str, str], given: Mapping[str, Path | None], media: MediaImport, problems: list[FileProblem]
) -> dict[str, str]:
    plans = dict(old)
    for floor, path in given.items():
        if path is None:
            plans.pop(floor, None)
        elif not path.is_file():
            problems.append(FileProblem(Kind.PLAN, str(path), "was not found", []))
        else:
            try:
                plans[floor] = media.add(Kind.PLAN, path)
            except UnusableFileError as error:
                problems.append(FileProblem(Kind.PLAN, str(path), str(error), []))
    return plans
