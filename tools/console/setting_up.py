"""The page “Set up”: dropped files and choices become a preview, which is saved when staff agree."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
from flask import Flask, Response

from reader.app.server import BadRequestError, Json, request_body
from reader.core.catalogue import Catalogue
from reader.folder import MEDIA_FOLDER, key_copy
from tagformat.chips import CHIPS, DEFAULT_CHIP, chip_named
from tools.console.describing import MOST_LISTED, changes_of, described
from tools.console.recent import folder_for
from tools.console.table_choices import TableChoices, showing_table_errors
from tools.console.tasks import Area, Task
from tools.console.uploads import MOST_FILES, MOST_GIGABYTES
from tools.console.workspace import Workspace
from tools.guide.site import draft_site
from tools.setup.changes import Preview, Request, apply_new, apply_update, preview_new, preview_update
from tools.setup.media import MAX_FILE_MEGABYTES, MediaImport
from tools.tables.catalogue import LIMITS
from tools.tables.options import CATALOGUE_ROLES, NAMED_ROLES, TRANSLATED_ROLES


class ChosenSettings(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The fields of `Settings` that staff have changed."""

    title: str | None = None
    guide: str | None = None
    language: str | None = None
    url: str | None = None
    colour: str | None = None


class SetUpChoices(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """As `Request`, but a file goes by the name under which it was uploaded."""

    reading: TableChoices = TableChoices()
    settings: ChosenSettings = ChosenSettings()
    chip: str = DEFAULT_CHIP
    plans: dict[str, str | None] = {}
    pages: dict[str, Annotated[int, msgspec.Meta(ge=1)]] = {}
    """By floor, the page of a PDF that has its plan."""
    logo: str | None = None
    welcome: dict[str, str] = {}
    welcome_links: dict[str, str] = {}
    undo: bool = False


class _Agreement(msgspec.Struct):
    preview: int
    """The number of the task whose preview staff saw."""
    sweeping: bool = False


class SetupPage:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._upload = workspace.new_upload()
        self._pictures = workspace.new_upload()
        """The logo and the plans."""
        self.start_again()

    def start_again(self) -> None:
        self._workspace.tasks.dismiss(Area.DRAFT)
        self._upload.discard()
        self._pictures.discard()
        self._choices, self._spreadsheets = SetUpChoices(), dict[str, int]()
        self._previewed: tuple[int, Path, Preview] | None = None
        self._media: MediaImport | None = None

    def unsaved_picture(self, name: str) -> Path | None:
        return self._media.path(name) if self._media else None

    def as_json(self) -> Json:
        return {
            "files": len(self._upload),
            "spreadsheets": [*self._spreadsheets][:MOST_LISTED],
            "choices": msgspec.to_builtins(self._choices),
            "has_draft": bool(len(self._upload))
            or self._choices not in (SetUpChoices(), SetUpChoices(undo=True)),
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
                "roles": {"plain": CATALOGUE_ROLES, "named": NAMED_ROLES, "translated": TRANSLATED_ROLES},
                "limits": limits,
            }

        @app.put("/api/setup/files")
        def receive_file() -> Json:
            self._upload.receive()
            return {}

        @app.put("/api/setup/pictures")
        def receive_picture() -> Json:
            self._pictures.receive()
            return {}

        @app.post("/api/setup/preview")
        def preview_choices() -> Json:
            return self._start_preview(request_body(SetUpChoices))

        @app.post("/api/setup/undo")
        def preview_undo() -> Json:
            tasks.dismiss(Area.SETUP, then=self.start_again)
            return self._start_preview(SetUpChoices(undo=True))

        @app.post("/api/setup/example")
        def use_example() -> Json:
            tasks.dismiss(Area.SETUP, then=self.start_again)
            return self._start_preview(self._add_example())

        @app.post("/api/setup/guide")
        def preview_draft_guide() -> Json:
            return tasks.start(Area.DRAFT, "guide", self._show_guide, only_reads=True)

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

    def _add_example(self) -> SetUpChoices:
        from emulator import demo_venue
        from tools.setup.demo_export import export_demo

        export_demo(folder := self._workspace.scratch_folder())
        pictures = [folder / demo_venue.PLAN, folder / "logo.webp"]
        for path in (folder / "items.csv", *folder.glob("*/*"), *pictures):
            with path.open("rb") as file:
                upload = self._pictures if path in pictures else self._upload
                upload.add(path.relative_to(folder).as_posix(), file, path.stat().st_size)
        return SetUpChoices(
            settings=ChosenSettings(title="Example museum", colour=demo_venue.COLOUR),
            plans={"": demo_venue.PLAN},
            logo="logo.webp",
            welcome={one.language: one.text for one in demo_venue.WELCOME},
        )

    def _start_preview(self, choices: SetUpChoices) -> Json:
        spreadsheets, folder = self._upload.spreadsheets(), self._workspace.open_folder
        reading = self._fitting(choices.reading, spreadsheets)
        is_reset, choices = reading != choices.reading, msgspec.structs.replace(choices, reading=reading)
        self._media = self._media or MediaImport(folder and folder / MEDIA_FOLDER)
        self._previewed, self._choices, self._spreadsheets = None, choices, spreadsheets
        started = self._workspace.tasks.start(
            Area.SETUP, "preview", lambda task: self._preview(task, choices), only_reads=True
        )
        return started | {"reading": msgspec.to_builtins(reading) if is_reset else None}

    def _fitting(self, asked: TableChoices, spreadsheets: dict[str, int]) -> TableChoices:
        """Choices for one file must not be applied to another, whose text they could garble."""
        file, likeliest = asked.file, next(iter(spreadsheets), "")
        if file not in spreadsheets or spreadsheets[likeliest] != self._spreadsheets.get(likeliest):
            file = likeliest
        if file != self._choices.reading.file or file != asked.file:
            return TableChoices(file)
        is_saved_again = spreadsheets.get(file) != self._spreadsheets.get(file)
        return TableChoices(file, asked.sheet, columns=asked.columns) if is_saved_again else asked

    def _preview(self, task: Task, choices: SetUpChoices) -> None:
        workspace, notes = self._workspace, list[str]()
        request = self._request(choices, notes)
        task.show(is_undo=choices.undo)
        with showing_table_errors(task, request.items, LIMITS):
            if folder := workspace.open_folder:
                preview = preview_update(folder, request, task.progress)
            elif request.items:
                folder = workspace.new_folder or folder_for(choices.settings.title or "")
                preview = preview_new(folder, chip_named(choices.chip), request, task.progress)
            else:
                return
        if not task.stop.is_set():
            self._previewed = task.number, folder, preview
            task.show(**described(preview, folder), notes=notes)

    def _request(self, choices: SetUpChoices, notes: list[str]) -> Request:
        pictures, file = self._pictures, choices.reading.file

        def plan(floor: str, name: str) -> Path:
            return (
                Path(f"{pictures.path(name)}#{choices.pages[floor]}")
                if floor in choices.pages
                else pictures.path(name)
            )

        request = Request(
            self._upload.path(file) if file else None,
            choices.reading.options(notes.append),
            msgspec.to_builtins(choices.settings),
            {floor: plan(floor, name) if name else None for floor, name in choices.plans.items()},
            media=self._media,
            media_folder=self._upload.received if len(self._upload) else None,
            welcome=choices.welcome,
            welcome_links=choices.welcome_links,
            undo=choices.undo,
        )
        if choices.logo is None:
            return request
        return replace(request, logo=pictures.path(choices.logo) if choices.logo else "")

    def _show_guide(self, task: Task) -> None:
        workspace = self._workspace
        if previewed := self._previewed:
            venue, media = previewed[2].venue, previewed[2].media
        else:
            venue, media = workspace.venue, MediaImport(workspace.folder / MEDIA_FOLDER)
        site = draft_site(venue, workspace.open_folder, media.path)
        if not task.stop.is_set():
            task.show(url=workspace.previews.show("draft", site), example=_fullest_item(venue.catalogue))

    def _save(self, task: Task, folder: Path, preview: Preview) -> None:
        is_new = not self._workspace.open_folder
        (apply_new if is_new else apply_update)(folder, preview)
        task.show(is_new=is_new, is_undo=self._choices.undo, changes=changes_of(preview, folder))
        self.start_again()
        self._workspace.tasks.forget_made_files()
        if is_new:
            self._workspace.open(folder)


def _fullest_item(catalogue: Catalogue) -> int:
    """The number of one that shows best what the columns give."""

    def fullness(number: int) -> int:
        return max(
            (sum(map(bool, one)) + len(one.details) for one in catalogue.items[number].content), default=0
        )

    return max(catalogue.on_show, key=fullness, default=0)
