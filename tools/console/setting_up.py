"""The page “Set up”: dropped files and choices become a preview, which is saved when staff agree."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from flask import Flask, Response

from reader.app.server import BadRequestError, Json, request_body
from reader.core.catalogue import Catalogue
from reader.storage.folder import MEDIA_FOLDER, key_copy
from tagformat.chips import CHIPS, DEFAULT_CHIP, chip_named
from tools.console.recent import folder_for
from tools.console.tasks import Area, Task
from tools.console.uploads import MOST_FILES, MOST_GIGABYTES, Upload
from tools.console.workspace import Workspace, floors_of, item_card
from tools.setup.changes import Preview, Request, apply_new, apply_update, preview_new, preview_update
from tools.setup.media import MAX_FILE_MEGABYTES, MediaImport
from tools.tables.catalogue import LIMITS
from tools.tables.errors import TableError
from tools.tables.headers import MAX_COLUMNS
from tools.tables.opening import open_grids
from tools.tables.options import CATALOGUE_ROLES, TRANSLATED_ROLES, DecimalMark, TableOptions

MOST_LISTED = 200
_LONGEST_CELL = 80
_Role = Annotated[
    str,
    msgspec.Meta(pattern=rf"\A({'|'.join(CATALOGUE_ROLES)}|({'|'.join(TRANSLATED_ROLES)}):[a-z]{{2,3}})\Z"),
]


class Reading(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How to read the spreadsheet. What is left out is worked out from the file."""

    file: str = ""
    sheet: str = ""
    encoding: str = ""
    decimal: DecimalMark | None = None
    headless_columns: Annotated[int, msgspec.Meta(ge=0, le=MAX_COLUMNS)] = 0
    """How many columns a file with no row of headings has."""
    columns: dict[_Role, str] = {}


