"""The page “Devices”: packs for lent devices, and their snapshots. A rekey is in `rounds`."""

from contextlib import suppress
from pathlib import Path

import msgspec
from flask import Flask, request

from reader.app.server import BadRequestError, Json, request_body
from tools.console.dates import asking_about_date
from tools.console.tasks import Area, Task
from tools.console.uploads import Upload
from tools.console.workspace import Workspace
from tools.history.merging import merge_snapshots
from tools.staff.packs import Packed, make_pack
from tools.sticks.drives import plugged_in_sticks
from tools.sticks.layout import Stick
from tools.sticks.sending import erase_pack, latest_reports, put_pack, take_snapshots


class _StickChoice(msgspec.Struct):
    stick: str


def add_routes(app: Flask, workspace: Workspace) -> None:
    _add_stick_routes(app, workspace)
    _add_file_routes(app, workspace)


def _add_stick_routes(app: Flask, workspace: Workspace) -> None:
    @app.get("/api/devices")
    def list_devices() -> Json:
        return {
            "devices": [
                {"name": report.name, "pack_made": report.pack_made.isoformat(), "at": at.isoformat()}
                for report, at in latest_reports(workspace.folder, workspace.venue)
            ]
        }

    @app.get("/api/sticks")
    def list_sticks() -> Json:
        """`other` is a place that staff typed, for a stick that is not found by itself."""
        other = request.args.get("other", "").strip().strip('"')
        sticks = []
        for root in [Path(other)] if other else plugged_in_sticks():
            with suppress(OSError, BadRequestError):
                stick = _stick_at(str(root))
                found = {"has_pack": stick.pack.exists(), "snapshots": len(stick.snapshots())}
                sticks.append({"place": str(root), **found})
        return {"sticks": sticks}

    @app.post("/api/stick/pack")
    def pack_stick() -> Json:
        folder, stick = workspace.folder, _stick_at(request_body(_StickChoice).stick)
        return workspace.tasks.start(
            Area.STICK, "pack", lambda task: _show_pack(task, put_pack(folder, stick))
        )

    @app.post("/api/stick/take")
    def take_from_stick() -> Json:
        folder, stick = workspace.folder, _stick_at(request_body(_StickChoice).stick)

        def work(task: Task) -> None:
            taken = asking_about_date(
                task, lambda is_right: take_snapshots(folder, stick, confirm_date=is_right)
            )
            workspace.tasks.forget_made_files()
            task.show(**taken._asdict())

        return workspace.tasks.start(Area.STICK, "take", work)

    @app.post("/api/stick/erase")
    def erase_stick() -> Json:
        stick = _stick_at(request_body(_StickChoice).stick)
        return workspace.tasks.start(Area.STICK, "erase", lambda task: erase_pack(stick))


def _stick_at(place: str) -> Stick:
    root = Path(place)
    if not (root.is_absolute() and root.is_dir()):
        raise BadRequestError("The stick is not there. Plug it in again.")
    return Stick(root)


def _show_pack(task: Task, packed: Packed) -> None:
    task.show(items=len(packed.venue.catalogue.on_show), missing=len(packed.missing))


def _add_file_routes(app: Flask, workspace: Workspace) -> None:
    snapshots = Upload(workspace.scratch_folder())

    def take_upload() -> Upload:
        nonlocal snapshots
        taken, snapshots = snapshots, Upload(workspace.scratch_folder())
        return taken

    @app.post("/api/pack")
    def pack() -> Json:
        folder, rehearsal = workspace.folder, workspace.rehearsal
        out = workspace.scratch_file("readers.pack")

        def work(task: Task) -> None:
            packed = make_pack(folder, out, for_rehearsals=rehearsal)
            task.file = out
            _show_pack(task, packed)

        return workspace.tasks.start(Area.PACK, "pack", work)

    @app.put("/api/snapshots")
    def receive_snapshot() -> Json:
        snapshots.receive()
        return {}

    @app.post("/api/snapshots/discard")
    def discard_snapshots() -> Json:
        take_upload().discard()
        return {}

    @app.post("/api/snapshots/merge")
    def merge() -> Json:
        folder, upload = workspace.folder, take_upload()
        if not (files := upload.paths()):
            raise BadRequestError("No file has arrived. Choose the snapshots again.")

        def work(task: Task) -> None:
            try:
                merged = asking_about_date(
                    task, lambda is_right: merge_snapshots(folder, files, confirm_date=is_right)
                )
            finally:
                upload.discard()
            workspace.tasks.forget_made_files()
            task.show(files=len(files), newer=len(merged.newer), emulated=merged.place.is_rehearsal)

        return workspace.tasks.start(Area.MERGE, "merge", work)
