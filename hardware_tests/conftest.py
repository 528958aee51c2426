"""One suite for a real reader with one tag resting on it. There is no default device.

pytest hardware_tests --reader auto [--overwrite] [--record trace.jsonl]
"""

from contextlib import contextmanager
from pathlib import Path
from threading import Timer

import pytest

from emulator.chips import new_tag
from emulator.field import touch
from reader.links.devices import open_device
from tagformat.chips import CHIPS

PATIENCE_S = 30
_TIMES = []


def pytest_addoption(parser):
    group = parser.getgroup("tagtrail hardware")
    group.addoption("--reader", help="emulator, auto, or a name that `tagtrail doctor` gives")
    group.addoption("--chip", choices=list(CHIPS), help="the emulated chip, or what a look-alike stands for")
    group.addoption("--overwrite", action="store_true", help="allow tests that erase the tag")
    group.addoption("--record", type=Path, help="append every command and reply to this file")


@pytest.fixture(scope="session")
def contact(request):
    """`with contact() as tag` begins a fresh contact with the same tag."""
    path, trace, chip = map(request.config.getoption, ("--reader", "--record", "--chip"))
    if not path:
        pytest.skip("name a reader with --reader")
    firmware, uids = new_tag(CHIPS[chip or "ntag216"]), set()

    @contextmanager
    def begin():
        if path == "emulator":
            yield touch(firmware)
            return
        with open_device(path, trace=trace) as device:
            timer = Timer(PATIENCE_S, device.stop)
            timer.start()
            try:
                tag = next(device.arrivals(hint=CHIPS.get(chip), notify=print), None)
            finally:
                timer.cancel()
            assert tag, f"no tag came to {device.name} in {PATIENCE_S} s"
            uids.add(tag.uid)
            assert len(uids) == 1, "the tag was swapped: leave one tag on the reader"
            yield tag

    return begin


@pytest.fixture
def timed(contact):
    """Do something to the tag, and to an emulated twin, and note both times. Gives both results."""

    def both(name, action, twin):
        with contact() as tag:
            result, meter = action(tag), tag.meter
            elapsed_ms = meter.elapsed_ms
        model = touch(twin)
        expected = action(model)
        kind = "modelled" if meter.modelled else "measured"
        _TIMES.append(
            f"{tag.chip.name}, {name}: {elapsed_ms:.0f} ms {kind} in {meter.commands} commands; "
            f"the model has {model.meter.elapsed_ms:.0f} ms in {model.meter.commands}"
        )
        return result, expected

    return both


def pytest_terminal_summary(terminalreporter):
    if _TIMES:
        terminalreporter.section("times, from activation on")
        for line in _TIMES:
            terminalreporter.line(line)
