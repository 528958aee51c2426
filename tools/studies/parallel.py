"""Independent runs on every core, with their progress, and no process left behind."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from tagformat.errors import TagtrailError

T = TypeVar("T")
Advance = Callable[[float], object]
"""Is told of each further share of the work that is done. The shares add up to 1."""
_POLL_S = 0.2
_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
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
    lifeline, held = context.Pipe(duplex=False)
    with ProcessPoolExecutor(jobs, context, _start_worker, (done, lifeline)) as pool:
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
            held.close()
            if isinstance(error, BrokenExecutor):
                raise TagtrailError("A worker was ended, perhaps for want of memory. Try --jobs 1.") from None
            raise


@contextmanager
def _inherited_by_workers() -> Iterator[None]:
    """Workers leave Ctrl-C to their parent, even while they start, and keep to one core each."""
    unset = [name for name in _THREAD_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    in_main = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main else None
    try:
        yield
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)
        for name in unset:
            del os.environ[name]


def _start_worker(done: Any, lifeline: Connection) -> None:
    global _done
    _done = done

    def follow_parent() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _work(run: Callable[[Advance], T], index: int) -> T:
    def advance(share: float) -> None:
        _done[index] += share

    return run(advance)
