"""The page “Devices”: packs for lent readers, and their snapshots. A rekey is a round, so it is in `tags`."""

from flask import Flask

from reader.app.server import BadRequestError, Json
from tools.console.tasks import Area, Task
from tools.console.uploads import Upload
from tools.console.workspace import Workspace
from tools.merging import merge_snapshots
from tools.staff.packs import make_pack


def add_routes(app: Flask, workspace: Workspace) -> None:
    snapshots = Upload(workspace.scratch_folder())

    def take_snapshots() -> Upload:
        nonlocal snapshots
        taken, snapshots = snapshots, Upload(workspace.scratch_folder())
        return taken

    @app.post("/api/pack")
    def pack() -> Json:
        folder, out = workspace.folder, workspace.scratch_file("readers.pack")

        def work(task: Task) -> None:
            venue, missing = make_pack(folder, out)
            task.file = out
            task.show(items=len(venue.catalogue.active), missing=len(missing))

        return workspace.tasks.start(Area.PACK, "pack", work)

    @app.put("/api/snapshots")
    def receive_snapshot() -> Json:
        snapshots.receive()
        return {}

    @app.post("/api/snapshots/discard")
    def discard_snapshots() -> Json:
        take_snapshots().discard()
        return {}

    @app.post("/api/snapshots/merge")
    def merge() -> Json:
        folder, upload = workspace.folder, take_snapshots()
        if not (files := upload.paths()):
            raise BadRequestError("No file has arrived. Choose the snapshots again.")

        def work(task: Task) -> None:
            try:
                merged = merge_snapshots(folder, files)
            finally:
                upload.discard()
            workspace.tasks.forget_made_files()
            task.show(files=len(files), newer=len(merged.newer), emulated=merged.emulated)

        return workspace.tasks.start(Area.MERGE, "merge", work)
