"""Previews a new venue or an update, and then saves it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from reader.core.catalogue import Catalogue, Item
from reader.fit import check_fit
from reader.folder import (
    MEDIA_FOLDER,
    change_venue,
    create_folder,
    is_round_under_way,
    load_master,
    require_free,
)
from reader.venue import Venue, VenueError, collector_paused
from tagformat.chips import Chip
from tagformat.messages import Message, Remedy, Step
from tools.history.lists import date_catalogue_change, refresh_evidence
from tools.setup.attaching import Attacher, FileProblem
from tools.setup.differences import Detail, Differences, Sweep, compare, kept_numbers, outdated_by, sweeps
from tools.setup.edits import Edit, check_new_id, edited, with_earlier_edits
from tools.setup.media import Kind, MediaImport, Progress
from tools.setup.own_language import hidden_texts_note, in_own_language
from tools.setup.settings import checked_settings, with_welcome
from tools.setup.sources import SourceFolders
from tools.setup.undo import items_before_last_change, keep_for_undo, set_unused_media_aside, undone
from tools.staff.numbers import numbers_on_tags
from tools.tables.catalogue import CatalogueFile, read_catalogue_file
from tools.tables.errors import listed as some_of
from tools.tables.options import TableOptions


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
    media_folder: Path | None = None
    """Where the pictures and audio are, at any depth, if not beside the spreadsheet."""
    logo: Path | Literal[""] | None = None
    """An empty string removes it."""
    welcome: Mapping[str, str] = field(default_factory=dict)
    """By language, with "" for the venue's own. An empty text removes that one."""
    welcome_links: Mapping[str, str] = field(default_factory=dict)
    """Likewise."""
    undo: bool = False
    """Take back the last change, which may itself have been an undo. The other parts are then not used."""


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
    notes: list[Message]
    """About the venue as a whole. Those about the spreadsheet go to `TableOptions.note`."""
    undone_edits: dict[str, list[Detail]]
    """By id, what staff had set by hand and the spreadsheet sets otherwise."""
    unused_files: list[str]
    """Pictures and audio in `Request.media_folder` that nothing names, by their paths there."""

    @property
    def relinked(self) -> int:
        """How many items have a new link, and so need a new label."""
        kept = kept_numbers(self.old.catalogue, self.venue.catalogue)
        return sum(self.old.link(number) != self.venue.link(number) for number in kept)


def _no_progress(done: int, total: int) -> None:
    pass


@collector_paused()
def preview_new(folder: Path, chip: Chip, request: Request, progress: Progress = _no_progress) -> Preview:
    require_free(folder)
    if not request.items:
        raise VenueError("A new venue needs a spreadsheet of items.")
    return _preview(None, Venue.create([], chip), request, progress)


@collector_paused()
def preview_update(folder: Path, request: Request, progress: Progress = _no_progress) -> Preview:
    old = load_master(folder, "change the venue")
    if not request.undo:
        return _preview(folder, old, request, progress)
    venue = undone(folder, old, _unused_numbers(folder, old))
    differences, media = (
        compare(old.catalogue, venue.catalogue),
        request.media or MediaImport(folder / MEDIA_FOLDER),
    )
    return Preview(old, venue, None, differences, _to_reflash(old, venue), [], [], media, [], {}, [])


@collector_paused()
def apply_new(folder: Path, preview: Preview) -> None:
    create_folder(folder, preview.venue, lambda draft: preview.media.store(draft, preview.venue))
    date_catalogue_change(folder, preview.venue)
    refresh_evidence(folder, preview.venue)


@collector_paused()
def apply_update(folder: Path, preview: Preview) -> None:
    """Save exactly what was previewed, or raise StalePreviewError."""
    old, new = preview.old.catalogue, preview.venue.catalogue
    given_back = {number for number, item in enumerate(old.items) if not new.is_same_item(number, item.id)}

    is_change = _staffs_part(preview.old) != _staffs_part(preview.venue)

    def change(current: Venue) -> Venue:
        is_in_use = given_back and not given_back <= _unused_numbers(folder, current)
        if is_in_use or _staffs_part(current) != _staffs_part(preview.old):
            raise StalePreviewError("The venue has changed since this preview. Nothing was saved.")
        preview.media.store(folder, preview.venue)
        if is_change:
            keep_for_undo(folder, current)
        return replace(preview.venue, reserved=current.reserved, public_names=current.public_names)

    saved = change_venue(
        folder,
        change,
        tidy=lambda venue: set_unused_media_aside(folder, preview.old, venue) if is_change else None,
    )
    date_catalogue_change(folder, saved)
    # Only a spreadsheet changes the words that tell what is alike, and that is slow to work out.
    if preview.sheet:
        refresh_evidence(folder, saved)


def _staffs_part(venue: Venue) -> dict[str, Any]:
    """What only a change alters, and building a guide does not."""
    return replace(venue, public_names={}).describe()


