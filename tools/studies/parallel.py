"""Independent runs on every core, with their progress, and no process left behind."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from tagformat.errors import TagtrailError

T = TypeVar("T")
Advance = Callable[[float], object]
"""Is told of each further share of the work that is done. The shares add up to 1."""
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""The processes are the parallelism, and threads inside each would only compete for the same cores."""

_POLL_S = 0.2
_done: Any = None


def unwatched(share: float) -> None:
    pass


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all(
    runs: Sequence[Callable[[Advance], T]], jobs: int | None = None, advance: Advance = unwatched
) -> list[T]:
    """The results, in order. Runs start in order too, so put the longest first."""
    jobs = min(jobs or cores(), len(runs))
    if jobs <= 1:
        return [run(lambda share: advance(share / len(runs))) for run in runs]
    context = multiprocessing.get_context("spawn")
    done, told = context.RawArray("d", len(runs)), 0.0
    # Workers end when this pipe closes, whether their parent fails, is interrupted or is killed.
    workers_end, parents_end = context.Pipe(duplex=False)
    with ProcessPoolExecutor(jobs, context, _start_worker, (done, workers_end)) as pool:
        try:
            with _inherited_by_workers():
                futures = [pool.submit(_work, run, index) for index, run in enumerate(runs)]
            pending = set(futures)
            while pending:
                finished, pending = wait(pending, _POLL_S)
                for future in finished:
                    future.result()
                now = sum(done) / len(runs)
                advance(now - told)
                told = now
            return [future.result() for future in futures]
        except BaseException as error:
            parents_end.close()
            if isinstance(error, BrokenExecutor):
                raise TagtrailError("A worker was ended, perhaps for want of memory. Try --jobs 1.") from None
            raise


@contextmanager
def _inherited_by_workers() -> Iterator[None]:
    """Workers leave Ctrl-C to their parent, even while they start, and keep to one core each."""
    in_main = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main else None
    try:
        with environment({name: value for name, value in ONE_THREAD.items() if name not in os.environ}):
            yield
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """multiprocessing gives a new process our own environment, and takes no other."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def _start_worker(done: Any, pipe: Connection) -> None:
    global _done
    _done = done

    def exit_with_parent() -> None:
        try:
            pipe.poll(None)
        finally:
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


def _work(run: Callable[[Advance], T], index: int) -> T:
    def advance(share: float) -> None:
        _done[index] += share

    return run(advance)
