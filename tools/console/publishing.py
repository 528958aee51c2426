"""The page “Publish”: the guide and the labels."""

import shutil
from collections.abc import Hashable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import msgspec
from flask import Flask

from reader.app.server import Json, request_body
from reader.public import record_publication
from reader.screens.languages import LANGUAGES_FOLDER
from reader.storage.place import BACKUPS_FOLDER
from tools.console.tasks import Area, Task
from tools.console.workspace import Workspace, item_card
from tools.guide import notes
from tools.guide.build import Guide, build_guide, make_guide
from tools.guide.check import check_guide
from tools.guide.folder import differing_files
from tools.guide.site import EDITION_FILE
from tools.labels.new_items import new_items
from tools.labels.sheets import Paper, make_labels

GUIDE_FOLDER = "downloaded-guide"
"""In the venue's folder: the guide as it was last downloaded, by which the next is known to differ."""


class _Labels(msgspec.Struct, forbid_unknown_fields=True):
    paper: Paper = "a4"
    words: str = ""
    items: list[str] = []


def _fingerprint(folder: Path) -> Hashable:
    """Differs when any file of the venue does."""
    found = set()
    for pattern in ("[!.]*", f"{LANGUAGES_FOLDER}/*", f"{BACKUPS_FOLDER}/*"):
        for path in folder.glob(pattern):
            with suppress(FileNotFoundError):  # A database's journal comes and goes.
                found.add((path, path.stat().st_mtime_ns))
    return frozenset(found)


def add_routes(app: Flask, workspace: Workspace) -> None:
    @lru_cache(maxsize=1)
    def guide_of(folder: Path, _fingerprint: Hashable) -> Guide:
        """A large venue's takes seconds, and two pages ask for it."""
        return make_guide(folder)

    def show_guide(task: Task, folder: Path, guide: Guide) -> None:
        site, edition = guide.site, folder / GUIDE_FOLDER / EDITION_FILE
        changed_s = edition.stat().st_mtime if edition.exists() else None
        task.show(
            url=workspace.previews.show("guide", site),
            downloaded=changed_s and datetime.fromtimestamp(changed_s, UTC).isoformat(),
            out_of_date=bool(changed_s and differing_files(site, edition.parent)),
            warnings=notes.warnings(site),
            lists=notes.source_of_lists(guide.counts),
            privacy=notes.host_log(site),
        )

    @app.post("/api/guide/preview")
    def preview_guide() -> Json:
        folder = workspace.folder

        def work(task: Task) -> None:
            task.show(edition=workspace.edition)
            show_guide(task, folder, guide_of(folder, _fingerprint(folder)))

        return workspace.tasks.start(Area.GUIDE, "preview", work, only_reads=True)

    @app.post("/api/guide/build")
    def download_guide() -> Json:
        folder, out = workspace.folder, workspace.scratch_file("guide")

        def work(task: Task) -> None:
            # Building does this too. It can change the venue's file, which must not pass for a later change.
            record_publication(folder)
            task.show(edition=workspace.edition)
            guide, _ = build_guide(folder, folder / GUIDE_FOLDER)
            task.file = Path(shutil.make_archive(str(out), "zip", folder / GUIDE_FOLDER))
            show_guide(task, folder, guide)

        workspace.tasks.dismiss(Area.CHECK)
        return workspace.tasks.start(Area.GUIDE, "build", work)

    @app.post("/api/guide/check")
    def check_published_guide() -> Json:
        folder = workspace.folder

        def work(task: Task) -> None:
            task.show(edition=workspace.edition)
            found = check_guide(folder, task.progress)
            task.show(verdict=found.verdict, faults=found.faults, notes=found.notes)

        return workspace.tasks.start(Area.CHECK, "check", work, only_reads=True)

    @app.get("/api/labels/new")
    def items_without_labels() -> Json:
        catalogue = (venue := workspace.venue).catalogue
        ids = new_items(workspace.folder, venue)
        return {"items": [item_card(catalogue.items[catalogue.number(each)]) for each in ids]}

    @app.post("/api/labels")
    def labels() -> Json:
        asked, folder, out = request_body(_Labels), workspace.folder, workspace.scratch_file("labels.html")

        def work(task: Task) -> None:
            made = make_labels(folder, asked.items, asked.paper, asked.words)
            out.write_bytes(page := made.html.encode())
            task.file = out
            url = workspace.previews.show("labels", {"index.html": page})
            task.show(url=url, labels=made.labels, sheets=made.sheets, without_link=len(made.without_link))

        return workspace.tasks.start(Area.LABELS, "labels", work)
