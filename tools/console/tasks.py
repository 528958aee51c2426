"""Long work runs in a thread and is kept here, so a page that is reloaded finds it again."""

import logging
import shutil
from collections.abc import Callable
from enum import StrEnum, auto
from itertools import count
from pathlib import Path
from threading import Condition, Event, Thread

from reader.app.server import BadRequestError, Json
from tagformat.errors import TagtrailError, message_of

_ANSWER_WAIT_S = 0.05


class Area(StrEnum):
    """Each has one task at a time. Different areas work side by side, as commands can."""

    SETUP = auto()
    TAGS = auto()
    PACK = auto()
    MERGE = auto()
    STICK = auto()
    LEARN = auto()
    DRAFT = auto()
    GUIDE = auto()
    CHECK = auto()
    LABELS = auto()
    REPORT = auto()


class StoppedError(TagtrailError):
    """Work that changes nothing was given up halfway."""


class Task:
    def __init__(self, number: int, job: str, changed: Callable[[], None], *, only_reads: bool) -> None:
        self.number, self.job, self.only_reads, self._changed = number, job, only_reads, changed
        self.stop, self.ended = Event(), Event()
        self.file: Path | None = None
        """What it has made for staff to save, in a temporary folder of its own."""
        self.agreed = Event()
        self._facts: Json = {}
        self._error = ""

    def show(self, **facts: object) -> None:
        """Tell the page. Earlier facts stay, unless these replace them."""
        self._facts = self._facts | facts
        self._changed()

    def progress(self, done: int, total: int) -> None:
        if self.only_reads and self.stop.is_set():
            raise StoppedError("Stopped. Nothing was changed.")
        self.show(done=done, total=total)

    def wait_for_agreement(self, question: str) -> None:
        """Every page shows the question, until staff agree or stop the task."""
        self.show(question=question)
        while not self.stop.is_set() and not self.agreed.wait(_ANSWER_WAIT_S):
            pass
        self.show(question=None)
        if self.stop.is_set():
            raise StoppedError("Stopped. Nothing was recorded.")

    def run(self, work: Callable[["Task"], None], earlier: "Task | None") -> None:
        try:
            if earlier:
                earlier.ended.wait()
            self.progress(0, 0)
            work(self)
        except (TagtrailError, OSError) as error:
            self._error = message_of(error)
        except Exception as error:
            logging.getLogger(__name__).exception("The job %s failed.", self.job)
            self._error = f"This stopped on a fault in tagtrail ({type(error).__name__}). Try it again."
        finally:
            self.ended.set()
            self._changed()

    def as_json(self) -> Json:
        # Read first, so that a task which is said to have ended comes with its last facts.
        running = not self.ended.is_set()
        return self._facts | {
            "number": self.number,
            "job": self.job,
            "running": running,
            "stopped": self.stop.is_set(),
            "error": self._error,
            "file": self.file and self.file.name,
        }


class Tasks:
    def __init__(self) -> None:
        self.revision = 0
        """Rises whenever the page has something new to show."""
        self._condition = Condition()
        self._numbers = count(1)
        self._latest: dict[Area, Task] = {}

    def start(self, area: Area, job: str, work: Callable[[Task], None], *, only_reads: bool = False) -> Json:
        """A task that `only_reads` gives way to the next one in its area."""
        with self._condition:
            earlier = self._latest.get(area)
            self.dismiss(area)
            task = self._latest[area] = Task(next(self._numbers), job, self.announce, only_reads=only_reads)
        Thread(target=task.run, args=(work, earlier), daemon=True).start()
        return {"number": task.number}

    def latest(self, area: Area) -> Task:
        if not (task := self._latest.get(area)):
            raise BadRequestError("That job is over. Start it again.")
        return task

    def dismiss(self, *areas: Area, then: Callable[[], None] = lambda: None) -> None:
        """Forget these areas' tasks, or none of them if one is still changing something.

        The page hears of it only once `then` has run.
        """
        with self._condition:
            tasks = {area: self._latest[area] for area in areas if area in self._latest}
            if any(not task.only_reads and not task.ended.is_set() for task in tasks.values()):
                raise BadRequestError("A job is still under way. Stop it or let it finish, and try again.")
            for area, task in tasks.items():
                del self._latest[area]
                task.stop.set()
                if task.file:
                    shutil.rmtree(task.file.parent, ignore_errors=True)
            then()
            self.announce()

    def forget_made_files(self) -> None:
        """For when the venue or its tags change, so that nobody saves a pack or labels from before that."""
        with self._condition:
            self.dismiss(*(area for area, task in self._latest.items() if task.file and task.ended.is_set()))

    def finish_all(self) -> None:
        """A round ends in good order after the tag at hand, and a save is completed."""
        tasks = list(self._latest.values())
        for task in tasks:
            task.stop.set()
        for task in tasks:
            if not task.only_reads:
                task.ended.wait()

    def announce(self) -> None:
        with self._condition:
            self.revision += 1
            self._condition.notify_all()

    def wait_for_change(self, revision: int, timeout_s: float) -> None:
        with self._condition:
            self._condition.wait_for(lambda: self.revision != revision, timeout_s)

    def as_json(self) -> Json:
        with self._condition:
            return {area: task.as_json() for area, task in self._latest.items()}
