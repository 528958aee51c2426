"""What Ctrl-C and SIGTERM do while a command runs."""

import atexit
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

_STOPS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def handling(handler: Callable[..., Any] | signal.Handlers, *signals: signal.Signals) -> Iterator[None]:
    """Only the main thread gets signals, so in any other this does nothing."""
    is_main = threading.current_thread() is threading.main_thread()
    earlier = {each: signal.signal(each, handler) for each in signals if is_main}
    try:
        yield
    finally:
        for each, old in earlier.items():
            signal.signal(each, old)


def finish_regardless() -> None:
    """Call this before work is saved for good. A stop after that would report as failed what was done."""
    click.get_current_context().with_resource(handling(signal.SIG_IGN, *_STOPS))
    for each in _STOPS:
        atexit.register(signal.signal, each, signal.SIG_IGN)
