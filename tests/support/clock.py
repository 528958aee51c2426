"""A clock that tests set, so that months can pass."""

import time
from contextlib import contextmanager
from datetime import datetime
from unittest import mock


class Clock:
    def __init__(self, moment):
        self.set(moment)

    def set(self, moment):
        """A local time, such as "2026-01-31 17:00", or seconds since 1970."""
        self.now = datetime.fromisoformat(moment).timestamp() if isinstance(moment, str) else moment

    def __call__(self):
        self.now += 0.001
        return self.now


@contextmanager
def set_clock(moment="2026-01-05 09:00"):
    with mock.patch.object(time, "time", clock := Clock(moment)):
        yield clock
