"""The page “Tags”: which need attention, and starting a job at the reader."""

import msgspec
from flask import Flask, Response

from reader.app.server import Json, request_body
from reader.links.diagnosis import diagnose
from tools.console.rounds import Asked, RunningJob
from tools.console.tasks import Area
from tools.console.workspace import Workspace, item_card
from tools.history.backups import encode_backup
from tools.history.conditions import LIST_ADVICE, lists_of
from tools.history.dates import local_day
from tools.history.facts import DAY
from tools.history.history import VenueHistory
from tools.history.opening import reading
from tools.history.store import now
from tools.staff.flashing import waiting_items

_MOST_LISTED = 200


class _Touch(msgspec.Struct):
    all_the_rest: bool = False


def add_routes(app: Flask, workspace: Workspace) -> None:
    latest: RunningJob | None = None

    @app.get("/api/tags")
    def tag_status() -> Json:
        with reading(workspace.place, workspace.venue) as history:
            return _status(history)

    @app.post("/api/tags/start")
    def start_round() -> Json:
        nonlocal latest
        asked = request_body(Asked)
        started = workspace.tasks.start(Area.TAGS, asked.job, (new := RunningJob(workspace, asked)).run)
        latest = new
        workspace.tasks.forget_made_files()
        return started

    @app.post("/api/tags/touch")
    def touch() -> Json:
        if latest:
            latest.touch(all_the_rest=request_body(_Touch).all_the_rest)
        return {}

    @app.get("/api/tags/backup")
    def whole_backup() -> Response:
        with reading(place := workspace.place, workspace.venue) as history:
            return Response(encode_backup(place, history), mimetype="application/octet-stream")

    @app.get("/api/reader")
    def check_reader() -> Json:
        found = diagnose()
        return {
            "readers": [reader.name for reader in found.readers],
            "problems": [problem._asdict() for problem in found.problems],
            "notes": found.notes,
        }


def _status(history: VenueHistory) -> Json:
    waiting, last = waiting_items(history.venue, history.register), history.round
    untagged = sum(number not in history.register.tags for number in waiting)
    items, last_date = history.venue.catalogue.items, history.store.last_date

    def listed(numbers: list[int]) -> Json:
        return {"count": len(numbers), "items": [item_card(items[n]) for n in numbers[:_MOST_LISTED]]}

    def day(at: int) -> str:
        return local_day(at).isoformat()

    return {
        "untagged": untagged,
        "outdated": len(waiting) - untagged,
        "checked": last and last.ended and day(last.ended),
        "unfinished": listed(last.left) | {"begun": day(last.begun)} if last and last.left else None,
        "future_day": day(last_date) if last_date > now() + DAY else None,
        "findings": [
            listed(numbers) | {"kind": kind, "advice": LIST_ADVICE[kind].found}
            for kind, numbers in lists_of(history).items()
            if numbers
        ],
    }