class Details(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The fields of `Settings` that staff have changed."""

    title: str | None = None
    guide: str | None = None
    language: str | None = None
    url: str | None = None


class Choices(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    reading: Reading = Reading()
    details: Details = Details()
    chip: str = DEFAULT_CHIP
    plans: dict[str, str | None] = {}
    """By floor, the name of an uploaded plan. None removes the floor's plan."""


class _Agreement(msgspec.Struct):
    preview: int
    """The number of the task whose preview staff saw."""
    sweeping: bool = False


class SetupPage:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._new_draft()

    def _new_draft(self) -> None:
        self._upload = Upload(self._workspace.scratch_folder())
        self._plans = Upload(self._workspace.scratch_folder())
        self._choices, self._spreadsheets = Choices(), dict[str, int]()
        self._previewed: tuple[int, Path, Preview] | None = None
        self._media: MediaImport | None = None

    def start_again(self) -> None:
        self._upload.discard()
        self._plans.discard()
        self._new_draft()

    def unsaved_picture(self, name: str) -> Path | None:
        return self._media.path(name) if self._media else None

    def as_json(self) -> Json:
        choices, spreadsheets = msgspec.to_builtins(self._choices), [*self._spreadsheets][:MOST_LISTED]
        return {
            "files": len(self._upload),
            "spreadsheets": spreadsheets,
            "choices": choices,
            "has_draft": bool(len(self._upload)) or self._choices != Choices(),
        }

    def add_routes(self, app: Flask) -> None:
        workspace, tasks = self._workspace, self._workspace.tasks

        @app.get("/api/setup")
        def setup_facts() -> Json:
            chips = [
                {"name": chip.name, "product": chip.product, "cautions": chip.cautions}
                for chip in CHIPS.values()
            ]
            limits = {"megabytes": MAX_FILE_MEGABYTES, "files": MOST_FILES, "gigabytes": MOST_GIGABYTES}
            return {
                "chips": chips,
                "roles": CATALOGUE_ROLES,
                "translated": TRANSLATED_ROLES,
                "limits": limits | {"spreadsheet_megabytes": LIMITS.megabytes},
            }

        @app.put("/api/setup/files")
        def receive_file() -> Json:
            self._upload.receive()
            return {}

        @app.put("/api/setup/plans")
        def receive_plan() -> Json:
            self._plans.receive()
            return {}

        @app.post("/api/setup/preview")
        def preview_choices() -> Json:
            return self._start_preview(request_body(Choices))

        @app.post("/api/setup/example")
        def use_example() -> Json:
            tasks.dismiss(Area.SETUP, then=self.start_again)
            return self._start_preview(self._add_example())

        @app.post("/api/setup/save")
        def save() -> Json:
            agreement = request_body(_Agreement)
            if not self._previewed or self._previewed[0] != agreement.preview:
                raise BadRequestError("The changes are not the ones that were shown. Look at them again.")
            _, folder, preview = self._previewed
            if preview.sweeps and not agreement.sweeping:
                raise BadRequestError("This changes many items. Tick the box to say that you mean it.")
            return tasks.start(Area.SETUP, "save", lambda task: self._save(task, folder, preview))

        @app.post("/api/setup/discard")
        def discard() -> Json:
            tasks.dismiss(Area.SETUP, then=self.start_again)
            return {}

        @app.get("/api/key")
        def key() -> Response:
            return Response(key_copy(workspace.folder), mimetype="application/octet-stream")

    def _add_example(self) -> Choices:
        from emulator import demo_venue
        from tools.demo_export import export_demo

        export_demo(folder := self._workspace.scratch_folder())
        for path in (folder / "items.csv", *folder.glob("*/*"), folder / demo_venue.PLAN):
            with path.open("rb") as file:
                upload = self._plans if path.name == demo_venue.PLAN else self._upload
                upload.add(path.relative_to(folder).as_posix(), file, path.stat().st_size)
        return Choices(details=Details(title="Example museum"), plans={"": demo_venue.PLAN})

    def _start_preview(self, choices: Choices) -> Json:
        spreadsheets, folder = self._upload.spreadsheets(), self._workspace.open_folder
        reading = self._fitting(choices.reading, spreadsheets)
        is_reset, choices = reading != choices.reading, msgspec.structs.replace(choices, reading=reading)
        self._media = self._media or MediaImport(folder and folder / MEDIA_FOLDER)
        self._previewed, self._choices, self._spreadsheets = None, choices, spreadsheets
        started = self._workspace.tasks.start(
            Area.SETUP, "preview", lambda task: self._preview(task, choices), only_reads=True
        )
        return started | {"reading": msgspec.to_builtins(reading) if is_reset else None}

    def _fitting(self, asked: Reading, spreadsheets: dict[str, int]) -> Reading:
        """Choices for one file must not be applied to another, whose text they could garble."""
        file, likeliest = asked.file, next(iter(spreadsheets), "")
        if file not in spreadsheets or spreadsheets[likeliest] != self._spreadsheets.get(likeliest):
            file = likeliest
        if file != self._choices.reading.file or file != asked.file:
            return Reading(file)
        is_saved_again = spreadsheets.get(file) != self._spreadsheets.get(file)
        return Reading(file, asked.sheet, columns=asked.columns) if is_saved_again else asked

    def _preview(self, task: Task, choices: Choices) -> None:
        workspace, notes = self._workspace, list[str]()
        request = self._request(choices, notes)
        if request.items:
            task.show(sheets=_sheet_names(request.items))
        try:
            if folder := workspace.open_folder:
                preview = preview_update(folder, request, task.progress)
            elif request.items:
                folder = workspace.new_folder or folder_for(choices.details.title or "")
                preview = preview_new(folder, chip_named(choices.chip), request, task.progress)
            else:
                return
        except TableError as error:
            task.show(table=_table(error.headings, error.sample, {}), unreadable=True, role=error.role)
            raise
        if not task.stop.is_set():
            self._previewed = task.number, folder, preview
            task.show(**_described(preview), folder=str(folder), notes=notes)

    def _request(self, choices: Choices, notes: list[str]) -> Request:
        reading = choices.reading
        table = TableOptions(
            columns=tuple(reading.columns.items()),
            header=tuple(f"Column {at + 1}" for at in range(reading.headless_columns)),
            sheets=(reading.sheet,) if reading.sheet else (),
            decimal=reading.decimal,
            encoding=reading.encoding or None,
            note=notes.append,
        )
        items = self._upload.arrange(reading.file) if reading.file else None
        plans = {floor: self._plans.path(name) if name else None for floor, name in choices.plans.items()}
        return Request(items, table, msgspec.to_builtins(choices.details), plans, media=self._media)

    def _save(self, task: Task, folder: Path, preview: Preview) -> None:
        is_new = not self._workspace.open_folder
        (apply_new if is_new else apply_update)(folder, preview)
        task.show(is_new=is_new, changes=_described(preview)["changes"])
        self.start_again()
        self._workspace.tasks.forget_made_files()
        if is_new:
            self._workspace.open(folder)


def _sheet_names(path: Path) -> list[str]:
    """A file that can't be opened has none. Reading it will then say why."""
    with suppress(TableError):
        return [grid.sheet for grid in open_grids(path, LIMITS, TableOptions()) if grid.sheet]
    return []


def _table(headings: Sequence[str], sample: Sequence[Sequence[str]], columns: dict[str, int]) -> Json:
    return {
        "headings": [heading.strip() for heading in headings],
        "sample": [[cell[:_LONGEST_CELL] for cell in row] for row in sample],
        "columns": columns,
    }


def _described(preview: Preview) -> Json:
    old, new, found, sheet = preview.old, preview.venue, preview.differences, preview.sheet

    def listed(ids: Sequence[str], catalogue: Catalogue = new.catalogue) -> Json:
        cards = [
            item_card(catalogue.items[catalogue.number(item)])
            | {"what": [*map(str, found.changed.get(item, ()))], "former_id": found.renamed.get(item)}
            for item in ids[:MOST_LISTED]
        ]
        return {"count": len(ids), "items": cards}

    changes = {
        "added": listed(found.added),
        "returned": listed(found.returned),
        "changed": listed([*(found.renamed | found.changed)]),
        "retired": listed(found.retired, old.catalogue),
        "settings": {
            name: now for name, now in new.settings._asdict().items() if now != getattr(old.settings, name)
        },
        "plans": sorted(
            floor for floor in {*old.plans, *new.plans} if old.plans.get(floor) != new.plans.get(floor)
        ),
        "reflash": len(preview.reflash),
        "relinked": preview.relinked,
        "any": old.describe() != new.describe(),
    }
    return {
        "changes": changes,
        "table": sheet and _table(sheet.headings, sheet.sample, sheet.columns),
        "sheet": sheet and sheet.reading["sheet"],
        "sweeps": [str(sweep) for sweep in preview.sweeps],
        "problems": [str(problem) for problem in preview.problems[:MOST_LISTED]],
        "problem_count": len(preview.problems),
        "floors": floors_of(new.catalogue),
        "plans": dict(new.plans),
    }
