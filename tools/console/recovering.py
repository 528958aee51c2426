"""Making a lost venue again from a backup and its key. The round that follows is in `rounds`."""

import msgspec
from flask import Flask

from reader.app.server import Json, request_body
from tagformat.errors import TagtrailError
from tools.console.recent import folder_for
from tools.console.workspace import Workspace
from tools.history.backups import load_backup
from tools.staff.recovery import recover_folder


class _Files(msgspec.Struct):
    """By the names under which they were uploaded."""

    backup: str
    key: str


def add_routes(app: Flask, workspace: Workspace) -> None:
    @app.put("/api/recovery/files")
    def receive_recovery_file() -> Json:
        workspace.recovery_files.receive()
        return {}

    @app.post("/api/recovery/start")
    def recover() -> Json:
        given, files = request_body(_Files), workspace.recovery_files
        backup = load_backup(files.path(given.backup))
        if workspace.open_folder:
            raise TagtrailError("A venue is open. Go back to the first page to recover another.")
        folder = workspace.new_folder or folder_for(backup.venue.settings.title)
        recover_folder(folder, backup, files.path(given.key))
        workspace.open(folder)
        return {}