def _preview(folder: Path | None, old: Venue, request: Request, progress: Progress) -> Preview:
    settings = with_welcome(
        checked_settings(old.settings, request.settings), request.welcome, request.welcome_links
    )
    table = request.table._replace(language=settings.language)
    sheet = read_catalogue_file(request.items, table, old.table or None) if request.items else None
    listed, earlier, undone_edits = _revised(folder, old, sheet, request.new_ids)
    has_new_texts = bool(sheet) or settings.language != old.settings.language
    listed = in_own_language(listed, settings.language) if has_new_texts else listed
    venue = replace(old, settings=settings, catalogue=listed, table=sheet.reading if sheet else old.table)
    if sheet or request.new_ids or request.settings:
        check_fit(venue)
    for edit in request.edits:
        listed.active_number(edit.item)

    media = request.media or MediaImport(folder and folder / MEDIA_FOLDER)
    attacher = Attacher(media, progress)
    sources = SourceFolders(request.items.parent if request.items else Path(), request.media_folder)
    if sheet:
        listed = attacher.to_items(listed, earlier, sources)
    if request.logo is not None:
        logo = (attacher.one(Kind.LOGO, request.logo) or settings.logo) if request.logo else ""
        settings = settings._replace(logo=logo)
    plans = attacher.plans(old.plans, request.plans)
    venue = replace(venue, settings=settings, catalogue=edited(listed, request.edits), plans=plans)

    differences, unasked = compare(old.catalogue, listed), []
    if sheet:
        asked = {role for role, _ in table.columns} | {"url"}.intersection(request.settings)
        asked |= {"detail" for role in asked if role.startswith("detail:")}
        unasked = sweeps(old.catalogue, listed, differences, sheet.missing, asked)
    if request.edits:
        differences = compare(old.catalogue, venue.catalogue)
    hidden_texts = hidden_texts_note(listed, settings.language) if has_new_texts else None
    still_closed = sheet and _still_closed_note(sheet, listed)
    notes = [*attacher.notes, *filter(None, [hidden_texts, still_closed]), *_notes(old, venue)]
    return Preview(
        old, venue, sheet, differences, _to_reflash(old, venue), unasked, attacher.problems, media, notes,
        undone_edits, sources.unused(attacher.used),
    )  # fmt: skip


def _to_reflash(old: Venue, new: Venue) -> list[str]:
    outdated = outdated_by(old, new, kept_numbers(old.catalogue, new.catalogue))
    return [new.catalogue.items[number].id for number in outdated]


def _still_closed_note(sheet: CatalogueFile, catalogue: Catalogue) -> Message | None:
    closed = {item.id for item in catalogue.items if item.closed}
    ids = [item.id for item in sheet.items if item.id in closed and not item.closed]
    found = f"Items that stay closed, although this spreadsheet does not close them: {some_of(ids, 3)}."
    return Message(found, Remedy(Step.REOPEN, "put one on show")) if ids else None


def _notes(old: Venue, new: Venue) -> list[Message]:
    notes = []
    if new.settings.guide != old.settings.guide and new.settings.guide.lower().startswith("http://"):
        notes.append(Message("Phones can keep a published guide offline only if its address is https://."))
    for floor in sorted(new.plans.keys() - {item.floor for item in new.catalogue.items}):
        if floor:
            notes.append(Message(f"There is a plan for the floor {floor!r}, but no item is on it."))
        else:
            notes.append(Message("There is a plan for no floor.", Remedy(Step.SET_PLAN, "give it one")))
    return notes


class _Revised(NamedTuple):
    catalogue: Catalogue
    """With the new numbering. Pictures and audio from a sheet are still the paths that its cells give."""
    earlier: dict[str, Item]
    """By its new id, each item as it last was."""
    undone_edits: dict[str, list[Detail]]


def _revised(
    folder: Path | None, old: Venue, sheet: CatalogueFile | None, new_ids: Mapping[str, str]
) -> _Revised:
    catalogue = old.catalogue
    if not sheet and not new_ids:
        return _Revised(catalogue, {}, {})
    items = sheet.items if sheet else [catalogue.items[number] for number in catalogue.active]
    renamed = dict(sheet.former_ids) if sheet else {}
    for present, typed in new_ids.items():
        present = catalogue.items[catalogue.active_number(present)].id
        new_id = check_new_id(catalogue, typed, renamed)
        renamed[new_id] = present
        if all(item.id != new_id for item in items):
            items = [item._replace(id=new_id) if item.id == present else item for item in items]
    known = catalogue.matched([item.id for item in items], renamed)
    earlier = {new: catalogue.unnumbered[id_] for new, id_ in renamed.items() if id_ in catalogue.unnumbered}
    earlier |= catalogue.unnumbered | {item_id: catalogue.items[number] for item_id, number in known.items()}
    before = cache(lambda: items_before_last_change(folder) if folder else {})
    items, undone_fields = with_earlier_edits(items, earlier, sheet, before) if sheet else (items, {})
    unused = _unused_numbers(folder, old) if folder and sheet and len(known) < len(catalogue) else set()
    revised = catalogue.renumbered(items, known, unused, renamed)
    # The items that a venue opens with are all equally unknown, so none of them is new.
    revised = revised if folder else Catalogue(revised.items, former_ids=revised.former_ids)
    return _Revised(revised, earlier, {id_: [*map(Detail, fields)] for id_, fields in undone_fields.items()})


def _unused_numbers(folder: Path, venue: Venue) -> set[int]:
    if venue.reserved >= len(venue.catalogue) or is_round_under_way(folder):
        # A round has the catalogue that it started with, and may yet put any of its numbers on a tag.
        return set()
    return set(range(venue.reserved, len(venue.catalogue))) - numbers_on_tags(folder, venue)
